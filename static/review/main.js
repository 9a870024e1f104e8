// Connects keys, clicks and timers to the review screen.

import { $ } from "./draw.js";
import { Screen } from "./screen.js";
import { page } from "./server.js";

const POLL_MS = 1500;
// Well within the lease on the sentences that this screen holds.
const RENEW_MS = 120000;

const screen = new Screen();
const { work } = screen;

const ON_A_WORD = {
  confirm() {
    if (screen.panel === "searching") screen.search.take();
    else if (screen.panel === "flagging") screen.flag();
    else if (screen.panel === "choosing") screen.confirm();
  },
  search: () => screen.openSearch(),
  lemma: () => screen.editLemma(),
  skip: () => screen.skip(),
  flag: () => screen.openFlag(),
  context: () => screen.moreContext(),
  back: () => screen.back(),
  up: () => screen.move(-1),
  down: () => screen.move(1),
  left: () => screen.step(-1),
  right: () => screen.step(1),
  ...Object.fromEntries([1, 2, 3, 4, 5, 6, 7, 8, 9].map((n) => [n, () => screen.pick(n - 1)])),
};
const ALWAYS = {
  undo: () => screen.undo(),
  help() {
    $("keys").hidden = !$("keys").hidden;
    $("keys").scrollIntoView({ block: "nearest" });
  },
  mine: () => screen.resolve(true),
  theirs: () => screen.resolve(false),
};

const IN_FIELDS = { Enter: "confirm", Escape: "back", ArrowUp: "up", ArrowDown: "down" };
const KEYS = {
  ...IN_FIELDS,
  ...{ ArrowLeft: "left", ArrowRight: "right", "/": "search", "?": "help" },
  ...{ l: "lemma", s: "skip", f: "flag", c: "context", u: "undo", m: "mine", t: "theirs" },
};
const MAY_REPEAT = ["up", "down", "left", "right"];

function commandFor({ key, code, target, shiftKey }) {
  if (screen.panel === "proposing") return key === "Escape" ? "back" : null;
  if (target.matches("input")) return IN_FIELDS[key];
  if (key === "Enter" && target.matches("a, button")) return null;
  if (screen.panel !== "choosing") return IN_FIELDS[key];
  // On a layout without Latin letters, or with shifted digits, the key's place counts.
  const byPlace = code.match(/^(?:Key|Digit)(.)$/)?.[1].toLowerCase() ?? (code === "Slash" && (shiftKey ? "?" : "/"));
  const name = KEYS[key] || /^[a-z\d]$/i.test(key) ? key : byPlace || "";
  return KEYS[name] ?? KEYS[name.toLowerCase()] ?? name;
}

function run(command) {
  const action = ALWAYS[command] ?? (screen.hasWord && ON_A_WORD[command]);
  if (action) action();
  return Boolean(action);
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const command = commandFor(event);
  // A key held down must not decide words that nobody has looked at.
  if (command && event.repeat && !MAY_REPEAT.includes(command)) return;
  if (command && run(command)) event.preventDefault();
});

$("review").addEventListener("click", ({ target, detail }) => {
  if (detail > 1) return; // The second half of a double click would land on the next word.
  const [button, word, row] = ["[data-command]", "[data-token]", "[role=option]"].map((s) => target.closest(s));
  const index = row && [...row.parentNode.children].indexOf(row);
  if (button) {
    button.blur();
    run(button.dataset.command);
  } else if (word) screen.focusWord(Number(word.dataset.token));
  else if (row && screen.panel === "choosing") screen.pick(index);
  else if (row) {
    screen.search.moveTo(index);
    run("confirm");
  }
});

$("lemma").addEventListener("input", ({ target }) => target.classList.add("typed"));
$("proposing").addEventListener("htmx:afterSwap", () => $("proposing").querySelector("input").focus());
document.addEventListener("tag-proposed", ({ detail: { elt, ...tag } }) => screen.panel === "proposing" && screen.takeTag(tag));
document.addEventListener("more-work", () => work.load());

let lastActive = Date.now();
for (const type of ["keydown", "click"]) document.addEventListener(type, () => (lastActive = Date.now()));
// A screen that is left open lets its sentences go to others.
setInterval(() => Date.now() - lastActive < RENEW_MS && work.load(), RENEW_MS);

let polling = false;
async function pollIfEmpty() {
  if (polling || work.items.length || (document.hidden && $("empty").firstChild)) return;
  polling = true;
  await work.load();
  if (!work.items.length && !work.connection && !work.outbox.waiting.length) {
    const target = { source: "#empty", target: "#empty" };
    await htmx.ajax("GET", `${page.url}empty/?queue=${page.queue}`, target).catch(() => {});
    screen.refresh();
  }
  polling = false;
}
setInterval(pollIfEmpty, POLL_MS);

addEventListener("pagehide", () => work.leave());
addEventListener("beforeunload", (event) => work.outbox.waiting.length && event.preventDefault());

work.outbox.send();
screen.refresh();
pollIfEmpty();

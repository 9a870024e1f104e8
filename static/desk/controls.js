// Connects keys and clicks to a page on which words are decided.

import { $ } from "./draw.js";
import { page } from "./server.js";
import { drawStatus } from "./status.js";

const IN_FIELDS = { Enter: "confirm", Escape: "back", ArrowUp: "up", ArrowDown: "down" };
const KEYS = {
  ...IN_FIELDS,
  ...{ ArrowLeft: "left", ArrowRight: "right", PageUp: "previous", PageDown: "next", " ": "tick" },
  ...{ "/": "search", "?": "help", l: "lemma", s: "skip", f: "flag", n: "note", e: "edit", c: "context" },
  ...{ u: "undo", m: "mine", t: "theirs", a: "alike", k: "check", d: "doubtful", x: "tickAll", p: "nearest" },
};
const MAY_REPEAT = ["up", "down", "left", "right"];

function commandFor({ key, code, target, shiftKey }, { panel }) {
  if (panel === "proposing") return key === "Escape" ? "back" : null;
  if (target.closest("form")) return null;
  if (target.matches("input:not([type=checkbox])")) return IN_FIELDS[key];
  if (["Enter", " "].includes(key) && target.matches("a, button, summary")) return null;
  if (key === " " && target.matches("input")) return null;
  if (panel !== "choosing") return IN_FIELDS[key];
  // On a layout without Latin letters, or with shifted digits, the key's place counts.
  const byPlace = code.match(/^(?:Key|Digit)(.)$/)?.[1].toLowerCase() ?? (code === "Slash" && (shiftKey ? "?" : "/"));
  const name = KEYS[key] || /^[a-z\d]$/i.test(key) ? key : byPlace || "";
  return KEYS[name] ?? KEYS[name.toLowerCase()] ?? name;
}

// The next page must show what was decided on this one.
export async function goTo(store, address) {
  await store.outbox.settled();
  location.assign(address);
}

function sharedCommands(store, card, host) {
  const resolve = (keep) => {
    const [act] = store.outbox.refused;
    if (act && (!keep || (act.refusal.by && act.kind === "decide"))) store.resolve(act, keep);
  };
  const always = {
    undo: () => host.undo(),
    mine: () => resolve(true),
    theirs: () => resolve(false),
    help() {
      $("keys").hidden = !$("keys").hidden;
      $("keys").scrollIntoView({ block: "nearest" });
    },
    alike() {
      if (!store.offer) return;
      const { form, tag, lemma, to } = store.offer;
      const query = new URLSearchParams({ form, state: "unchecked", tag, lemma, to: to.tag, to_lemma: to.lemma });
      goTo(store, `${page.concordance}?${query}`);
    },
  };
  const onAWord = {
    confirm: () => card.confirm(),
    search: () => card.openSearch(),
    lemma: () => card.editLemma(),
    flag: () => card.openNote("flag"),
    note: () => card.openNote("note"),
    edit: () => card.openEditing(),
    nearest: () => card.about.toggleNearest(),
    up: () => card.move(-1),
    down: () => card.move(1),
    back() {
      if (card.isBusy) return card.open("choosing");
      $("keys").hidden = true;
      host.back();
    },
    ...Object.fromEntries([1, 2, 3, 4, 5, 6, 7, 8, 9].map((n) => [n, () => card.pick(n - 1)])),
  };
  return { always, onAWord };
}

// The host has `store`, `card`, `refresh`, `undo`, `back`, `clickWord`, and `commands` of its own.
export function connect(host) {
  const { store, card } = host;
  const { always, onAWord } = sharedCommands(store, card, host);

  function run(command) {
    const own = !card.isBusy && host.commands[command];
    const action = own || always[command] || (card.word && onAWord[command]);
    if (action) action();
    return Boolean(action);
  }

  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const command = commandFor(event, card);
    // A key held down must not decide words that nobody has looked at.
    if (command && event.repeat && !MAY_REPEAT.includes(command)) return;
    if (command && run(command)) event.preventDefault();
  });

  $("desk").addEventListener("click", (event) => {
    if (event.detail > 1) return; // The second half of a double click would land on the next word.
    const selectors = ["[data-command]", "[data-edit]", "[data-token]", "[role=option]", "a[href]"];
    const [button, edit, word, row, link] = selectors.map((selector) => event.target.closest(selector));
    const index = row && [...row.parentNode.children].indexOf(row);
    if (button) {
      if (card.word && card.isBusy && button.dataset.command in host.commands) card.open("choosing");
      button.blur();
      run(button.dataset.command);
    } else if (edit) card.edit(edit.dataset.edit);
    else if (word) host.clickWord(store.words.get(Number(word.dataset.token)));
    else if (row && card.panel === "choosing") card.pick(index);
    else if (row) {
      card.search.moveTo(index);
      card.confirm();
    } else if (link && store.outbox.waiting.length && !store.outbox.trouble && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      goTo(store, link.href);
    }
  });

  const redraw = () => {
    drawStatus(store);
    host.refresh();
  };
  // After the act that caused it is complete, and still before the browser paints.
  store.addEventListener("change", () => queueMicrotask(redraw));
  addEventListener("beforeunload", (event) => store.outbox.waiting.length && event.preventDefault());
  store.outbox.send();
  redraw();
}

// One step along a line of text: the left key goes on in right-to-left script.
export const along = (node, by) => (getComputedStyle(node).direction === "rtl" ? -by : by);

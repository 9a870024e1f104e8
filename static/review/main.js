// Starts the review screen, and keeps it supplied.

import { connect } from "../desk/controls.js";
import { $ } from "../desk/draw.js";
import { page } from "../desk/server.js";
import { Screen } from "./screen.js";

const POLL_MS = 1500;
// Well within the lease on the sentences that this screen holds.
const RENEW_MS = 120000;

const screen = new Screen();
const work = screen.store;
connect(screen);
document.addEventListener("more-work", () => work.load());

let lastActive = Date.now();
for (const type of ["keydown", "click"]) document.addEventListener(type, () => (lastActive = Date.now()));
// A screen that is left open lets its sentences go to others.
setInterval(() => Date.now() - lastActive < RENEW_MS && work.load(), RENEW_MS);

async function showEmpty() {
  if (fetching) return;
  fetching = true;
  await htmx.ajax("GET", `${page.url}empty/?queue=${page.queue}`, { source: "#empty", target: "#empty" }).catch(() => {});
  fetching = false;
  if (work.items.length) $("empty").replaceChildren();
  screen.refresh();
}

let [polling, fetching] = [false, false];
async function pollIfEmpty() {
  if (polling || work.items.length || (document.hidden && $("empty").firstChild)) return;
  polling = true;
  await work.load();
  if (work.isDry) await showEmpty();
  polling = false;
}
setInterval(pollIfEmpty, POLL_MS);
work.addEventListener("change", () => work.isDry && !$("empty").firstChild && showEmpty());

// Without a decision nothing is loaded, so a screen that waits for the first model has to ask.
async function awaitModel() {
  const asked = document.hidden ? null : await fetch(`${page.url}empty/?queue=hand`).catch(() => null);
  const answer = new DOMParser().parseFromString((await asked?.text()) ?? "", "text/html");
  if (!answer.getElementById("go-review")) return setTimeout(awaitModel, 2 * POLL_MS);
  [$("awaited").hidden, $("ready").hidden] = [true, false];
  work.load();
}
if ($("awaited")) setTimeout(awaitModel, POLL_MS);

addEventListener("pagehide", () => work.leave());

pollIfEmpty();

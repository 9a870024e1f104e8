// What is saved and what is not, and what the last act leads to.

import { $, element } from "./draw.js";

export function drawStatus(store) {
  for (const node of document.querySelectorAll("[data-size]")) {
    node.textContent = store.sizes[node.dataset.size]?.toLocaleString("en") ?? node.textContent;
  }
  const { waiting, refused, acts } = store.outbox;
  const trouble = waiting.length ? store.outbox.trouble : store.connection;
  let text = "✓ All saved";
  if (trouble) text = acts.length ? `${acts.length} not saved yet. Trying again…` : "No connection. All saved.";
  else if (refused.length) text = `${refused.length} not saved`;
  else if (waiting.length) text = `Saving ${waiting.length}…`;
  if ($("saved").textContent !== text) $("saved").textContent = text;
  $("saved").classList.toggle("behind", Boolean(trouble || refused.length));
  $("removed").hidden = trouble !== "removed";
  $("signed-out").hidden = trouble !== "signed-out";
  $("last").textContent = store.history.length ? `Last: ${store.history.at(-1).summary}` : "";
  drawProblem(store);
  drawOffer(store);
}

function commandButton(command, key, label) {
  const button = element("button", "", element("kbd", "", key), ` ${label}`);
  button.dataset.command = command;
  return button;
}

const line = (...children) => element("p", "", ...children);
const quoted = (form) => element("span", "", "“", element("bdi", "", form), "”");
let drawnProblem, drawnOffer;

// The oldest refused act, with both values if it is a conflict.
function drawProblem(store) {
  const [act] = store.outbox.refused;
  if (act === drawnProblem) return;
  drawnProblem = act;
  if (!act) return $("problems").replaceChildren();
  const { shown, refusal } = act;
  store.takeTags([...shown.tags, ...(refusal.tags ?? [])]);
  const mine = act.values.tag ? store.label(act.values) : "";
  const cause = refusal.by ? ` was changed by ${refusal.by} since you saw it.` : `. ${refusal.error}`;
  const lines = [line(element("strong", "", "Not saved: "), quoted(shown.form), cause), line(element("bdi", "muted", shown.text))];
  if (refusal.by && mine) lines.push(line(commandButton("mine", "M", "Keep mine"), " ", element("span", "tag", mine)));
  const theirs = refusal.by ? store.label(refusal.word) : mine;
  lines.push(line(commandButton("theirs", "T", refusal.by ? "Keep theirs" : "Discard"), " ", element("span", "tag", theirs)));
  const notice = element("div", "notice error", ...lines);
  notice.setAttribute("role", "alert");
  $("problems").replaceChildren(notice);
  notice.scrollIntoView({ block: "nearest" });
}

function drawOffer({ offer }) {
  if (offer === drawnOffer) return;
  drawnOffer = offer;
  if (!offer) return $("offer").replaceChildren();
  const counted = `${offer.more ? "At least " : ""}${offer.count} more ${offer.count === 1 ? "has" : "have"}`;
  const others = `${offer.count ? counted : "Others may have"} the analysis that you corrected on `;
  $("offer").replaceChildren(element("div", "notice", line(others, quoted(offer.form), "."), commandButton("alike", "A", "See the like cases")));
}

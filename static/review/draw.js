// Drawing the review screen. Text from files only ever enters the page as text nodes.

export const $ = (id) => document.getElementById(id);

export function element(name, className, ...children) {
  const node = document.createElement(name);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

// Scroll inside `box` only, so that the page stays still.
export function centre(box, node) {
  box.scrollTop = node.offsetTop + node.offsetHeight / 2 - box.clientHeight / 2;
}

export function drawSentence(sentence, focused, askedIds) {
  const nodes = sentence.words.flatMap((word) => {
    const span = element("span", askedIds.has(word.id) ? "asked" : "", word.form);
    span.dataset.token = word.id;
    if (word === focused) span.setAttribute("aria-current", "true");
    return word.space ? [span, " "] : [span];
  });
  $("sentence").replaceChildren(...nodes);
  $("document").textContent = sentence.document;
  centre($("sentence"), $("sentence").querySelector("[aria-current]"));
}

// The parts that `other` lacks are stressed; without an `other`, all are.
export function tagNode(tag, other, remark = "") {
  const shared = new Set(other?.fields.flatMap((field) => field.parts));
  const fields = tag.fields.flatMap(({ text, parts }) => {
    const node = element("span");
    let at = 0;
    for (const part of parts) {
      const start = text.indexOf(part, at);
      node.append(text.slice(at, start), element("wbr"), shared.has(part) ? part : element("b", "", part));
      at = start + part.length;
    }
    node.append(text.slice(at));
    return [node, " "];
  });
  const words = [remark, tag.proposed && "proposed tag", tag.words].filter(Boolean).join(" · ");
  return element("span", "", element("span", "tag", ...fields), element("span", "words", words));
}

function chance(option, isChecked) {
  if (isChecked) return "checked";
  if (option.percent === undefined) return "";
  return option.percent < 1 ? "<1%" : `${Math.min(option.percent, 99)}%`;
}

export function drawOptions(work, word, options) {
  const rows = options.map((option, i) => {
    const other = options[i ? 0 : 1];
    const forbidden = work.objection(word, option);
    const tag = tagNode(work.tags.get(option.tag), work.tags.get(other?.tag), forbidden && "forbidden");
    const differs = other && other.lemma !== option.lemma;
    const isStored = option.tag === word.tag && option.lemma === word.lemma;
    const row = element(
      "li",
      forbidden ? "forbidden" : "",
      i < 9 ? element("kbd", "", i + 1) : element("span"),
      element("bdi", differs ? "lemma differs" : "lemma", option.lemma),
      tag,
      element("span", "chance", chance(option, word.checked && isStored)),
    );
    row.setAttribute("role", "option");
    return row;
  });
  if (!rows.length) rows.push(element("li", "muted", "This word has no tag yet. Press / to choose one."));
  $("options").replaceChildren(...rows);
}

export function select(list, index) {
  [...list.children].forEach((row, i) => row.setAttribute("aria-selected", i === index));
  list.children[index]?.scrollIntoView({ block: "nearest" });
}

export function drawStatus(work) {
  for (const node of document.querySelectorAll("[data-size]")) {
    node.textContent = work.sizes[node.dataset.size]?.toLocaleString("en") ?? node.textContent;
  }
  const { waiting, refused, acts } = work.outbox;
  const trouble = waiting.length ? work.outbox.trouble : work.connection.replace("loading", "");
  let text = "✓ All saved";
  if (trouble) text = acts.length ? `${acts.length} not saved yet. Trying again…` : "No connection. All saved.";
  else if (refused.length) text = `${refused.length} not saved`;
  else if (waiting.length) text = `Saving ${waiting.length}…`;
  if ($("saved").textContent !== text) $("saved").textContent = text;
  $("saved").classList.toggle("behind", Boolean(trouble || refused.length));
  $("removed").hidden = trouble !== "removed";
  $("signed-out").hidden = trouble !== "signed-out";
  $("last").hidden = !work.history.length;
  $("last").textContent = `Last: ${work.history.at(-1)?.summary}`;
}

function commandButton(command, key, label) {
  const button = element("button", "", element("kbd", "", key), ` ${label}`);
  button.dataset.command = command;
  return button;
}

let drawnProblem;

// The oldest refused act, with both values if it is a conflict.
export function drawProblem(work) {
  const [act] = work.outbox.refused;
  if (act === drawnProblem) return;
  drawnProblem = act;
  if (!act) return $("problems").replaceChildren();
  const { shown, refusal } = act;
  for (const tag of refusal.tags ?? []) work.tags.set(tag.id, tag);
  const line = (...children) => element("p", "", ...children);
  const cause = refusal.by ? `was changed by ${refusal.by} since you saw it.` : `was refused. ${refusal.error}`;
  const lines = [
    line(element("strong", "", "Not saved: "), "“", element("bdi", "", shown.form), `” ${cause}`),
    line(element("bdi", "muted", shown.text)),
  ];
  if (refusal.by && act.kind === "decide") {
    lines.push(line(commandButton("mine", "M", "Keep mine"), " ", element("span", "tag", shown.mine)));
  }
  const theirs = refusal.by ? work.label(refusal.word) : shown.mine;
  lines.push(line(commandButton("theirs", "T", refusal.by ? "Keep theirs" : "Discard"), " ", element("span", "tag", theirs)));
  const notice = element("div", "notice error", ...lines);
  notice.setAttribute("role", "alert");
  $("problems").replaceChildren(notice);
  notice.scrollIntoView({ block: "nearest" });
}

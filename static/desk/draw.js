// Drawing tags and candidates. Text from files only ever enters the page as text nodes.

import { inCampaign } from "./server.js";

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

export function drawSentence(focused) {
  const nodes = focused.sentence.words.flatMap((word) => {
    const span = element("span", "", word.form);
    span.dataset.token = word.id;
    if (word === focused) span.setAttribute("aria-current", "true");
    return word.space ? [span, " "] : [span];
  });
  $("sentence").replaceChildren(...nodes);
  $("document").textContent = focused.sentence.document;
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
  const words = [remark, tag.remark, tag.words].filter(Boolean).join(" · ");
  return element("span", "", element("span", "tag", ...fields), element("span", "words", words));
}

function chance(option, isChecked) {
  if (isChecked) return "checked";
  if (option.percent == null || inCampaign) return option.remark ?? "";
  return option.percent < 1 ? "<1%" : `${Math.min(option.percent, 99)}%`;
}

function flagRow() {
  const row = element("li", "", element("kbd", "", "F"), element("span"), element("span", "propose", "None of these: flag it for a full editor"));
  row.setAttribute("role", "option");
  row.dataset.command = "flag";
  return row;
}

// `word` is null if the options are for several words.
export function drawOptions(store, word, options) {
  const rows = options.map((option, i) => {
    const other = options[i ? 0 : 1];
    const forbidden = word && store.objection(word, option);
    const tag = tagNode(store.tags.get(option.tag), store.tags.get(other?.tag), forbidden && "forbidden");
    const differs = other && other.lemma !== option.lemma;
    const isStored = option.tag === word?.tag && option.lemma === word.lemma;
    const row = element(
      "li",
      forbidden ? "forbidden" : option.disputed ? "disputed" : "",
      i < 9 ? element("kbd", "", i + 1) : element("span"),
      element("bdi", differs ? "lemma differs" : "lemma", option.lemma),
      tag,
      element("span", "chance", chance(option, isStored && word.checked)),
    );
    row.setAttribute("role", "option");
    return row;
  });
  if (store.allowed) rows.push(flagRow());
  $("no-options").hidden = Boolean(rows.length);
  $("options").hidden = !rows.length;
  $("options").replaceChildren(...rows);
}

export function select(list, index) {
  [...list.children].forEach((row, i) => row.setAttribute("aria-selected", i === index));
  list.children[index]?.scrollIntoView({ block: "nearest" });
}

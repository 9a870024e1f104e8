// Hits in their context, a row each. A choice goes to the ticked rows, or else to the marked word.

import { Card } from "../desk/card.js";
import { along, connect, goTo } from "../desk/controls.js";
import { $, drawSentence, element } from "../desk/draw.js";
import { initial, page } from "../desk/server.js";
import { Store } from "../desk/store.js";
import { Group } from "./group.js";
import { Marks } from "./marks.js";

// More than fit on a line.
const CONTEXT_WORDS = 20;
const count = (n) => `${n} ${n === 1 ? "row" : "rows"}`;

class Concordance {
  store = new Store();
  card = new Card(this.store, this);
  #marks = new Marks(this.store);
  #rows = [];
  #row = null;
  // The commonest tag of the rows.
  #usual = null;
  // The rows that have been in view, by their word's id. A batch touches no others.
  #seen = new Set();
  #group = null;

  commands = {
    up: () => this.#move(-1),
    down: () => this.#move(1),
    left: () => this.#step(-1),
    right: () => this.#step(1),
    tick: () => this.#tickHere(),
    tickAll: () => this.#tickAll(),
    check: () => this.#confirmAsTheyAre(),
    previous: () => $("previous")?.click(),
    next: () => $("next")?.click(),
  };

  constructor(data) {
    this.store.take(data);
    this.proposal = data.proposal;
    this.hits = data.hits;
    this.#draw();
    this.store.addEventListener("restructured", ({ detail }) => this.#followEdit(detail));
    $("rows").addEventListener("change", ({ target }) => this.#show(this.#rows.find((row) => row.box === target)));
    $("all").addEventListener("change", () => this.#tickAll());
    for (const type of ["scroll", "resize"]) addEventListener(type, () => this.#look());
    if (page.queue === "word") for (const row of this.#rows) row.box.checked = !row.word.checked;
    this.#show(page.queue === "word" ? this.#rows[0] : null);
  }

  #draw() {
    const ticked = new Set(this.#ticked.map((row) => row.word.id));
    const whole = this.hits.filter((hit) => [hit.target, ...hit.tokens].every((id) => this.store.words.has(id)));
    const tags = Map.groupBy(whole, (hit) => this.store.words.get(hit.target).tag);
    this.#usual = [...tags.keys()].sort((a, b) => tags.get(b).length - tags.get(a).length)[0];
    this.#marks.clear();
    this.#rows = whole.map((hit) => this.#newRow(hit));
    for (const row of this.#rows) row.box.checked = ticked.has(row.word.id);
    $("rows").replaceChildren(...this.#rows.map((row) => row.node));
  }

  // A long tag does not fit a row, so an exception shows first what sets it apart.
  #tagNode({ tag }) {
    const label = tag ? this.store.label({ tag }) : "";
    if (!tag || tag === this.#usual) return element("span", "tag usual", label);
    const partsOf = (id) => this.store.tags.get(id)?.fields.flatMap((field) => field.parts) ?? [];
    const [[first, ...rest], usual] = [partsOf(tag), partsOf(this.#usual)];
    const apart = usual[0] === first && rest.filter((part) => !usual.includes(part));
    return element("b", "tag", apart?.length ? `${first} … ${apart.join(" ")}` : label);
  }

  #newRow(hit) {
    const { tokens, target } = hit;
    const marks = this.#marks;
    const word = this.store.words.get(target);
    const { words, document } = word.sentence;
    const inside = tokens.map((id) => words.indexOf(this.store.words.get(id))).filter((place) => place >= 0);
    const [start, end] = [inside[0], inside.at(-1) + 1];
    const run = (some) =>
      some.flatMap((w) => [marks.watch(w, element("span", w === word ? "target" : "", w.form)), w.space ? " " : ""]);
    const line = element(
      "div",
      "line",
      element("span", "before", element("span", "", ...run(words.slice(Math.max(0, start - CONTEXT_WORDS), start)))),
      element("span", "match", ...run(words.slice(start, end))),
      element("span", "after", ...run(words.slice(end, end + CONTEXT_WORDS))),
    );
    line.dir = "auto";
    line.title = document;
    const box = Object.assign(element("input"), { type: "checkbox", ariaLabel: `Include ${word.form} in ${document}` });
    const analysis = element("td", "analysis");
    marks.watch(word, analysis, ({ sign }) => {
      const lemma = word.lemma.toLowerCase() === word.form.toLowerCase() ? "" : word.lemma;
      analysis.title = this.store.label(word);
      analysis.replaceChildren(element("span", "sign", sign), element("bdi", "lemma", lemma), this.#tagNode(word));
    });
    const node = element("tr", "", element("td", "", box), element("td", "", line), analysis);
    const row = { hit, word, box, node, line };
    node.addEventListener("click", (event) => event.target !== box && this.#show(row));
    return row;
  }

  // A hit whose word was split or joined goes on with the new word.
  #followEdit(word) {
    const { words } = this.store;
    const broken = this.#rows.find(({ hit }) => !hit.tokens.every((id) => words.has(id)))?.hit;
    // A sequence whose target still stands must not hand that role to another word.
    const target = words.has(broken?.target) ? broken.target : word.id;
    if (broken) Object.assign(broken, { tokens: [target], target });
    const here = this.#row?.hit;
    this.#draw();
    this.#show(this.#rows.find((row) => row.hit === here) ?? this.#rows[0]);
  }

  get #ticked() {
    return this.#rows.filter((row) => row.box.checked);
  }

  // The words of the ticked rows that have been in view.
  get #due() {
    return [...new Set(this.#ticked.map((row) => row.word))].filter((word) => this.#seen.has(word.id));
  }

  // In a narrow window the card covers rows, so it is not enough that they are inside it.
  #look() {
    for (const { word, box } of this.#rows.filter((row) => !this.#seen.has(row.word.id))) {
      const { left, width, bottom } = box.getBoundingClientRect();
      if (box.closest("tr").contains(document.elementFromPoint(left + width / 2, bottom))) this.#seen.add(word.id);
    }
    if (!this.#group) return;
    const unseen = this.#group.words.length - this.#due.length;
    $("label").textContent = `${count(this.#due.length)} ticked${unseen ? `, ${unseen} more to see` : ""}`;
  }

  // A word of the context is always decided alone.
  #show(row, word = row?.word) {
    const ticked = this.#ticked.map((other) => other.word);
    const together = ticked.length && word === row?.word;
    const group = together ? new Group(this.store, [...new Set(ticked)], this.proposal, () => this.#due) : null;
    [this.#row, this.#group] = [row, group];
    for (const other of this.#rows) other.node.classList.toggle("here", other === row);
    this.card.show(word ?? null, word?.form, group);
    if (word) drawSentence(word);
    $("item").classList.toggle("group", Boolean(group));
    Object.assign($("all"), { checked: ticked.length > 0, indeterminate: ticked.length > 0 && ticked.length < this.#rows.length });
    row?.node.scrollIntoView({ block: "nearest" });
    this.#look();
    this.refresh();
  }

  refresh() {
    if (this.card.isStale) return this.#show(this.#row, this.card.word);
    this.#marks.update(this.card.word);
    const done = this.store.history.length > 0 && this.#rows.every((row) => row.word.checked);
    $("idle").hidden = Boolean(this.card.word) || done;
    $("done").hidden = Boolean(this.card.word) || !done;
  }

  clickWord(word) {
    this.#show(this.#row, word);
  }

  #move(by) {
    this.#show(this.#rows[this.#rows.indexOf(this.#row) + by] ?? this.#row ?? this.#rows[0]);
  }

  #step(by) {
    if (!this.#row) return;
    const { words } = this.card.word.sentence;
    const next = words[words.indexOf(this.card.word) + along(this.#row.line, by)];
    if (this.#marks.node(next)) this.clickWord(next);
  }

  #tickHere() {
    if (this.#row) this.#row.box.checked = !this.#row.box.checked;
    this.#move(1);
  }

  // Rows that are done are ticked only if no others are left.
  #tickAll() {
    const open = this.#rows.filter((row) => !row.word.checked);
    const wanted = this.#ticked.length ? [] : open.length ? open : this.#rows;
    for (const row of this.#rows) row.box.checked = wanted.includes(row);
    this.#show(this.#row ?? this.#rows[0]);
  }

  #toNextOpen(from) {
    const open = [...this.#rows.slice(from), ...this.#rows].find((row) => !row.word.checked);
    if (open || page.queue !== "word") return this.#show(open ?? this.#rows[from] ?? this.#row);
    this.#show(null);
    $("done").querySelector("a")?.focus();
  }

  #untick(isDone) {
    for (const row of this.#rows) if (isDone(row.word)) row.box.checked = false;
  }

  // Ticked rows that have not been in view stay ticked, and come next.
  decideAll(changes, summary) {
    const values = { queue: page.queue, milliseconds: this.card.milliseconds };
    const step = changes.length ? this.store.decideAll(changes, values, `${count(changes.length)}: ${summary}`) : {};
    this.#untick((word) => this.#seen.has(word.id));
    step.unseen = this.#ticked.map((row) => row.word.id);
    const [next] = this.#ticked;
    next?.node.scrollIntoView({ block: "start" });
    if (next) this.#show(next);
    else this.#toNextOpen(0);
  }

  #confirmAsTheyAre() {
    const changes = this.#due.filter((word) => word.tag).map((word) => [word, word]);
    if (this.#ticked.some((row) => row.word.tag) && this.card.allows(changes, "K")) this.decideAll(changes, "confirmed as they are");
  }

  act(kind, word, values, summary) {
    const shown = this.card.word;
    this.store.act(kind, word, { queue: page.queue, ...values }, summary);
    if (kind === "decide") this.#untick((other) => other === word);
    if (kind === "decide" && word === this.#row.word) this.#toNextOpen(this.#rows.indexOf(this.#row) + 1);
    else this.#show(this.#row, kind === "decide" ? this.#row.word : shown);
  }

  undo() {
    const step = this.store.undo();
    if (!step) return;
    const ids = new Set(step.act.kind === "batch" ? [...step.before.map(([id]) => id), ...step.unseen] : []);
    if (ids.size) for (const row of this.#rows) row.box.checked = ids.has(row.word.id);
    this.#show(this.#rows.find((row) => row.word.id === step.word.id) ?? this.#row);
  }

  back() {
    this.#show(this.#row);
  }
}

const concordance = new Concordance(initial());
connect(concordance);
for (const form of document.querySelectorAll("#desk form[method=get]")) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    goTo(concordance.store, `?${new URLSearchParams(new FormData(form))}`);
  });
}

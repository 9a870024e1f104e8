// The review screen: one item of a queue at a time, in its sentence.

import { Card } from "../desk/card.js";
import { along } from "../desk/controls.js";
import { $, centre, drawSentence } from "../desk/draw.js";
import { page } from "../desk/server.js";
import { Work } from "./work.js";

const CONTEXT_STEP = 3;
const BLIND = ["second", "audit"];
const LABELS = {
  review: "Doubtful",
  hand: "By hand",
  findings: "Finding: Enter dismisses it, another analysis fixes it",
  flags: "Flagged: your decision answers it",
  second: "Second opinion: the first is hidden",
  audit: "Audit: drawn at random, and its analysis is hidden",
  disputes: "Disagreement: your ruling settles it",
  neighbour: "A neighbouring word: Esc goes back",
  edited: "Just split or joined: S leaves it to the tagger",
};

export class Screen {
  store = new Work();
  card = new Card(this.store, this);
  #item = null;
  #sentenceId = null;
  #reach = 0;

  commands = {
    left: () => this.#step(-1),
    right: () => this.#step(1),
    skip: () => this.#skip(),
    context: () => this.#moreContext(),
  };

  constructor() {
    this.store.addEventListener("restructured", () => (this.#item = undefined));
  }

  get #asked() {
    return this.store.words.get(this.#item?.token);
  }

  // Follow the work, leaving the word on the screen alone unless its item has gone.
  refresh() {
    const item = this.store.items[0] ?? null;
    if (item !== this.#item) {
      this.#item = item;
      if (this.#asked?.sentence.id !== this.#sentenceId) this.#closeContext();
      this.#sentenceId = this.#asked?.sentence.id;
      if (item) $("empty").replaceChildren();
      this.clickWord(this.#asked);
    } else if (this.card.isStale) this.clickWord(this.card.word);
    $("empty").hidden = Boolean(item) || !$("empty").firstChild;
    this.#markAsked();
  }

  #markAsked() {
    const asked = new Set(this.store.items.map((item) => item.token));
    for (const span of $("sentence").children) span.classList.toggle("asked", asked.has(Number(span.dataset.token)));
  }

  #label(queue) {
    if (queue !== "spot") return LABELS[queue] ?? `Campaign: ${document.querySelector(".pills [aria-current] bdi").textContent}`;
    const left = this.store.items.filter((item) => item.queue === "spot").length;
    return `Spot check: drawn at random, and may well be right. ${left} to go in this round`;
  }

  clickWord(word) {
    if (!word) return this.card.show(null);
    const { items } = this.store;
    const queue = items.find((item) => item.token === word.id)?.queue ?? "neighbour";
    if (queue === "neighbour" && (BLIND.includes(page.queue) || this.store.allowed || word.question)) return;
    $("item").dataset.queue = queue;
    this.card.show(word, this.#label(queue));
    drawSentence(word);
    this.#markAsked();
    $("sentence").scrollIntoView({ block: "nearest" });
  }

  act(kind, word, values, summary) {
    const [item, shown] = [this.#item, this.card.word];
    this.store.act(kind, word, values, summary);
    this.refresh();
    if (this.#item === item) this.clickWord(["note", "edit"].includes(kind) ? shown : this.#asked);
  }

  undo() {
    const step = this.store.undo();
    this.refresh();
    const word = this.store.words.get(step?.word.id);
    if (word && word.sentence.id === this.#sentenceId) this.clickWord(word);
  }

  back() {
    this.#closeContext();
    this.clickWord(this.#asked);
  }

  #step(by) {
    const { word } = this.card;
    const next = word?.sentence.words[word.sentence.words.indexOf(word) + along($("sentence"), by)];
    if (next) this.clickWord(next);
  }

  #skip() {
    if (!this.#item) return;
    if (this.card.word !== this.#asked) this.clickWord(this.#asked);
    else if (this.#item.queue !== "edited") this.act("skip", this.#asked, {}, "skipped");
    else {
      this.store.items.shift();
      this.refresh();
    }
  }

  #closeContext() {
    this.#reach = 0;
    $("context").replaceChildren();
  }

  async #moreContext() {
    const sentence = this.#sentenceId;
    if (!sentence) return;
    this.#reach += CONTEXT_STEP;
    await htmx.ajax("GET", `${page.url}context/${sentence}/${this.#reach}/`, { source: "#context", target: "#context" });
    const mark = $("context").querySelector("mark");
    if (sentence !== this.#sentenceId) $("context").replaceChildren();
    else if (mark) {
      centre(mark.parentNode, mark);
      $("context").scrollIntoView({ block: "nearest" });
    }
  }
}

// A document with its tags under the words. Any word can be decided.

import { Card } from "../desk/card.js";
import { along, connect } from "../desk/controls.js";
import { $, element } from "../desk/draw.js";
import { initial, isSignedOut, request } from "../desk/server.js";
import { Store } from "../desk/store.js";
import { Marks } from "./marks.js";

const QUEUE = "document";
const TAGGING_POLL_MS = 700;

class Reader {
  store = new Store();
  card = new Card(this.store, this);
  #marks = new Marks(this.store);
  #words = [];
  #page = {};
  #turn = 0;

  commands = {
    left: () => this.#step(-1),
    right: () => this.#step(1),
    previous: () => this.#turnTo(this.#page.page - 1),
    next: () => this.#turnTo(this.#page.page + 1),
    doubtful: () => this.#toDoubtful(),
    check: () => this.#check(this.card.word.sentence),
  };

  constructor(data) {
    const at = Number(new URLSearchParams(location.search).get("at"));
    this.#take(data, (words) => words.find((word) => word.id === at));
    this.store.addEventListener("restructured", ({ detail: { id } }) => this.#goToToken(id));
    $("text").addEventListener("click", ({ target }) => {
      const id = target.closest("[data-sentence]")?.dataset.sentence;
      if (id) this.#check(this.#words.find((word) => word.sentence.id === Number(id)).sentence);
    });
    for (const box of [$("lemmas"), $("whole-tags")]) {
      const follow = () => $("text").classList.toggle(box.id, box.checked);
      box.addEventListener("change", follow);
      addEventListener("pageshow", follow); // A browser can restore the ticks.
    }
    $("turning").addEventListener("submit", (event) => {
      event.preventDefault();
      this.#turnTo($("page").valueAsNumber);
    });
  }

  // `choose` picks the word to look at from the page's words.
  #take(data, choose, keeps) {
    this.store.take(data, keeps);
    this.#page = data;
    this.#words = data.sentences.flatMap((sentence) => sentence.words);
    this.store.forget(this.#words);
    this.#marks.clear();
    $("text").replaceChildren(...data.sentences.map((sentence) => this.#sentenceNode(sentence)));
    Object.assign($("page"), { value: data.page, max: data.pages });
    $("pages").textContent = data.pages.toLocaleString("en");
    $("previous").disabled = data.page === 1;
    $("next").disabled = data.page === data.pages;
    const word = choose(this.#words) ?? this.#words[0];
    if (word === this.card.word) this.refresh();
    else this.clickWord(word);
    const turn = this.#turn;
    if (data.tagging) setTimeout(() => turn === this.#turn && this.#lookAgain(), TAGGING_POLL_MS);
  }

  // New words get their tags a moment later. What the person is working on stays as it is.
  #lookAgain() {
    const isHeld = (word) => word === this.card.word && (word.tag || this.card.isBusy);
    this.#load({ page: this.#page.page }, (words) => words.find((word) => word.id === this.card.word.id), isHeld);
  }

  async #load(query, choose, keeps) {
    const turn = ++this.#turn;
    this.store.beginLoading();
    const { status, answer } = await request(`text/?${new URLSearchParams(query)}`);
    if (turn !== this.#turn) return;
    this.store.connection = status === 200 ? "" : isSignedOut(status) ? "signed-out" : "offline";
    if (status === 200) {
      history.replaceState(null, "", `?page=${answer.page}`);
      this.#take(answer, choose, keeps);
    }
    this.store.changed();
  }

  #turnTo(page, choose = () => null) {
    if (page >= 1 && page <= this.#page.pages) this.#load({ page }, choose);
  }

  #goToToken(id) {
    this.#load({ at: id }, (words) => words.find((word) => word.id === id));
  }

  #sentenceNode(sentence) {
    const button = element("button", "sentence-state");
    button.dataset.sentence = sentence.id;
    button.tabIndex = -1; // K does the same.
    const words = element("p", "", ...sentence.words.map((word) => this.#marks.interlinear(word)));
    words.dir = "auto";
    sentence.button = button;
    return element("div", "sentence", button, words);
  }

  refresh() {
    if (this.card.isStale) this.clickWord(this.card.word, false);
    this.#marks.update(this.card.word);
    for (const { words, button } of this.#page.sentences) {
      const checked = words.every((word) => word.checked);
      if (button.disabled === checked && button.title) continue;
      Object.assign(button, { disabled: checked, textContent: checked ? "✓" : "○" });
      button.title = button.ariaLabel = checked ? "This sentence is checked" : "Mark this sentence as checked";
    }
  }

  clickWord(word, scroll = true) {
    this.card.show(word, word.form);
    this.#marks.update(word);
    if (scroll) this.#marks.node(word)?.scrollIntoView({ block: "nearest" });
  }

  #advance(from, by) {
    const next = this.#words[this.#words.indexOf(from) + by];
    this.clickWord(next ?? from);
    if (!next) this.#turnTo(this.#page.page + by, (words) => words.at(by < 0 ? -1 : 0));
  }

  #step(by) {
    const { word } = this.card;
    this.#advance(word, along(this.#marks.node(word).parentNode, by));
  }

  #toDoubtful() {
    const isOpen = (word) => this.store.isDoubtful(word) || !word.tag;
    const found = this.#words.slice(this.#words.indexOf(this.card.word) + 1).find(isOpen);
    if (found) return this.clickWord(found);
    const { page } = this.#page;
    const choose = (words) => {
      if (this.#page.page !== page) return words.find(isOpen);
      $("warning").textContent = "No doubtful word follows in this document.";
      return words.find((word) => word === this.card.word);
    };
    this.#load({ page, doubtful: "" }, choose, (word) => word === this.card.word);
  }

  #check({ words }) {
    const untagged = words.find((word) => !word.tag);
    if (untagged) {
      this.clickWord(untagged);
      $("warning").textContent = "Give this word a tag first.";
      return;
    }
    const changes = words.filter((word) => !word.checked).map((word) => [word, word]);
    const forbidden = changes.find(([word]) => this.store.objection(word, word));
    if (forbidden) {
      this.clickWord(forbidden[0]);
      $("warning").textContent = `${this.store.objection(...forbidden)} Decide this word first.`;
      return;
    }
    const { milliseconds } = this.card;
    if (changes.length) this.store.decideAll(changes, { queue: QUEUE, milliseconds }, "a sentence marked as checked");
    this.#advance(words.at(-1), 1);
  }

  act(kind, word, values, summary) {
    const shown = this.card.word;
    this.store.act(kind, word, { queue: QUEUE, ...values }, summary);
    if (kind === "decide") this.#advance(word, 1);
    else this.clickWord(shown);
  }

  undo() {
    const step = this.store.undo();
    if (!step || step.act.kind === "edit") return;
    const word = this.#words.find(({ id }) => id === step.word.id);
    if (word) this.clickWord(word);
    else this.#goToToken(step.word.id);
  }

  back() {
    this.clickWord(this.card.word);
  }
}

connect(new Reader(initial()));

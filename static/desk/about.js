// What is at hand about the word in question: notes, precedents and its history.

import { $ } from "./draw.js";
import { page, request } from "./server.js";

// A word that is passed more quickly than this is not asked about.
const DWELL_MS = 120;

export class About {
  word = null;
  #timer;
  #showsNearest = false;

  constructor(store, onSuggestions) {
    Object.assign(this, { store, onSuggestions });
    store.addEventListener("answer", ({ detail: act }) => (act.token === this.word?.id || act.values.undoes) && this.#load());
    $("about").addEventListener("click", ({ target }) => {
      const { act, undoes } = target.closest("[data-undoes]")?.dataset ?? {};
      if (act) store.takeBackEarlier(act, this.word, undoes);
      if (act) $("item").focus({ preventScroll: true });
    });
  }

  show(word) {
    if (word?.id !== this.word?.id) $("about").replaceChildren();
    if (word === this.word) return;
    this.word = word;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#load(), DWELL_MS);
  }

  // They stay open from word to word.
  toggleNearest() {
    if (!$("about").querySelector("[data-command=nearest]")) return;
    this.#showsNearest = !this.#showsNearest;
    this.#load();
  }

  async #load() {
    const [word, nearest] = [this.word, this.#showsNearest];
    if (!word) return;
    const suggest = !word.scored && !word.suggestions;
    // The history of a disputed word would tell whose each analysis is.
    const query = word.question ? "precedents" : [suggest && "suggest", nearest && "nearest"].filter(Boolean).join("&");
    const { status, answer } = await request(`${page.url}about/${word.id}/${query && `?${query}`}`);
    if (status !== 200 || !answer || word !== this.word || nearest !== this.#showsNearest) return;
    $("about").innerHTML = answer.html; // Rendered and escaped by the server.
    word.noted = Boolean($("about").querySelector(".note"));
    if (suggest) {
      this.store.takeTags(answer.tags);
      word.suggestions = answer.suggestions;
      this.onSuggestions(word);
    }
    this.store.changed();
  }
}

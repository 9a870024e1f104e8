// Words on a page, drawn with their analysis and state, and kept up to date.

import { element } from "../desk/draw.js";

// From this doubt on, a word is tinted as well.
const LIKELY_WRONG = 3000;

export class Marks {
  #drawn = new Map();

  constructor(store) {
    this.store = store;
  }

  clear() {
    this.#drawn.clear();
  }

  node(word) {
    return this.#drawn.get(word)?.[0].node;
  }

  // `draw` fills the node whenever the word has changed.
  watch(word, node, draw = () => {}) {
    node.dataset.token = word.id;
    this.#drawn.set(word, [...(this.#drawn.get(word) ?? []), { node, draw }]);
    return node;
  }

  // Colour is never the only sign.
  state(word) {
    if (word.checked && word.tag) return { name: "checked", sign: "✓" };
    if (!word.doubt || !word.tag) return { name: "unscored", sign: word.tag ? "–" : "no tag" };
    if (!this.store.isDoubtful(word)) return { name: "sure", sign: "" };
    return { name: "doubtful", sign: `${Math.min(99, Math.max(1, Math.round(word.doubt / 100)))}%` };
  }

  // The first part of the tag, and then the rest of it.
  #tagText(word) {
    const whole = word.tag ? this.store.label({ tag: word.tag }) : "";
    const first = this.store.tags.get(word.tag)?.fields[0].parts[0] ?? "";
    const end = whole.indexOf(first) + first.length;
    return [whole.slice(0, end), element("span", "rest", whole.slice(end))];
  }

  interlinear(word) {
    const node = element("span", "word");
    return this.watch(word, node, ({ sign }) => {
      const tag = element("span", "tag", ...this.#tagText(word), element("span", "sign", sign));
      tag.dir = "ltr";
      node.replaceChildren(element("span", "form", word.form), tag, element("bdi", "lemma", word.lemma));
    });
  }

  update(focused) {
    for (const [word, views] of this.#drawn) {
      const state = this.state(word);
      const signature = [word.tag, word.lemma, state.sign, word.noted, word === focused].join();
      for (const view of views.filter((other) => other.signature !== signature)) {
        view.signature = signature;
        view.node.dataset.state = state.name;
        view.node.classList.toggle("noted", word.noted);
        view.node.classList.toggle("likely-wrong", state.name === "doubtful" && word.doubt >= LIKELY_WRONG);
        view.node.ariaCurrent = word === focused ? "true" : null;
        view.draw(state);
      }
    }
  }
}

// Several words that are decided in one act.

import { sameAnalysis } from "../desk/store.js";

export class Group {
  // `proposal` is an analysis to offer first. `seen` gives the words that a choice may go to.
  constructor(store, words, proposal, seen) {
    Object.assign(this, { store, words, proposal, seen });
    // Different words can share a tag, but hardly a lemma.
    this.oneWord = new Set(words.map((word) => word.form.toLowerCase())).size === 1;
    this.advice = "Your choice goes to the ticked rows that have been in view. Untick the exceptions first.";
  }

  // What the words have, commonest first, and then what the tagger also thinks of.
  options() {
    const found = new Map();
    const count = ({ tag, lemma }, stored, weight) => {
      const analysis = { tag, lemma: this.oneWord ? lemma : "" };
      const key = JSON.stringify(analysis);
      const old = found.get(key) ?? { ...analysis, stored: 0, weight: 0 };
      if (tag) found.set(key, { ...old, stored: old.stored + stored, weight: old.weight + weight });
    };
    if (this.proposal) count(this.proposal, 0, 0);
    for (const word of this.words) {
      count(word, 1, 0);
      for (const option of this.store.options(word)) count(option, 0, option.percent ?? 1);
    }
    const first = (option) => Number(Boolean(this.proposal) && sameAnalysis(option, this.proposal));
    const sorted = [...found.values()].sort((a, b) => first(b) - first(a) || b.stored - a.stored || b.weight - a.weight);
    const remark = (option) => (first(option) ? "as you chose" : option.stored ? `now on ${option.stored}` : "");
    return sorted.slice(0, 9).map((option) => ({ tag: option.tag, lemma: option.lemma, remark: remark(option) }));
  }

  // Without a lemma, an unchecked word takes the one that goes with that tag. Others keep their own.
  changes({ tag, lemma }) {
    const own = (word) => (word.checked && word.lemma) || (this.store.options(word).find((o) => o.tag === tag) ?? word).lemma;
    return this.seen().map((word) => [word, { tag, lemma: lemma || own(word) }]);
  }
}

// The card on which a word is decided: its candidates, the lemma, and the panels behind them.

import { About } from "./about.js";
import { $, drawOptions, element, select } from "./draw.js";
import { standing } from "./reasons.js";
import { TagSearch } from "./search.js";
import { page } from "./server.js";
import { sameAnalysis, seenOf } from "./store.js";

const PANELS = ["choosing", "searching", "proposing", "noting", "editing"];
const NOTES = {
  flag: ["What is the question?", "flags the word for a colleague", "flagged"],
  note: ["Your note", "keeps it with the word", "note added"],
  judge: ["Why can you not tell?", "leaves the word to an adjudicator", "could not tell"],
};

export class Card {
  panel = "choosing";
  word = null;
  // With words in it, a choice is for all of them: see workbench/group.js.
  #group = null;
  #seen = null;
  #options = [];
  #selected = 0;
  #shownAt = 0;
  #warned = "";
  #noteKind = "note";

  // `host.act(kind, word, values, summary)` carries out what the person does here.
  constructor(store, host) {
    Object.assign(this, { store, host });
    this.search = new TagSearch({ onTake: (tag) => this.takeTag(tag), onPropose: () => this.#propose() });
    this.about = new About(store, (word) => this.#addSuggestions(word));
    $("lemma").addEventListener("input", ({ target }) => target.classList.add("typed"));
    $("parts").addEventListener("input", () => this.#warn(""));
    $("proposing").addEventListener("htmx:afterSettle", () => $("proposing").querySelector("input").focus());
    document.addEventListener("tag-proposed", ({ detail: { elt, ...tag } }) => this.panel === "proposing" && this.takeTag(tag));
  }

  // Whether the word has changed since it was drawn.
  get isStale() {
    return Boolean(this.word) && !(sameAnalysis(this.word, this.#seen) && this.word.checked === this.#seen.checked);
  }

  // Whether the person is in the middle of something.
  get isBusy() {
    return this.panel !== "choosing" || document.activeElement === $("lemma");
  }

  get milliseconds() {
    return Math.round(performance.now() - this.#shownAt);
  }

  show(word, label = "", group = null) {
    const { store } = this;
    this.word = word;
    this.panel = "choosing";
    this.about.show(word?.question && page.queue !== "disputes" ? null : word);
    $("item").hidden = !word;
    if (!word) return $("guideline").replaceChildren();
    this.#group = group;
    this.#seen = { ...word };
    this.#options = group?.options() ?? store.options(word);
    this.#shownAt = performance.now();
    $("label").textContent = label;
    $("reasons").textContent = group?.advice ?? (word.reasons.join(" ") || standing(store, word));
    $("reasons").classList.toggle("muted", Boolean(group) || !word.reasons.length);
    $("lemma-row").hidden = !store.hasLemmas && !word.lemma;
    $("lemma").classList.remove("typed");
    $("lemma").placeholder = group ? "Each keeps its own" : "";
    $("announcement").textContent = `${word.form}: ${store.label(word)}`;
    this.open("choosing");
    // Enter must not choose for a person who is to judge blind, or who cannot keep the stored tag.
    if (word.question || (store.allowed && !store.offers(word))) this.#draw(null);
    else this.#draw(store.hasFixedKeys ? store.allowed.indexOf(word.tag) : 0);
  }

  #draw(selected) {
    drawOptions(this.store, this.#group ? null : this.word, this.#options);
    this.mark(selected);
  }

  // They go below what is there, so that no key changes its meaning.
  #addSuggestions(word) {
    if (word !== this.word || this.#group || this.store.hasFixedKeys) return;
    const added = word.suggestions.filter((option) => this.store.offers(option) && !this.#options.some((other) => sameAnalysis(other, option)));
    this.#options.push(...added.slice(0, Math.max(0, 9 - this.#options.length)));
    drawOptions(this.store, word, this.#options);
    if (this.isBusy || $("warning").textContent) select($("options"), this.#selected);
    else this.mark(this.#selected);
  }

  open(panel, field = $("item")) {
    this.panel = panel;
    this.search.close();
    for (const id of PANELS) $(id).hidden = id !== panel;
    $("warning").textContent = "";
    field.focus({ preventScroll: true });
  }

  mark(index) {
    this.#selected = index === null ? null : (index + this.#options.length) % this.#options.length || 0;
    const option = this.#options[this.#selected];
    select($("options"), this.#selected);
    if (!$("lemma").classList.contains("typed")) $("lemma").value = option?.lemma ?? this.word.lemma;
    $("warning").textContent = "";
    const atIssue = new Set(this.#options.filter((other) => other === option || other.disputed).map(({ tag }) => this.store.tags.get(tag)));
    const heading = (tag) => element("h2", "", "Guideline for ", element("span", "tag", this.store.label({ tag: tag.id })));
    $("guideline").replaceChildren(...[...atIssue].flatMap((tag) => (tag?.guideline ? [heading(tag), element("p", "", tag.guideline)] : [])));
  }

  move(by) {
    if (this.panel === "searching") this.search.move(by);
    else if (this.panel === "choosing") this.mark((this.#selected ?? (by > 0 ? -1 : 0)) + by);
  }

  pick(index) {
    if (index >= this.#options.length) return;
    this.mark(index);
    // No tagger has seen to the lemma that goes with this tag.
    if (this.#options[index].guessed && !$("lemma-row").hidden && !$("lemma").classList.contains("typed")) this.editLemma();
    else this.confirm();
  }

  // Another tag often means another lemma, so the person always sees it before saving.
  takeTag(tag) {
    const { store, word } = this;
    store.takeTags([tag]);
    if (!this.#options.some((option) => option.tag === tag.id)) {
      const partOfSpeech = (id) => store.tags.get(id).fields[0].parts[0];
      const alike = this.#options.find((option) => partOfSpeech(option.tag) === partOfSpeech(tag.id));
      const own = this.#group ? (this.#options[0]?.lemma ?? "") : word.lemma || (store.hasLemmas ? word.form : "");
      this.#options.push({ tag: tag.id, lemma: alike?.lemma ?? own });
    }
    this.open("choosing");
    this.#draw(this.#options.findIndex((option) => option.tag === tag.id));
    if ($("lemma-row").hidden) this.confirm();
    else this.editLemma();
  }

  #propose() {
    if (this.store.allowed) return this.openNote("flag");
    $("proposing").replaceChildren();
    this.open("proposing");
    htmx.ajax("GET", `${page.url}propose/`, { source: "#proposing", target: "#proposing" });
  }

  #warn(text) {
    $("warning").textContent = text;
  }

  // Whether the words may be given these analyses: a forbidden one has to be chosen twice.
  allows(changes, key = "Enter") {
    const objection = changes.map(([word, choice]) => this.store.objection(word, choice)).find(Boolean);
    const signature = JSON.stringify(changes.map(([word, { tag, lemma }]) => [word.id, tag, lemma]));
    const allowed = !objection || this.#warned === signature;
    this.#warned = allowed ? "" : signature;
    if (!allowed) this.#warn(`${objection} ${key} saves it anyway.`);
    return allowed;
  }

  #decide() {
    const option = this.#options[this.#selected];
    if (!this.#options.length) return this.openSearch();
    if (!option) return this.#warn("Pick an analysis with its number, or mark one with the arrow keys.");
    const choice = { tag: option.tag, lemma: $("lemma").value.trim().normalize("NFC") };
    // A tagger's lemma is not lost by accident. One that was only suggested may be left out.
    if (!choice.lemma && option.lemma && (this.word.lemma || this.word.question) && !this.#group) return this.#warn("Type a lemma, or press Esc twice.");
    const changes = this.#group?.changes(choice) ?? [[this.word, choice]];
    if (!this.allows(changes)) return;
    const [summary, { milliseconds }] = [this.store.label(choice), this];
    if (this.#group) this.host.decideAll(changes, summary);
    else if (this.word.question) this.host.act("judge", this.word, { ...choice, question: this.word.question, milliseconds }, summary);
    else this.host.act("decide", this.word, { ...choice, ...seenOf(this.#seen), milliseconds }, summary);
  }

  confirm() {
    if (this.panel === "searching") this.search.take();
    else if (this.panel === "choosing") this.#decide();
    else if (this.panel === "editing") this.edit("split_word");
    else if (this.panel === "noting" && (this.#noteKind !== "note" || $("note").value.trim())) {
      const asked = this.word.question ? { question: this.word.question, milliseconds: this.milliseconds } : {};
      this.host.act(this.#noteKind, this.word, { note: $("note").value, ...asked }, NOTES[this.#noteKind][2]);
    }
  }

  openSearch() {
    this.open("searching", $("search"));
    this.search.open();
  }

  editLemma() {
    if ($("lemma-row").hidden) return;
    this.open("choosing", $("lemma"));
    $("lemma").select();
  }

  // Others would see a flag or a note, so a blind judge can only pass the word on.
  openNote(kind) {
    if (this.word.question && (kind === "note" || page.queue === "disputes")) return;
    if (this.word.question) kind = "judge";
    this.#noteKind = kind;
    [$("note-label").textContent, $("note-effect").textContent] = NOTES[kind];
    $("note").value = "";
    this.open("noting", $("note"));
  }

  #neighbour(by) {
    const { words } = this.word.sentence;
    return words[words.indexOf(this.word) + by];
  }

  openEditing() {
    if (this.word.question || this.store.allowed) return;
    const [before, after] = [this.#neighbour(-1), this.#neighbour(1)];
    const offered = { join_before: before, join_after: after, split_sentence: before, join_sentences: !before };
    for (const button of $("editing").querySelectorAll("[data-edit]")) {
      const other = offered[button.dataset.edit];
      button.hidden = !other;
      button.querySelector("bdi")?.replaceChildren(other?.form ?? "");
    }
    $("parts").value = this.word.form;
    this.open("editing", $("parts"));
  }

  edit(name) {
    const { word } = this;
    const send = (on, values, summary) => this.host.act("edit", on, values, summary);
    if (name === "split_sentence") return send(word, { edit: name }, "starts a sentence");
    if (name === "join_sentences") return send(word, { edit: name }, "sentences joined");
    if (name !== "split_word") {
      const [left, right] = name === "join_before" ? [this.#neighbour(-1), word] : [word, this.#neighbour(1)];
      return send(left, { edit: "join_words", other: right.id }, `joined with ${right.form}`);
    }
    const parts = $("parts").value.trim().normalize("NFC").split(/\s+/);
    if (parts.join("") !== word.form.replace(/\s/g, "")) this.#warn("Add only spaces: the text itself stays as it is.");
    else if (parts.length < 2) this.#warn("Type a space where the word should be split.");
    else send(word, { edit: name, parts: parts.join(" ") }, `split into ${parts.join(" · ")}`);
  }
}

// What the person is looking at, and the commands that keys and buttons give.

import { $, centre, drawOptions, drawProblem, drawSentence, drawStatus, select } from "./draw.js";
import { TagSearch } from "./search.js";
import { page } from "./server.js";
import { Work } from "./work.js";

const PANELS = ["choosing", "searching", "proposing", "flagging"];
const CONTEXT_STEP = 3;
const LABELS = {
  review: "Doubtful",
  findings: "Finding: Enter dismisses it, another analysis fixes it",
  flags: "Flagged: your decision answers it",
  neighbour: "A neighbouring word: Esc goes back",
};

export class Screen {
  panel = "choosing";
  #item = null;
  #word = null;
  // The word as it was drawn. A decision answers this, whatever has arrived since.
  #seen = null;
  #options = [];
  #selected = 0;
  #shownAt = 0;
  #warned = "";
  #reach = 0;

  constructor() {
    this.work = new Work(() => this.refresh());
    this.search = new TagSearch({ onTake: (tag) => this.takeTag(tag), onPropose: () => this.#propose() });
  }

  get hasWord() {
    return Boolean(this.#word);
  }

  get #sentence() {
    return this.work.sentence(this.#item.sentence);
  }

  // Follow the work, leaving the word on the screen alone unless its item has gone.
  refresh() {
    drawStatus(this.work);
    drawProblem(this.work);
    const item = this.work.items[0] ?? null;
    const changed = (key) => this.#word[key] !== this.#seen[key];
    if (item !== this.#item) this.#showItem(item);
    else if (item && ["tag", "lemma", "checked"].some(changed)) this.focusWord(this.#word.id);
    $("empty").hidden = Boolean(item) || !$("empty").firstChild;
  }

  #showItem(item) {
    if (item?.sentence !== this.#item?.sentence) {
      this.#reach = 0;
      $("context").replaceChildren();
    }
    this.#item = item;
    this.#word = null;
    this.panel = "choosing";
    $("item").hidden = !item;
    if (item) $("empty").replaceChildren();
    if (item) this.focusWord(item.token);
  }

  #label(queue) {
    if (queue !== "spot") return LABELS[queue];
    const left = this.work.items.filter((item) => item.queue === "spot").length;
    return `Spot check: drawn at random, and may well be right. ${left} to go in this round`;
  }

  focusWord(tokenId) {
    const { work } = this;
    const word = (this.#word = work.word(this.#item.sentence, tokenId));
    const item = work.items.find((other) => other.token === tokenId);
    const queue = item?.queue ?? "neighbour";
    this.#seen = { ...word };
    this.#options = work.options(word);
    this.#shownAt = performance.now();
    $("item").dataset.queue = queue;
    $("label").textContent = this.#label(queue);
    $("reasons").textContent = word.reasons.join(" ");
    $("lemma-row").hidden = !work.hasLemmas && !word.lemma;
    $("lemma").classList.remove("typed");
    $("announcement").textContent = `${word.form}: ${work.label(word)}`;
    this.#show("choosing");
    drawSentence(this.#sentence, word, new Set(work.items.map((other) => other.token)));
    drawOptions(work, word, this.#options);
    this.mark(0);
    $("sentence").scrollIntoView({ block: "nearest" });
  }

  #show(panel, field = $("item")) {
    this.panel = panel;
    this.search.close();
    for (const id of PANELS) $(id).hidden = id !== panel;
    field.focus({ preventScroll: true });
  }

  mark(index) {
    this.#selected = (index + this.#options.length) % this.#options.length || 0;
    select($("options"), this.#selected);
    if (!$("lemma").classList.contains("typed")) $("lemma").value = this.#options[this.#selected]?.lemma ?? this.#word.lemma;
    $("warning").textContent = "";
  }

  pick(index) {
    if (index >= this.#options.length) return;
    this.mark(index);
    this.confirm();
  }

  // Another tag often means another lemma, so the person always sees it before saving.
  takeTag(tag) {
    this.work.tags.set(tag.id, tag);
    if (!this.#options.some((option) => option.tag === tag.id)) {
      const partOfSpeech = (id) => this.work.tags.get(id).fields[0].parts[0];
      const alike = this.#options.find((option) => partOfSpeech(option.tag) === partOfSpeech(tag.id));
      this.#options.push({ tag: tag.id, lemma: (alike ?? this.#word).lemma });
    }
    this.#show("choosing");
    drawOptions(this.work, this.#word, this.#options);
    this.mark(this.#options.findIndex((option) => option.tag === tag.id));
    if ($("lemma-row").hidden) this.confirm();
    else this.editLemma();
  }

  #propose() {
    $("proposing").replaceChildren();
    this.#show("proposing");
    htmx.ajax("GET", `${page.url}propose/`, { source: "#proposing", target: "#proposing" });
  }

  #act(kind, values, summary) {
    const item = this.#item;
    this.#warned = "";
    this.work.act(kind, this.#word, values, `${this.#word.form}: ${summary}`);
    this.refresh();
    if (this.#item === item) this.focusWord(item.token);
  }

  // Whether the choice may be saved: a forbidden one has to be made twice.
  #allows(choice) {
    const objection = this.work.objection(this.#word, choice);
    const signature = JSON.stringify([this.#word.id, choice]);
    if (!objection || this.#warned === signature) return true;
    this.#warned = signature;
    $("warning").textContent = `${objection} Enter saves it anyway.`;
    return false;
  }

  confirm() {
    const option = this.#options[this.#selected];
    if (!option) return this.openSearch();
    const choice = { tag: option.tag, lemma: $("lemma").value.trim().normalize("NFC") };
    if (!choice.lemma && option.lemma) return void ($("warning").textContent = "Type a lemma, or press Esc twice.");
    if (!this.#allows(choice)) return;
    const milliseconds = Math.round(performance.now() - this.#shownAt);
    const { version, findings, doubt } = this.#seen;
    const seen = { seen_version: version, seen_findings: findings.join(), doubt, model_number: this.#sentence.model };
    this.#act("decide", { ...choice, ...seen, milliseconds }, this.work.label(choice));
  }

  step(by) {
    const { words } = this.#sentence;
    const direction = getComputedStyle($("sentence")).direction === "rtl" ? -1 : 1;
    const next = words[words.indexOf(this.#word) + by * direction];
    if (next) this.focusWord(next.id);
  }

  move(by) {
    if (this.panel === "searching") this.search.move(by);
    else this.mark(this.#selected + by);
  }

  openSearch() {
    this.#show("searching", $("search"));
    this.search.open();
  }

  editLemma() {
    if ($("lemma-row").hidden) return;
    this.#show("choosing", $("lemma"));
    $("lemma").select();
  }

  openFlag() {
    $("note").value = "";
    this.#show("flagging", $("note"));
  }

  flag() {
    this.#act("flag", { note: $("note").value }, "flagged");
  }

  skip() {
    if (this.#word.id !== this.#item.token) this.focusWord(this.#item.token);
    else this.#act("skip", {}, "skipped");
  }

  undo() {
    const tokenId = this.work.undo();
    this.refresh();
    if (tokenId) this.focusWord(tokenId);
  }

  back() {
    if (this.panel !== "choosing" || document.activeElement === $("lemma")) return this.#show("choosing");
    $("keys").hidden = true;
    $("context").replaceChildren();
    this.#reach = 0;
    this.focusWord(this.#item.token);
  }

  async moreContext() {
    const { sentence } = this.#item;
    this.#reach += CONTEXT_STEP;
    await htmx.ajax("GET", `${page.url}context/${sentence}/${this.#reach}/`, { source: "#context", target: "#context" });
    const mark = $("context").querySelector("mark");
    if (sentence !== this.#item?.sentence) $("context").replaceChildren();
    else if (mark) {
      centre(mark.parentNode, mark);
      $("context").scrollIntoView({ block: "nearest" });
    }
  }

  resolve(keep) {
    const [act] = this.work.outbox.refused;
    if (act && (!keep || (act.refusal.by && act.kind === "decide"))) this.work.resolve(act, keep);
  }
}

// The words that a page holds, and the acts on them. Nothing here waits for the server or draws.

import { Outbox, partsOf, tokensOf } from "./outbox.js";

const HISTORY = 200;
const REVERSE = { decide: "undo", batch: "unbatch", edit: "unedit", note: "unnote", flag: "unflag", skip: "unskip", judge: "unjudge" };

export const textOf = (words) => words.map((word) => word.form + (word.space ? " " : "")).join("");
export const sameAnalysis = (a, b) => a.tag === b.tag && a.lemma === b.lemma;
const stateOf = ({ tag, lemma, checked }) => ({ tag, lemma, checked });

// A decision answers the word as it was drawn, whatever has arrived since.
export const seenOf = (word) => ({
  seen_version: word.version,
  seen_findings: word.findings.join(),
  doubt: word.doubt,
  model_number: word.model,
});

// See annotator/review/payload.py.
function unpack({ doubts: [doubt, tag_doubt, lemma_doubt, rival], candidates: packed, ...sent }, model) {
  const rows = packed ? packed.split("\n").map((line) => line.split("\t")) : [];
  const candidates = rows.map(([tag, lemma, percent]) => ({ tag: Number(tag), lemma, percent: percent ? Number(percent) : null }));
  const usually = { findings: [], reasons: [], forbidden: [], noted: false };
  return { ...usually, ...sent, doubt, tag_doubt, lemma_doubt, rival, candidates, model, scored: doubt > 0 && rows.length > 1 };
}

export class Store extends EventTarget {
  sizes = {};
  hasLemmas = true;
  tags = new Map();
  words = new Map();
  history = [];
  // The ids of the only tags that this person can choose, if there is such a limit.
  allowed = null;
  // As Outbox.trouble, for loading.
  connection = "";
  // The like cases of the last correction that had any.
  offer = null;
  // Tokens acted on since the running request for text began, which it knows nothing of.
  touched = new Set();
  #entries = new Map();

  constructor() {
    super();
    this.outbox = new Outbox({ onChange: () => this.changed(), onAnswer: (act, answer) => this.#answered(act, answer) });
  }

  #tell(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }

  changed() {
    this.#tell("change");
  }

  // The tokens of which the server has yet to hear the last.
  get #unsettled() {
    return new Set(this.outbox.waiting.flatMap(tokensOf));
  }

  beginLoading() {
    this.touched = this.#unsettled;
  }

  takeTags(tags = []) {
    for (const tag of tags) this.tags.set(tag.id, tag);
  }

  // Take in sentences. Words that were touched, and those that `keeps` names, stay as they are.
  take({ sentences, tags, entries, lemmas, threshold, allowed }, keeps = () => false) {
    this.allowed = allowed?.map((tag) => tag.id) ?? null;
    this.takeTags(allowed);
    this.hasLemmas = lemmas;
    this.threshold = threshold ?? this.threshold;
    this.takeTags(tags);
    for (const entry of entries) this.#entries.set(entry.id, entry);
    for (const sentence of sentences) {
      sentence.words = sentence.words.map((fresh) => {
        const old = this.words.get(fresh.id);
        const word = old && (this.touched.has(old.id) || keeps(old, fresh)) ? old : unpack(fresh, sentence.model);
        word.sentence = sentence;
        this.words.set(word.id, word);
        return word;
      });
    }
    this.#showWaitingDecisions();
  }

  // Drop all words but those of `needed`'s sentences, and those that undo may come back to.
  forget(needed) {
    const past = this.history.flatMap((step) => [step.word.id, step.from?.token]).map((id) => this.words.get(id));
    const sentences = new Set([...needed, ...past].map((word) => word?.sentence.id));
    for (const word of this.words.values()) if (!sentences.has(word.sentence.id)) this.words.delete(word.id);
  }

  // Those from before a reload are on no word yet. Further acts on such a word carry their tab's
  // id, so that a person does not conflict with their own decision.
  #showWaitingDecisions() {
    const undone = new Set(this.outbox.waiting.map((act) => act.values.undoes));
    for (const { kind, token, values, shown } of this.outbox.waiting.flatMap(partsOf)) {
      const word = kind === "decide" && this.words.get(token);
      if (!word) continue;
      word.tab = values.tab;
      if (undone.has(values.client_id)) continue;
      this.takeTags(shown.tags.filter((tag) => !this.tags.has(tag.id)));
      Object.assign(word, { tag: values.tag, lemma: values.lemma, checked: true });
    }
  }

  isDoubtful(word) {
    return !word.checked && word[this.threshold.measure] > this.threshold.value;
  }

  label({ tag, lemma }) {
    const fields = this.tags.get(tag)?.fields.map((field) => field.text) ?? ["no tag"];
    return fields.join(" ") + (lemma ? `, lemma “${lemma}”` : "");
  }

  // The stored analysis first, then the model's other candidates, then what else is known.
  options(word) {
    const stored = word.candidates.find((option) => sameAnalysis(option, word)) ?? { tag: word.tag, lemma: word.lemma };
    // Until a model has scored it, what this person has just made of the word is the best guess.
    const own = word.scored || word.question ? [] : this.history.filter((step) => step.choice && step.word.form === word.form);
    const all = [stored, ...word.candidates, ...own.map((step) => step.choice).reverse(), ...(word.suggestions ?? [])];
    const distinct = all.filter((option, i) => this.offers(option) && all.findIndex((other) => sameAnalysis(other, option)) === i);
    if (!this.hasFixedKeys) return distinct.slice(0, 9);
    return this.allowed.map((tag) => distinct.find((option) => option.tag === tag) ?? { tag, lemma: word.lemma, guessed: true });
  }

  // A few tags keep their keys from word to word, as in a campaign's practice round.
  get hasFixedKeys() {
    return this.allowed?.length <= 9;
  }

  offers({ tag }) {
    return Boolean(tag) && (this.allowed?.includes(tag) ?? true);
  }

  // The blacklist's message if it forbids this analysis of the word.
  objection(word, { tag, lemma }) {
    const entries = word.forbidden.map((id) => this.#entries.get(id));
    return entries.find((e) => (!e.tags || e.tags.includes(tag)) && ["", lemma].includes(e.lemma))?.message;
  }

  #answered(act, answer) {
    this.sizes = answer.sizes ?? this.sizes;
    const conflicts = Object.entries(answer.conflicts ?? {});
    for (const part of [answer, ...conflicts.map(([, conflict]) => conflict)]) this.takeTags(part.tags);
    // After a skip, a flag or a note, the person has not seen what the server holds now.
    const own = ["decide", "undo"].includes(act.kind) || act.refusal ? [[act.token, answer.word]] : [];
    const states = [...own, ...Object.entries(answer.words ?? {}), ...conflicts.map(([id, { word }]) => [id, word])];
    const unsettled = this.#unsettled;
    for (const [id, state] of states) {
      if (!unsettled.has(Number(id))) Object.assign(this.words.get(Number(id)) ?? {}, state);
    }
    // Undo has nothing to take back on the rows that a batch left alone.
    const step = this.history.find((other) => other.act === act);
    if (step && answer.conflicts) step.before = step.before.filter(([id]) => !answer.conflicts[id]?.word);
    if (act.refusal && !answer.word) this.#takeBack(act);
    if ((answer.alike?.count || answer.alike?.more) && !unsettled.has(act.token)) this.offer = { ...answer.alike, form: act.shown.form, to: act.values };
    if (answer.text) this.#restructure(act, answer);
    this.changed();
    this.#tell("answer", act);
  }

  // The page had shown this act as done.
  #takeBack(act) {
    const step = this.history.find((other) => other.act === act);
    for (const [id, state] of step?.before ?? []) Object.assign(this.words.get(id) ?? {}, state);
  }

  // Words or sentences were split or joined.
  #restructure(act, { text, focus }) {
    const ids = new Set([this.words.get(act.token)?.sentence.id, ...text.sentences.map((sentence) => sentence.id)]);
    const live = new Set(text.sentences.flatMap((sentence) => sentence.words.map((word) => word.id)));
    for (const word of this.words.values()) if (ids.has(word.sentence.id) && !live.has(word.id)) this.words.delete(word.id);
    this.take(text);
    this.#tell("restructured", this.words.get(focus));
  }

  #send(kind, token, values, shown) {
    const act = this.outbox.add(kind, token, values, shown);
    for (const id of tokensOf(act)) this.touched.add(id);
    return act;
  }

  // `changes` pairs words with the analysis that they now have.
  #step(kind, word, values, summary, changes = []) {
    const before = changes.map(([changed]) => [changed.id, stateOf(changed)]);
    for (const [changed, { tag, lemma }] of changes) Object.assign(changed, { tag, lemma, checked: true });
    const tags = [...new Set([values, ...changes.map(([, choice]) => choice)].map(({ tag }) => this.tags.get(tag)))].filter(Boolean);
    const [forms, tokens] = [changes.map(([w]) => w.form), changes.map(([w]) => w.id)];
    const shown = { text: textOf(word.sentence.words), form: word.form, forms, tokens, tags };
    const step = { word, before, summary };
    this.history = [...this.history.slice(1 - HISTORY), step];
    step.act = this.#send(kind, word.id, { tab: word.tab, ...values }, shown);
    return step;
  }

  act(kind, word, values, summary) {
    const choice = kind === "decide" && { tag: values.tag, lemma: values.lemma };
    if (kind === "note") word.noted = true;
    return Object.assign(this.#step(kind, word, values, `${word.form}: ${summary}`, choice ? [[word, choice]] : []), { choice });
  }

  // One act for many words, each paired with its analysis.
  decideAll(changes, values, summary) {
    const rows = changes.map(([word, { tag, lemma }]) => ({ token: word.id, tag, lemma, ...seenOf(word) }));
    return this.#step("batch", changes[0][0], { ...values, rows: JSON.stringify(rows) }, summary, changes);
  }

  // Take back an act from the word's history, which may be from long ago.
  takeBackEarlier(kind, word, undoes) {
    this.#send(kind, word.id, { queue: "neighbour", undoes }, { form: word.form, text: "", tags: [] });
  }

  // Take back the last act, and return its step.
  undo() {
    const step = this.history.at(-1);
    if (!step) return null;
    const { kind, token, values, shown, refusal } = step.act;
    if (!refusal) this.#takeBack(step.act);
    this.history.pop();
    if (this.offer?.to === values) this.offer = null;
    if (refusal) this.outbox.remove(step.act);
    else this.#send(REVERSE[kind], token, { queue: values.queue, undoes: values.client_id }, shown);
    return step;
  }

  // Settle a refused act. Keeping it sends it again, now that the person has seen the other value.
  resolve(act, keep) {
    const step = this.history.find((other) => other.act === act);
    if (keep) {
      const again = this.#send(act.kind, act.token, { ...act.values, seen_version: act.refusal.word.version }, act.shown);
      if (step) Object.assign(step, { act: again, before: [[act.token, stateOf(act.refusal.word)]] });
    } else this.history = this.history.filter((other) => other !== step);
    this.outbox.remove(act);
  }
}

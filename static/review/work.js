// The items on this screen and the acts on them. Nothing here waits for the server or draws.

import { Outbox } from "./outbox.js";
import { isSignedOut, page, post, tab } from "./server.js";

const REFILL_BELOW = 10;
const HISTORY = 200;
const REVERSE = { decide: "undo", flag: "unflag", skip: "unskip" };

export class Work {
  items = [];
  sizes = {};
  hasLemmas = true;
  tags = new Map();
  history = [];
  // "loading" until the first answer, then as Outbox.trouble.
  connection = "loading";
  #entries = new Map();
  #sentences = new Map();
  #loading = false;
  // Tokens acted on since the running request for items began, which it knows nothing of.
  #touched = new Set();

  constructor(onChange) {
    this.onChange = onChange;
    this.outbox = new Outbox({ onChange, onAnswer: (act, answer) => this.#answered(act, answer) });
  }

  sentence(id) {
    return this.#sentences.get(id);
  }

  word(sentenceId, tokenId) {
    return this.sentence(sentenceId)?.words.find((word) => word.id === tokenId);
  }

  label({ tag, lemma }) {
    const fields = this.tags.get(tag)?.fields.map((field) => field.text) ?? ["no tag"];
    return fields.join(" ") + (lemma ? `, lemma “${lemma}”` : "");
  }

  // The stored analysis first, then the model's other candidates.
  options(word) {
    const isStored = (option) => option.tag === word.tag && option.lemma === word.lemma;
    const stored = word.candidates.find(isStored) ?? { tag: word.tag, lemma: word.lemma };
    const others = word.candidates.filter((option) => !isStored(option));
    return (word.tag ? [stored, ...others] : others).slice(0, 9);
  }

  // The blacklist's message if it forbids this analysis of the word.
  objection(word, { tag, lemma }) {
    const entries = word.forbidden.map((id) => this.#entries.get(id));
    return entries.find((e) => (!e.tags || e.tags.includes(tag)) && ["", lemma].includes(e.lemma))?.message;
  }

  async load() {
    if (this.#loading) return;
    this.#loading = true;
    this.#touched = new Set(this.outbox.waiting.map((act) => act.token));
    const { status, answer } = await post("items/", { tab, queue: page.queue });
    this.#loading = false;
    const loaded = status === 200 && answer;
    this.connection = loaded ? "" : status === 404 ? "removed" : isSignedOut(status) ? "signed-out" : "offline";
    if (loaded) this.#receive(answer);
    this.onChange();
    if (loaded && this.#touched.size && !this.outbox.waiting.length) this.#refill();
  }

  #refill() {
    if (this.items.length < REFILL_BELOW) this.load();
  }

  #receive({ items, sentences, tags, entries, sizes, lemmas }) {
    this.hasLemmas = lemmas;
    if (!this.#touched.size) this.sizes = sizes;
    for (const tag of tags) this.tags.set(tag.id, tag);
    for (const entry of entries) this.#entries.set(entry.id, entry);
    // What is on the screen never changes under the person's hands.
    const current = this.items.slice(0, 1);
    for (const sentence of sentences) {
      if (sentence.id === current[0]?.sentence) continue;
      const own = (word) => this.#touched.has(word.id) && this.word(sentence.id, word.id);
      sentence.words = sentence.words.map((word) => own(word) || word);
      this.#sentences.set(sentence.id, sentence);
    }
    this.#showWaitingDecisions();
    // The answer is out of date for touched tokens, so those that undo brought back stay as they are.
    const undone = this.items.filter((item) => this.#touched.has(item.token));
    const untouched = items.filter((item) => !this.#touched.has(item.token));
    const rest = [...undone, ...untouched].filter((item) => item.token !== current[0]?.token);
    const inCurrent = (item) => item.sentence === current[0]?.sentence;
    this.items = [...current, ...rest.filter(inCurrent), ...rest.filter((item) => !inCurrent(item))];
    const needed = new Set([...this.items, ...this.history].map((holder) => holder.sentence));
    for (const id of this.#sentences.keys()) if (!needed.has(id)) this.#sentences.delete(id);
  }

  // Those from before a reload are on no word yet. Further acts on such a word carry their tab's
  // id, so that a person does not conflict with their own decision.
  #showWaitingDecisions() {
    const undone = new Set(this.outbox.waiting.map((act) => act.values.undoes));
    for (const { kind, token, values, shown } of this.outbox.waiting) {
      const word = kind === "decide" && this.word(shown.sentence, token);
      if (!word) continue;
      word.tab = values.tab;
      if (undone.has(values.client_id)) continue;
      if (!this.tags.has(values.tag)) this.tags.set(values.tag, shown.tag);
      Object.assign(word, { tag: values.tag, lemma: values.lemma, checked: true });
    }
  }

  #answered(act, answer) {
    this.sizes = answer.sizes ?? this.sizes;
    for (const tag of answer.tags ?? []) this.tags.set(tag.id, tag);
    const word = this.word(act.shown.sentence, act.token);
    const settled = !this.outbox.waiting.some((other) => other.token === act.token);
    // After anything but a decision, the person has not seen what the server holds now.
    if (word && answer.word && settled && (act.kind === "decide" || act.refusal)) Object.assign(word, answer.word);
    this.onChange();
    if (!this.outbox.waiting.length || !this.items.length) this.#refill();
    else if (this.items.length < REFILL_BELOW / 2) this.load();
  }

  // Do `kind` to a word of the current sentence, and drop the word's item if it has one.
  act(kind, word, values, summary) {
    const { sentence } = this.items[0];
    const item = this.items.find((other) => other.token === word.id);
    const { tag, lemma, checked } = word;
    const step = { sentence, item, from: this.items[0], before: { tag, lemma, checked }, summary };
    this.items = this.items.filter((other) => other !== item);
    if (kind === "decide") Object.assign(word, { tag: values.tag, lemma: values.lemma, checked: true });
    const text = this.sentence(sentence).words.map((w) => w.form + (w.space ? " " : "")).join("");
    const shown = { sentence, text, form: word.form, tag: this.tags.get(values.tag), mine: kind === "decide" ? this.label(values) : "" };
    step.act = this.#send(kind, word.id, { queue: item?.queue ?? "neighbour", tab: word.tab, ...values }, shown);
    this.history = [...this.history.slice(1 - HISTORY), step];
  }

  #send(kind, token, values, shown) {
    this.#touched.add(token);
    return this.outbox.add(kind, token, values, shown);
  }

  // Take back the last act, and return the id of its word.
  undo() {
    const step = this.history.pop();
    if (!step) return null;
    const { kind, token, values, shown } = step.act;
    if (step.act.refusal) this.outbox.remove(step.act);
    else {
      this.#send(REVERSE[kind], token, { queue: values.queue, undoes: values.client_id }, shown);
      Object.assign(this.word(step.sentence, token), step.before);
    }
    const front = [...new Set([step.from, step.item].filter(Boolean))];
    this.items = [...front, ...this.items.filter((item) => !front.some((f) => f.token === item.token))];
    return token;
  }

  // Settle a refused act. Keeping it sends it again, now that the person has seen the other value.
  resolve(act, keep) {
    const step = this.history.find((other) => other.act === act);
    if (keep) {
      const again = this.#send(act.kind, act.token, { ...act.values, seen_version: act.refusal.word.version }, act.shown);
      const { tag, lemma, checked } = act.refusal.word;
      if (step) Object.assign(step, { act: again, before: { tag, lemma, checked } });
    } else this.history = this.history.filter((other) => other !== step);
    this.outbox.remove(act);
  }

  leave() {
    post("leave/", { tab, queue: page.queue }, { keepalive: true });
  }
}

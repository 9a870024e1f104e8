// The items that the review screen holds of its queue.

import { isSignedOut, page, post, tab } from "../desk/server.js";
import { Store } from "../desk/store.js";

const REFILL_BELOW = 10;
// These leave a word to be decided.
const ASIDES = ["note", "edit"];
// As in annotator/review/acts.py.
const RECOUNTED = ["neighbour", "flags"];

export class Work extends Store {
  items = [];
  #loading = false;
  #told = false;

  constructor() {
    super();
    this.addEventListener("answer", ({ detail: act }) => {
      this.#countDown(act);
      if (!this.outbox.waiting.length || !this.items.length) this.#refill();
      else if (this.items.length < REFILL_BELOW / 2) this.load();
    });
    this.addEventListener("restructured", ({ detail: word }) => {
      // The person stays where they were working, though the word may not be doubtful.
      const rest = this.items.filter((item) => this.words.has(item.token));
      const belongs = { review: this.isDoubtful(word), hand: !word.checked && !word.doubt }[page.queue];
      const queue = belongs ? page.queue : "edited";
      const here = rest.find((item) => item.token === word.id) ?? { queue, token: word.id };
      this.items = [here, ...rest.filter((item) => item !== here && item.queue !== "edited")];
      this.touched.add(word.id);
      // No tagger will see to the other parts.
      if (page.queue === "hand") this.load();
    });
  }

  // The server counts the queues with each load, and not after each of these decisions.
  #countDown({ kind, refusal, values: { queue } }) {
    if (kind !== "decide" || refusal || RECOUNTED.includes(queue) || !this.sizes[queue]) return;
    this.sizes[queue] -= 1;
    this.changed();
  }

  async load() {
    if (this.#loading) return;
    this.#loading = true;
    this.beginLoading();
    const { status, answer } = await post("items/", { tab, queue: page.queue });
    this.#loading = false;
    const loaded = status === 200 && answer;
    this.connection = loaded ? "" : status === 404 ? "removed" : isSignedOut(status) ? "signed-out" : "offline";
    this.#told = loaded && !answer.items.length;
    if (loaded) this.#receive(answer);
    this.changed();
    if (loaded && this.touched.size && !this.outbox.waiting.length) this.#refill();
  }

  // Whether the server has just said that nothing is left.
  get isDry() {
    return this.#told && !this.items.length && !this.#loading && !this.connection && !this.outbox.waiting.length;
  }

  #refill() {
    if (this.items.length < REFILL_BELOW) this.load();
  }

  #receive(answer) {
    if (!this.touched.size) this.sizes = answer.sizes;
    // What is on the screen never changes under the person's hands.
    const current = this.items.slice(0, 1);
    const sentence = this.words.get(current[0]?.token)?.sentence.id;
    const isSame = (word, fresh) => word.id === current[0].token || word.question === fresh.question;
    this.take(answer, (word, fresh) => word.sentence.id === sentence && isSame(word, fresh));
    // The answer is out of date for touched tokens, so those that undo brought back stay as they are.
    const undone = this.items.filter((item) => this.touched.has(item.token));
    const untouched = answer.items.filter((item) => !this.touched.has(item.token));
    const rest = [...undone, ...untouched].filter((item) => item.token !== current[0]?.token);
    const inCurrent = (item) => this.words.get(item.token).sentence.id === sentence;
    this.items = [...current, ...rest.filter(inCurrent), ...rest.filter((item) => !inCurrent(item))];
    this.forget(this.items.map((item) => this.words.get(item.token)));
  }

  // Do `kind` to a word of the current sentence, and drop the word's item if it has one.
  act(kind, word, values, summary) {
    const [from] = this.items;
    const item = this.items.find((other) => other.token === word.id);
    const queue = !item || item.queue === "edited" ? "neighbour" : item.queue;
    if (!ASIDES.includes(kind)) this.items = this.items.filter((other) => other !== item);
    return Object.assign(super.act(kind, word, { queue, ...values }, summary), { item, from });
  }

  undo() {
    const step = super.undo();
    // The sentence may have come again since, without the question that this word was asked with.
    const word = step?.word.question && this.words.get(step.word.id);
    if (word) Object.assign(word, { ...step.word, sentence: word.sentence });
    const front = [...new Set([step?.from, step?.item])].filter((item) => this.words.has(item?.token));
    this.items = [...front, ...this.items.filter((item) => !front.some((f) => f.token === item.token))];
    return step;
  }

  leave() {
    post("leave/", { tab, queue: page.queue }, { keepalive: true });
  }
}

// Acts that the server has not yet confirmed. They are kept in the browser, so that they survive
// a reload, a crash or a lost connection, and are sent in order until the server answers.

import { isSignedOut, newId, page, post, tab } from "./server.js";

const PREFIX = `tagsift:${page.person}:${page.project}:`;
const RETRY_MS = 1500;
// The server will never take these as they are; the person has to choose.
const REFUSED = [400, 404, 409];

// The acts on single words that an act comes down to.
export function partsOf(act) {
  if (act.kind !== "batch") return [act];
  const { rows, ...shared } = act.values;
  return JSON.parse(rows).map(({ token, ...values }, i) => ({
    kind: "decide",
    token,
    values: { ...shared, ...values },
    shown: { form: act.shown.forms[i], text: "", tags: act.shown.tags },
    order: act.order,
  }));
}

// The tokens that an act changes. The undo of a batch has the batch's.
export const tokensOf = (act) => [act.token, ...(act.shown.tokens ?? [])];

export class Outbox {
  acts = [];
  // Why sending is stuck: "offline", "signed-out", or "" if it is not.
  trouble = "";
  #sending = false;
  #clock = 0;

  constructor({ onAnswer, onChange }) {
    Object.assign(this, { onAnswer, onChange });
    // One key an act, so that two tabs never write over each other's.
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    this.acts = keys.map((key) => JSON.parse(localStorage.getItem(key))).filter(Boolean);
    this.acts.sort((a, b) => a.order - b.order);
    this.#clock = this.acts.at(-1)?.order ?? 0;
  }

  get waiting() {
    return this.acts.filter((act) => !act.refusal);
  }

  get refused() {
    return this.acts.filter((act) => act.refusal);
  }

  // `values` go to the server; `shown` is what a message about the act needs.
  add(kind, token, values, shown) {
    this.#clock = Math.max(this.#clock + 1, Date.now());
    const sent = { ...values, client_id: newId(), tab: values.tab ?? tab, person: page.person };
    const act = { kind, token, values: sent, shown, order: this.#clock };
    this.acts.push(act);
    this.#dropSuperseded();
    this.#keep(act);
    this.send();
    return act;
  }

  // A refusal is moot once the person has decided or undone on that word again.
  #dropSuperseded() {
    const overrules = (later, act) =>
      later.order > act.order && ["decide", "undo", "batch", "unbatch"].includes(later.kind) && tokensOf(later).includes(act.token);
    for (const act of this.refused) {
      if (this.acts.some((later) => overrules(later, act))) this.remove(act);
    }
  }

  // Each row of a batch that was left alone becomes a refused decision of its own.
  #keepConflicts(batch, conflicts) {
    for (const part of partsOf(batch).filter(({ token }) => conflicts[token])) {
      const act = { ...part, values: { ...part.values, client_id: newId() }, refusal: conflicts[part.token] };
      this.acts.push(act);
      this.#keep(act);
    }
    this.#dropSuperseded();
  }

  // Resolves once nothing is left to send.
  async settled() {
    while (this.waiting.length) await new Promise((resolve) => setTimeout(resolve, 20));
  }

  #keep(act) {
    try {
      localStorage.setItem(PREFIX + act.values.client_id, JSON.stringify(act));
    } catch {
      // With storage full the act is still sent, and shown as unsaved until then.
    }
    this.onChange();
  }

  remove(act) {
    this.acts = this.acts.filter((other) => other !== act);
    localStorage.removeItem(PREFIX + act.values.client_id);
    this.onChange();
  }

  async send() {
    if (this.#sending) return;
    this.#sending = true;
    while (this.waiting.length) await this.#deliver(this.waiting[0]);
    this.#sending = false;
  }

  async #deliver(act) {
    const { status, answer } = await post(`tokens/${act.token}/${act.kind}/`, act.values);
    this.trouble = "";
    if (status === 200 && answer) {
      if (answer.conflicts) this.#keepConflicts(act, answer.conflicts);
      this.remove(act);
      this.onAnswer(act, answer);
    } else if (REFUSED.includes(status)) {
      act.refusal = answer ?? { error: "The word, or your place in this project, no longer exists. Reload to try again." };
      // Without a reason it may be a proxy's, while the server is down. The next page sends it again.
      if (answer) this.#keep(act);
      this.onChange();
      this.#dropSuperseded();
      this.onAnswer(act, act.refusal);
    } else {
      this.trouble = isSignedOut(status) ? "signed-out" : "offline";
      this.onChange();
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

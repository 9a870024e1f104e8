// The tag search. htmx fetches the results; this moves through them.

import { $, select, tagNode } from "./draw.js";

export class TagSearch {
  #index = 0;
  // What to do with the best result when it arrives, if a key came before it.
  #pending = null;

  constructor({ onPropose }) {
    this.onPropose = onPropose;
    $("found").addEventListener("htmx:afterSwap", () => this.#arrived());
    $("search").addEventListener("htmx:sendError", () => {
      this.#pending = null;
      $("found").textContent = "Searching needs a connection. Esc goes back.";
    });
  }

  get #list() {
    const list = $("found").querySelector("ol");
    return list?.dataset.query === $("search").value ? list : null;
  }

  open() {
    this.#pending = null;
    $("found").replaceChildren();
    $("search").value = "";
    htmx.trigger($("search"), "opened");
  }

  close() {
    this.#pending = null;
  }

  #arrived() {
    for (const row of $("found").querySelectorAll("[data-tag]")) {
      row.replaceChildren(tagNode(JSON.parse(row.dataset.tag)));
    }
    if (!this.#list) return;
    this.moveTo(0);
    if (this.#pending) this.take(this.#pending);
  }

  moveTo(index) {
    if (!this.#list) return;
    const rows = this.#list.children.length;
    this.#index = (index + rows) % rows;
    select(this.#list, this.#index);
  }

  move(by) {
    this.moveTo(this.#index + by);
  }

  // Pass the marked tag to `use`; never one that an earlier query found.
  take(use) {
    this.#pending = this.#list ? null : use;
    const row = this.#list?.children[this.#index];
    if (row?.dataset.tag) use(JSON.parse(row.dataset.tag));
    else if (row) this.onPropose(use);
  }
}

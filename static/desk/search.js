// The tag search. htmx fetches the results; this moves through them.

import { $, select, tagNode } from "./draw.js";

export class TagSearch {
  #index = 0;

  constructor({ onTake, onPropose }) {
    Object.assign(this, { onTake, onPropose });
    $("found").addEventListener("htmx:afterSwap", () => this.#arrived());
    $("search").addEventListener("htmx:sendError", () => {
      this.#pending = false;
      $("found").textContent = "Searching needs a connection. Esc goes back.";
    });
  }

  // Whether Enter came before the results. The query is frozen until they are here.
  get #pending() {
    return $("search").readOnly;
  }

  set #pending(value) {
    $("search").readOnly = value;
  }

  get #list() {
    const list = $("found").querySelector("ol");
    return list?.dataset.query === $("search").value ? list : null;
  }

  open() {
    this.#pending = false;
    $("found").replaceChildren();
    $("search").value = "";
    htmx.trigger($("search"), "opened");
  }

  close() {
    this.#pending = false;
  }

  #arrived() {
    const rows = [...$("found").querySelectorAll("[data-tag]")];
    const tags = rows.map((row) => JSON.parse(row.dataset.tag));
    rows.forEach((row, i) => row.replaceChildren(tagNode(tags[i], tags[i ? 0 : 1])));
    if (!this.#list) return;
    this.#index = -1;
    if ($("search").value.trim()) this.moveTo(0);
    if (this.#pending) this.take();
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

  // Take the marked tag; never one that an earlier query found.
  take() {
    this.#pending = !this.#list;
    const row = this.#list?.children[this.#index];
    if (row?.dataset.tag) this.onTake(JSON.parse(row.dataset.tag));
    else if (row) this.onPropose();
  }
}

/**
 * One page of a table, kept current. The page is the snapshot, so a table of any size opens at
 * once. Events give the new values; which rows belong here, and in what order, is asked of the
 * database, whose collations decide it.
 */

import { pause } from "./timing.js";
import { same } from "./values.js";

const PAGE_ROWS = 50;
const READ_GAP_MILLIS = 250;
const SETTLE_MILLIS = 1500;

export class LivePage {
  #table;
  #query;
  #listener;
  #page;
  /** Rows as the feed last gave them, null if deleted: a read may be older than an event. */
  #latest = new Map();
  #stale = false;
  #reading = false;
  #settling;
  #drawDue = false;
  #closed = false;

  /** The listener has `onPage({rows, nextCursor}, isDeleted)` and `onFailure(error)`. */
  constructor(table, query, listener) {
    this.#table = table;
    this.#query = query;
    this.#listener = listener;
  }

  apply({ old_value: before, new_value: after }) {
    const table = this.#table;
    const keyed = (row) => row && table.whereOf(row);
    if (keyed(before)) this.#latest.set(table.idOf(before), null);
    if (keyed(after)) this.#latest.set(table.idOf(after), after);
    if (!this.#drawDue) requestAnimationFrame(() => this.#show(!this.#reading));
    this.#drawDue = true;
    if (!keyed(before) || !keyed(after) || this.#moves(before, after)) {
      this.#refresh();
      // The binary log can run ahead of what a read sees.
      clearTimeout(this.#settling);
      this.#settling = setTimeout(() => this.#refresh(), SETTLE_MILLIS);
    }
  }

  /** Reads the page anew, when the events so far may not be the whole story. */
  reload() {
    this.#page &&= this.#current();
    this.#latest.clear();
    this.#refresh();
  }

  close() {
    this.#closed = true;
  }

  #moves(before, after) {
    const terms = [...this.#query.where, ...this.#query.order_by];
    return (
      this.#table.idOf(before) !== this.#table.idOf(after) ||
      terms.some(({ column }) => !same(before[column], after[column]))
    );
  }

  async #refresh() {
    this.#stale = true;
    if (this.#reading) return;
    this.#reading = true;
    while (this.#stale && !this.#closed) {
      this.#stale = false;
      const started = performance.now();
      try {
        this.#page = await this.#table.read("query", { ...this.#query, limit: PAGE_ROWS });
        this.#show(true);
      } catch (failure) {
        if (!this.#closed) this.#listener.onFailure(failure);
      }
      // An open console must not keep the database busy with a slow query.
      await pause(Math.max(READ_GAP_MILLIS, 2 * (performance.now() - started)));
    }
    this.#reading = false;
  }

  #current() {
    const rows = this.#page.rows.map((row) => {
      const id = this.#table.idOf(row);
      return this.#latest.has(id) ? this.#latest.get(id) : row;
    });
    return { ...this.#page, rows: rows.filter(Boolean) };
  }

  /** Other rows' events can be forgotten unless a read is under way that may bring them in. */
  #show(forgetOthers) {
    this.#drawDue = false;
    if (!this.#page || this.#closed) return;
    this.#listener.onPage(this.#current(), (id) => this.#latest.get(id) === null);
    if (forgetOthers) {
      const shown = new Set(this.#page.rows.map((row) => this.#table.idOf(row)));
      this.#latest = new Map([...this.#latest].filter(([id]) => shown.has(id)));
    }
  }
}

/** Draws a page of rows, and highlights how it differs from the page drawn before. */

import { byId, element } from "./dom.js";
import { isNumeric, preview, same } from "./values.js";

const HIGHLIGHT_MILLIS = 3000;
const MOVES = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: 1e3, Home: -1e3 };

const alignment = (column) => (isNumeric(column) ? "number" : "");

export class Grid {
  #table;
  #onOpen;
  #body = element("tbody");
  /** By id, in order: `{row, line}`. A line stays while its row does, and so keeps the focus. */
  #shown;
  #wasLast;

  constructor(table, order, { onSort, onOpen }) {
    this.#table = table;
    this.#onOpen = onOpen;
    const headings = table.columns.map((column) => heading(column, order, onSort));
    const head = element("thead", {}, element("tr", {}, ...headings));
    const focused = document.activeElement.closest("#grid th")?.cellIndex;
    byId("grid").replaceChildren(head, this.#body);
    headings[focused]?.firstChild.focus();
    this.#body.onkeydown = (event) => this.#onKey(event);
  }

  show({ rows, nextCursor }, isDeleted) {
    const before = this.#shown;
    const after = this.#withLines(rows);
    if (before) {
      // Past the last row that both have, rows merely slide to or from the next page.
      const common = [...after.keys()].findLast((id) => before.has(id));
      eachMissing(before, after, common, ({ line }, id, inTail) => {
        if (inTail && nextCursor && !isDeleted(id)) line.remove();
        else highlight(line, "deleted", () => line.remove());
      });
      eachMissing(after, before, common, ({ line }, _, inTail) => {
        if (!inTail || this.#wasLast) highlight(line, "inserted");
      });
    }
    this.#shown = after;
    this.#wasLast = !nextCursor;
    this.#arrange([...after.values()].map(({ line }) => line));
  }

  #withLines(rows) {
    const entries = new Map();
    for (const row of rows) {
      let id = this.#table.idOf(row);
      // A table without a key may hold the same row twice.
      while (entries.has(id)) id += "+";
      const known = this.#shown?.get(id);
      const line = known?.line ?? this.#newLine(id);
      this.#table.columns.forEach((column, at) => {
        const value = row[column.name];
        if (known && same(known.row[column.name], value)) return;
        line.cells[at].textContent = preview(value, column);
        line.cells[at].classList.toggle("null", value === null);
        if (known) highlight(line.cells[at], "updated");
      });
      entries.set(id, { row, line });
    }
    return entries;
  }

  #newLine(id) {
    const cells = this.#table.columns.map((each) => element("td", { className: alignment(each) }));
    const onclick = () => {
      if (this.#shown.has(id) && getSelection().isCollapsed) this.#onOpen(this.#shown.get(id).row);
    };
    return element("tr", { tabIndex: -1, onclick }, ...cells);
  }

  #arrange(lines) {
    let place = this.#body.firstChild;
    for (const line of lines) {
      while (place?.classList.contains("deleted")) place = place.nextSibling;
      if (line === place) place = place.nextSibling;
      else this.#body.insertBefore(line, place);
    }
    if (lines.length && !lines.some((line) => line.tabIndex === 0)) lines[0].tabIndex = 0;
  }

  #onKey(event) {
    const lines = [...this.#body.rows];
    if (event.key === "Enter") {
      getSelection().removeAllRanges();
      event.target.click();
    } else if (event.key in MOVES) {
      const at = lines.indexOf(event.target) + MOVES[event.key];
      const next = lines[Math.max(0, Math.min(lines.length - 1, at))];
      for (const line of lines) line.tabIndex = line === next ? 0 : -1;
      next.focus();
    } else {
      return;
    }
    event.preventDefault();
  }
}

function heading(column, order, onSort) {
  const direction = order?.desc ? "descending" : "ascending";
  const button = element("button", { onclick: () => onSort(column.name) }, column.name);
  button.disabled = column.type === "json";
  button.classList.toggle("key", column.primary_key);
  const ariaSort = order?.column === column.name ? direction : null;
  return element("th", { scope: "col", className: alignment(column), ariaSort }, button);
}

function eachMissing(entries, others, lastCommonId, action) {
  let inTail = lastCommonId === undefined;
  for (const [id, entry] of entries) {
    if (!others.has(id)) action(entry, id, inTail);
    inTail ||= id === lastCommonId;
  }
}

const timers = new WeakMap();

function highlight(node, kind, end = () => node.classList.remove(kind)) {
  node.classList.add(kind);
  clearTimeout(timers.get(node));
  timers.set(node, setTimeout(end, HIGHLIGHT_MILLIS));
}

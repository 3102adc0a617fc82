/** The latest changes to the open table, on whichever page their rows are. */

import { badge, byId, element } from "./dom.js";
import { preview, same } from "./values.js";

const KEPT = 50;
const SHOWN_COLUMNS = 12;
const TONES = { insert: "good", update: "warn", delete: "bad" };

const list = byId("changes");
let waiting = [];

export function clearChanges() {
  waiting = [];
  list.replaceChildren();
}

export function listChange(table, event) {
  if (waiting.length === 0) requestAnimationFrame(draw);
  waiting = [{ table, event }, ...waiting.slice(0, KEPT - 1)];
}

function draw() {
  list.prepend(...waiting.map(item));
  waiting = [];
  while (list.children.length > KEPT) list.lastChild.remove();
}

function item({ table, event }) {
  const time = new Date(Number(event.ts_ms.rawJSON)).toLocaleTimeString([], { hourCycle: "h23" });
  const key = Object.entries(event.key ?? {}).map(([name, value]) => `${name} ${preview(value)}`);
  return element(
    "li",
    {},
    element("time", { className: "muted" }, time),
    badge(event.event_type, TONES[event.event_type]),
    element("strong", {}, key.join(", ")),
    ...(event.reason
      ? [`Read again: ${event.reason.replaceAll("_", " ")}`]
      : details(table, event)),
  );
}

function details(table, { key, old_value: before, new_value: after }) {
  const told = ({ name }) =>
    before && after
      ? !same(before[name], after[name])
      : !Object.hasOwn(key ?? {}, name) && (before ?? after)[name] !== null;
  const side = (tag, row, column) =>
    row ? [element(tag, {}, preview(row[column.name] ?? null, column))] : [];
  return table.columns
    .filter(told)
    .slice(0, SHOWN_COLUMNS)
    .map((column) =>
      element(
        "span",
        {},
        element("span", { className: "muted" }, column.name),
        ...side("del", before, column),
        ...side("ins", after, column),
      ),
    );
}

/** The forms above the rows: conditions, and the look-up by key. */

import { byId, element, reporting } from "./dom.js";
import { openEditor } from "./editor.js";
import { fromText, preview } from "./values.js";

const filter = byId("filter");
const lookup = byId("lookup");
const problem = byId("rows-problem");

/** Calls `onFilter` with all the conditions whenever they change. */
export function showToolbar(table, onFilter, onWrite) {
  setUpFilter(table, onFilter);
  setUpLookup(table, onWrite);
  byId("insert").onclick = () => openEditor(table, undefined, onWrite);
}

function setUpFilter(table, onFilter) {
  const { column, op, operand } = filter.elements;
  const chips = new Map();
  const changed = () => {
    byId("conditions").replaceChildren(...chips.keys());
    onFilter([...chips.values()]);
  };
  filter.reset();
  byId("conditions").replaceChildren();
  column.replaceChildren(...table.columns.map(({ name }) => new Option(name, name)));
  op.onchange = () => {
    operand.disabled = op.value.endsWith("null");
  };
  op.onchange();
  filter.onsubmit = reporting(problem, () => {
    const condition = { column: column.value, op: op.value };
    if (!operand.disabled) condition.value = fromText(operand.value, table.column(column.value));
    const shown = operand.disabled ? "" : preview(condition.value);
    const label = `${column.value} ${op.selectedOptions[0].text} ${shown}`;
    const chip = element("button", { ariaLabel: `Remove the filter ${label}` }, label);
    chip.onclick = () => {
      chips.delete(chip);
      changed();
      column.focus();
    };
    chips.set(chip, condition);
    operand.value = "";
    changed();
  });
}

function setUpLookup(table, onWrite) {
  const { key } = lookup.elements;
  const parts = byId("key-parts");
  lookup.hidden = table.keys.length === 0;
  key.hidden = table.keys.length < 2;
  key.replaceChildren(...table.keys.map((names) => new Option(names.join(", "))));
  const names = () => table.keys[key.selectedIndex] ?? [];
  const input = (name) => element("input", { placeholder: name, ariaLabel: name });
  key.onchange = () => parts.replaceChildren(...names().map(input));
  key.onchange();
  lookup.onsubmit = reporting(problem, async () => {
    const where = names().map((column, at) => ({
      column,
      value: fromText(parts.children[at].value, table.column(column)),
    }));
    const { rows } = await table.read("select", { where });
    if (rows.length === 0) throw new Error("No row has this key");
    for (const part of parts.children) part.value = "";
    openEditor(table, rows[0], onWrite);
  });
}

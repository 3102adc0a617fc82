/** The dialog that shows, changes, adds or deletes one row, beside the request that would do so. */

import { byId, reporting } from "./dom.js";
import { Field } from "./field.js";
import { snippet } from "./snippets.js";
import { preview } from "./values.js";

const dialog = byId("editor");
const form = byId("row-form");
const problem = byId("editor-problem");

/** Without a row, it adds one. */
export function openEditor(table, row, onWrite) {
  const where = row && table.whereOf(row);
  const keyless = Boolean(row) && !where;
  const fields = table.columns.map((column) => new Field(column, row?.[column.name], keyless));
  let deleting = false;

  // Only changed columns are sent, so an edit undoes nobody else's.
  const request = () => {
    const changed = fields.filter((field) => field.isChanged());
    const values = Object.fromEntries(changed.map((field) => [field.name, field.value()]));
    if (!row) return ["insert", { values }];
    if (keyless) return ["query", {}];
    if (deleting) return ["delete", { where }];
    return changed.length ? ["update", { set: values, where }] : ["select", { where }];
  };
  const describe = reporting(problem, () => {
    byId("delete").textContent = deleting ? "Really delete" : "Delete";
    byId("copy").textContent = "Copy";
    byId("snippet").textContent = snippet(form.elements.language.value, table, ...request());
  });
  const write = reporting(problem, async () => {
    const [operation, body] = request();
    if (operation !== "select") {
      const reply = await whileBusy(table.write(operation, body));
      onWrite();
      if (reply.affected_rows.rawJSON === "0") throw new Error("This row is no longer there");
    }
    dialog.close();
  });

  form.oninput = () => {
    describe();
  };
  form.onsubmit = (event) => {
    deleting = false;
    describe();
    write(event);
  };
  byId("delete").onclick = ({ detail: clicks }) => {
    // A double click is not a second thought.
    const act = deleting && clicks < 2 ? write : describe;
    deleting = true;
    act();
  };
  byId("delete").hidden = !where;
  byId("save").hidden = keyless;
  byId("save").disabled = keyless;
  byId("editor-title").textContent = title(table, row, where);
  byId("fields").replaceChildren(...fields.map((field) => field.node()));
  describe();
  dialog.showModal();
}

function title(table, row, where) {
  if (!row) return `New row in ${table.name}`;
  if (!where) return `${table.name}: a row without a key cannot be changed`;
  const parts = [where].flat().map(({ column, value }) => `${column} ${preview(value)}`);
  return `${table.name} · ${parts.join(", ")}`;
}

/** A second press of Enter must not insert a second row. */
async function whileBusy(request) {
  const focused = document.activeElement;
  form.inert = true;
  try {
    return await request;
  } finally {
    form.inert = false;
    focused.focus();
  }
}

byId("cancel").onclick = () => dialog.close();

byId("copy").onclick = async () => {
  getSelection().selectAllChildren(byId("snippet"));
  // Plain HTTP beyond loopback has no clipboard.
  await navigator.clipboard?.writeText(byId("snippet").textContent);
  byId("copy").textContent = navigator.clipboard ? "Copied" : "Selected";
};

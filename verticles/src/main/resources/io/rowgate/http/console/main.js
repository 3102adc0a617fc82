/** Loads the schema, and shows the table and the view that the address names. */

import { get } from "./api.js";
import { byId } from "./dom.js";
import { askForKey } from "./key-dialog.js";
import { RowsView } from "./rows-view.js";
import { showSchema } from "./schema-view.js";
import { linkTo, listTables, markOpen } from "./sidebar.js";
import { watchStatus } from "./status.js";
import { Table } from "./table.js";
import { repeat } from "./timing.js";
import { same } from "./values.js";

const SCHEMA_POLL_MILLIS = 5000;

let tables;
let open;
let rowsView;
let askedForKey = false;

async function loadSchema() {
  try {
    const { datasources } = await get("schema");
    const found = datasources.flatMap((each) => each.tables.map((t) => new Table(each.name, t)));
    if (!same(found, tables)) listTables(found);
    tables = found;
    route();
  } catch (failure) {
    byId("notice").textContent = failure.message;
    if (failure.status === 401 && !askedForKey) {
      askedForKey = true;
      askForKey(failure);
    }
  }
}

function route() {
  if (!tables) return;
  const wanted = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const table = wanted.table
    ? tables.find(
        ({ datasource, name }) => datasource === wanted.datasource && name === wanted.table,
      )
    : tables[0];
  const absence = wanted.table
    ? `There is no table ${wanted.table}`
    : "There are no tables to show";
  byId("notice").textContent = table ? "" : absence;
  byId("table").hidden = !table;
  markOpen(table);
  if (!same(table, open)) {
    open = table;
    rowsView?.close();
    if (table) show(table);
  }
  for (const view of table ? ["rows", "schema"] : []) {
    const shown = (view === "schema") === (wanted.view === "schema");
    byId(`${view}-view`).hidden = !shown;
    byId(`${view}-tab`).href = linkTo(table, view);
    byId(`${view}-tab`).ariaCurrent = shown ? "page" : null;
  }
}

function show(table) {
  // A new table may come to be the first one.
  if (!location.hash) history.replaceState(null, "", linkTo(table));
  document.title = `${table.name} · Rowgate`;
  byId("title").textContent = table.name;
  showSchema(table);
  rowsView = new RowsView(table, loadSchema);
}

if (JSON.rawJSON) {
  addEventListener("hashchange", route);
  repeat(SCHEMA_POLL_MILLIS, loadSchema);
  watchStatus();
} else {
  byId("notice").textContent = "This browser is too old to keep numbers exact (JSON.rawJSON)";
}

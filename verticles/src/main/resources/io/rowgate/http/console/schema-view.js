/** The columns and keys of the open table. */

import { badge, byId, element } from "./dom.js";

export function showSchema(table) {
  const headings = ["Column", "Type", "Null", "Key"].map((text) => element("th", {}, text));
  byId("columns").replaceChildren(
    element("thead", {}, element("tr", {}, ...headings)),
    element("tbody", {}, ...table.columns.map(line)),
  );
  const keys = table.keys.map((names) => `(${names.join(", ")})`);
  byId("keys").textContent = keys.length
    ? `A row is found by ${keys.join(" or ")}.`
    : "This table has no usable key: no row of it can be looked up or changed.";
}

function line({ name, type, nullable, primary_key: primary, unique }) {
  const key = primary || unique ? badge(primary ? "primary" : "unique", "accent") : "";
  const cells = [name, type, nullable ? "allowed" : "", key];
  return element("tr", {}, ...cells.map((content) => element("td", {}, content)));
}

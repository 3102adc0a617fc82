/** The list of tables, its search box, and the button that opens it on a narrow screen. */

import { byId, element } from "./dom.js";

const search = byId("find-table");
const menu = byId("menu");
const links = () => [...byId("tables").querySelectorAll("a")];

export function linkTo(table, view = "rows") {
  return `#${new URLSearchParams({ datasource: table.datasource, table: table.name, view })}`;
}

export function listTables(tables) {
  const link = (table) => element("a", { href: linkTo(table), title: table.name }, table.name);
  const groups = [...Map.groupBy(tables, (table) => table.datasource)];
  byId("tables").replaceChildren(
    ...groups.flatMap(([datasource, own]) => [element("h2", {}, datasource), ...own.map(link)]),
  );
  narrow();
}

export function markOpen(table) {
  for (const link of links()) {
    link.ariaCurrent = table && link.getAttribute("href") === linkTo(table) ? "page" : null;
  }
}

function narrow() {
  const wanted = search.value.trim().toLowerCase();
  for (const link of links()) link.hidden = !link.textContent.toLowerCase().includes(wanted);
}

search.oninput = narrow;

search.onkeydown = ({ key }) => {
  const first = links().find((link) => !link.hidden);
  if (key === "Enter") first?.click();
  if (key === "ArrowDown") first?.focus();
};

byId("tables").onclick = ({ target }) => {
  if (!target.matches("a")) return;
  menu.ariaExpanded = "false";
  // After the link has been followed, which would take the focus back.
  setTimeout(() => byId("title").focus());
};

menu.onclick = () => {
  menu.ariaExpanded = String(menu.ariaExpanded !== "true");
};

document.onkeydown = (event) => {
  if (event.key === "/" && !event.target.closest("input, textarea, select, dialog")) {
    event.preventDefault();
    menu.ariaExpanded = "true";
    search.select();
  }
};

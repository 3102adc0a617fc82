/** A request as a curl command or a Python program. The key is named, never shown. */

import { hasKey } from "./api.js";
import { isNumber } from "./values.js";

const KEY_VARIABLE = "ROWGATE_KEY";

export function snippet(language, table, operation, fields) {
  return (language === "curl" ? curl : python)(table, operation, fields);
}

function curl(table, operation, fields) {
  const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  // A cluster redirects to the key's owner.
  const options = hasKey()
    ? `--location-trusted -H "Authorization: Bearer $${KEY_VARIABLE}"`
    : "-L";
  const url = new URL(`api/v1/${operation}`, location).href;
  return `curl ${options} ${quoted(url)} \\\n  -d ${quoted(JSON.stringify(table.body(fields)))}`;
}

function python(table, operation, fields) {
  const given = [table.name, ...Object.values(fields)].map(literal).join(", ");
  const call = `db.${operation}(${given}, datasource=${literal(table.datasource)})`;
  const key = hasKey() ? `, api_key=os.environ["${KEY_VARIABLE}"]` : "";
  return [
    ...(hasKey() ? ["import os"] : []),
    ...(call.includes("Decimal(") ? ["from decimal import Decimal"] : []),
    "from rowgate import ClusterClient",
    "",
    `with ClusterClient([${literal(location.origin)}]${key}) as db:`,
    `    print(${call})`,
  ].join("\n");
}

function literal(value) {
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value === "string") return JSON.stringify(value);
  if (isNumber(value)) {
    return /^-?\d+$/.test(value.rawJSON) ? value.rawJSON : `Decimal("${value.rawJSON}")`;
  }
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  const members = Object.entries(value).map(([name, each]) => `${literal(name)}: ${literal(each)}`);
  return `{${members.join(", ")}}`;
}

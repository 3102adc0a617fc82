/** Values between JSON, the screen and a form. A number stays its digits, never a double. */

const PREVIEW_LENGTH = 200;
const NUMBER = /^([+-]?)(?=\.?\d)0*(\d*)(?:\.(\d*))?(e[+-]?\d+)?$/i;

export const isNumber = (value) => JSON.isRawJSON(value);

export function parseExactly(json) {
  return JSON.parse(json, (_, value, { source }) =>
    typeof value === "number" ? JSON.rawJSON(source) : value,
  );
}

export const same = (left, right) => JSON.stringify(left) === JSON.stringify(right);

export const isNumeric = (column) => ["integer", "real", "decimal"].includes(column.type);

/** The whole of a value that is not null, as it is typed. */
export function toText(value, column) {
  return typeof value === "string" && column?.type !== "json" ? value : JSON.stringify(value);
}

/** A value on one short line. */
export function preview(value, column) {
  const text = value === null ? "NULL" : toText(value, column);
  const start = text.length > PREVIEW_LENGTH ? `${text.slice(0, PREVIEW_LENGTH)}…` : text;
  return start.replace(/\r\n?|\n/g, "↵");
}

/**
 * The value that typed text means. What is not of the column's type goes as text, for the gateway
 * to refuse in its own words. A column of any type keeps text where it holds text.
 */
export function fromText(text, column, present) {
  if (column.type === "json") {
    try {
      return parseExactly(text);
    } catch (failure) {
      throw new Error(`${column.name} is not JSON: ${failure.message}`);
    }
  }
  const takesNumber = isNumeric(column) || (column.type === "any" && typeof present !== "string");
  const parts = takesNumber && NUMBER.exec(text.trim());
  if (!parts) return text;
  const [, sign, whole, fraction, exponent = ""] = parts;
  const digits = `${whole || 0}${fraction ? `.${fraction}` : ""}${exponent}`;
  const number = sign === "-" ? `-${digits}` : digits;
  // "007" may be a code.
  return column.type === "any" && number !== text ? text : JSON.rawJSON(number);
}

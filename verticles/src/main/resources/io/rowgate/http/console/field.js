/** One column's controls in the row editor. */

import { element } from "./dom.js";
import { fromText, toText } from "./values.js";

const LONG_TEXT = 60;

export class Field {
  #column;
  #present;
  #input;
  #isNull;
  #initialText;

  /** `present` is undefined in a new row, where a field left empty takes the column's default. */
  constructor(column, present, readOnly) {
    this.#column = column;
    this.#present = present;
    const text = present === null || present === undefined ? "" : toText(present, column);
    const long = column.type === "json" || text.length > LONG_TEXT || /[\r\n]/.test(text);
    this.#input = element(long ? "textarea" : "input", {
      value: text,
      readOnly,
      spellcheck: false,
    });
    this.#initialText = this.#input.value;
    this.#isNull = element("input", {
      type: "checkbox",
      checked: present === null,
      disabled: readOnly,
      ariaLabel: `${column.name} is NULL`,
    });
    this.#input.oninput = () => {
      this.#isNull.checked = false;
    };
    if (present === undefined) this.#input.placeholder = "default";
  }

  get name() {
    return this.#column.name;
  }

  node() {
    const { name, type, nullable } = this.#column;
    const caption = element("span", {}, name, element("small", { className: "muted" }, type));
    return element(
      "div",
      { className: "field" },
      element("label", {}, caption, this.#input),
      nullable ? element("label", { className: "muted" }, this.#isNull, "NULL") : "",
    );
  }

  isChanged() {
    if (this.#isNull.checked !== (this.#present === null)) return true;
    return !this.#isNull.checked && this.#input.value !== this.#initialText;
  }

  value() {
    if (this.#isNull.checked) return null;
    // A text area gives every line break as a line feed.
    const crlf = typeof this.#present === "string" && this.#present.includes("\r\n");
    const text = crlf ? this.#input.value.replaceAll("\n", "\r\n") : this.#input.value;
    return fromText(text, this.#column, this.#present);
  }
}

/** One table of the schema, and the requests that name it. */

import { post } from "./api.js";

export class Table {
  constructor(datasource, { name, columns, keys }) {
    this.datasource = datasource;
    this.name = name;
    this.columns = columns;
    this.keys = keys;
  }

  column(name) {
    return this.columns.find((column) => column.name === name);
  }

  /** The `where` that names this row; undefined if no key of it has a value. */
  whereOf(row) {
    const key = this.keys.find((names) => names.every((name) => row[name] !== null));
    const parts = key?.map((column) => ({ column, value: row[column] }));
    return parts?.length === 1 ? parts[0] : parts;
  }

  /** Tells a row from the others: by its key, or else by all that it holds. */
  idOf(row) {
    return JSON.stringify(this.whereOf(row) ?? this.columns.map(({ name }) => row[name]));
  }

  body(fields) {
    return { datasource: this.datasource, table: this.name, ...fields };
  }

  write(operation, fields) {
    return post(operation, this.body(fields));
  }

  /** Gives the rows as objects, like those of an event. */
  async read(operation, fields) {
    const { columns, rows, next_cursor } = await post(operation, this.body(fields));
    const named = (cells) => Object.fromEntries(columns.map((name, at) => [name, cells[at]]));
    return { rows: rows.map(named), nextCursor: next_cursor };
  }
}

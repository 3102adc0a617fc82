import Database from "better-sqlite3";

export function open({ path }) {
  const database = new Database(path, { fileMustExist: true });
  database.pragma("journal_mode = WAL");
  database.pragma("synchronous = FULL");
  return {
    prepare(sql) {
      const statement = database.prepare(sql);
      return {
        one: (values) => statement.get(values),
        all: (values) => statement.all(values),
        run: (values) => ({ affected_rows: statement.run(values).changes }),
      };
    },
  };
}

// A service written for one table. Arguments: the port, and JSON with the database and the table.
import Fastify from "fastify";

const { database, table, columns, key, insert } = JSON.parse(process.argv[3]);
const { prepare } = await (await import(`./${database.type}.js`)).open(database[database.type]);

const object = (properties) => ({ type: "object", properties, required: Object.keys(properties) });
const typed = (names) => object(Object.fromEntries(names.map((name) => [name, { type: columns[name] }])));
const integer = { type: "integer" };
const row = typed(Object.keys(columns));
const params = typed(key);
const affected = { 200: object({ affected_rows: integer }) };

const path = `/${table}/${key.map((name) => `:${name}`).join("/")}`;
const where = key.map((name) => `${name} = ?`).join(" AND ");
const keyOf = (request) => key.map((name) => request.params[name]);

const select = prepare(`SELECT * FROM ${table} WHERE ${where}`);
const page = prepare(`SELECT * FROM ${table} WHERE id >= ? ORDER BY id LIMIT 100`);
const update = prepare(`UPDATE ${table} SET score = ? WHERE ${where}`);
const increment = prepare(`UPDATE ${table} SET score = score + ? WHERE ${where}`);
const remove = prepare(`DELETE FROM ${table} WHERE ${where}`);
const add = prepare(`INSERT INTO ${table} (${insert}) VALUES (${insert.map(() => "?")})`);

const app = Fastify();

app.get(path, { schema: { params, response: { 200: row } } }, (request) => select.one(keyOf(request)));

app.get(
  `/${table}`,
  { schema: { querystring: object({ from: integer }), response: { 200: { type: "array", items: row } } } },
  (request) => page.all([request.query.from]),
);

const score = { schema: { params, body: typed(["score"]), response: affected } };
app.patch(path, score, (request) => update.run([request.body.score, ...keyOf(request)]));
app.post(`${path}/increment`, score, (request) => increment.run([request.body.score, ...keyOf(request)]));

app.delete(path, { schema: { params, response: affected } }, (request) => remove.run(keyOf(request)));

app.post(`/${table}`, { schema: { body: typed(insert), response: affected } }, (request) =>
  add.run(insert.map((name) => request.body[name])),
);

await app.listen({ host: "127.0.0.1", port: Number(process.argv[2]), backlog: 4096 });

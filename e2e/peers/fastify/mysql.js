import mysql from "mysql2/promise";

export function open(address) {
  // `trace` would capture a stack for every query.
  const pool = mysql.createPool({ ...address, connectionLimit: 10, trace: false, allowPublicKeyRetrieval: true });
  return {
    prepare: (sql) => ({
      one: async (values) => (await pool.execute(sql, values))[0][0],
      all: async (values) => (await pool.execute(sql, values))[0],
      run: async (values) => ({ affected_rows: (await pool.execute(sql, values))[0].affectedRows }),
    }),
  };
}

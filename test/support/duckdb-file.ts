import { DuckDBInstance } from '@duckdb/node-api';

/** Runs a script in a database file, as another program would, and gives its last rows as lines. */
export async function inDuckDb(path, script) {
  const instance = await DuckDBInstance.create(path);
  const connection = await instance.connect();
  try {
    const rows = (await connection.runAndReadAll(`SET TimeZone = 'UTC'; ${script}`)).getRowsJson();
    return rows.map((row) => row.join('|')).join('\n');
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}

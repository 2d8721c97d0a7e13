// The baseline of landing: one COPY from CSV to Parquet, with the types given and no gate.
import { mkdirSync } from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';

const columns = `{order_id: 'BIGINT', customer_id: 'BIGINT', email: 'VARCHAR', country: 'VARCHAR', status: 'VARCHAR',
  total: 'DECIMAL(12,2)', ordered_at: 'TIMESTAMP'}`;
mkdirSync('out', { recursive: true });
const connection = await (await DuckDBInstance.create(':memory:')).connect();
const { rowsChanged } = await connection.run(
  `COPY (FROM read_csv('data/orders.csv', header = true, auto_detect = false, columns = ${columns})) TO 'out/plain.parquet'`,
);
console.log(`${rowsChanged} rows`);

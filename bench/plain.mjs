// The baseline: a bare script that opens DuckDB and runs the hand-written query on one file.
import { readFileSync } from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';

const TYPES = `{order_id: 'BIGINT', customer_id: 'BIGINT', email: 'VARCHAR', country: 'VARCHAR', status: 'VARCHAR',
  total: 'DECIMAL(12,2)', ordered_at: 'TIMESTAMP'}`;
const orders = {
  parquet: "read_parquet('data/orders.parquet')",
  csv: `read_csv('data/orders.csv', header = true, auto_detect = false, columns = ${TYPES})`,
}[process.argv[2]];

const connection = await (await DuckDBInstance.create(':memory:')).connect();
const query = readFileSync(new URL('plain-check.sql', import.meta.url), 'utf8');
const result = await connection.runAndReadAll(`WITH orders AS (FROM ${orders})\n${query}`);
console.log(`${result.getRows()[0][0]} rows`);

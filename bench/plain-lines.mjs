// The baseline of a connector: Node reads and parses each of its lines, and DuckDB writes the rows with the types given.
import { spawn } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';

let [records, rest] = [0, ''];
for await (const text of spawn('cat', ['messages.jsonl']).stdout.setEncoding('utf8')) {
  const lines = (rest + text).split('\n');
  rest = lines.pop();
  for (const line of lines) if (JSON.parse(line).type === 'RECORD') records++;
}

const row = `STRUCT(order_id BIGINT, customer_id BIGINT, email VARCHAR, country VARCHAR, status VARCHAR,
  total DECIMAL(12,2), ordered_at TIMESTAMP)`;
mkdirSync('out', { recursive: true });
const connection = await (await DuckDBInstance.create(':memory:')).connect();
const { rowsChanged } = await connection.run(
  `COPY (SELECT record.* FROM read_ndjson('messages.jsonl', columns = {type: 'VARCHAR', record: '${row}'})
    WHERE type = 'RECORD') TO 'out/plain.parquet'`,
);
console.log(`${records} records, ${rowsChanged} rows`);

// Lands the orders from a Singer tap that only prints a file, so that all the time is the reader's.
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { DuckDBInstance } from '@duckdb/node-api';
import { forgetLanded, orders } from './setup.mjs';

const TAP = `#!/bin/sh
case "$*" in
  *--discover*) echo '{"streams": [{"tap_stream_id": "orders", "stream": "orders"}]}' ;;
  *) exec cat messages.jsonl ;;
esac
`;

async function tapOf(rows) {
  const from = await orders(rows);
  const folder = join(from, 'singer');
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'tap'), TAP, { mode: 0o755 });
  const contract = readFileSync(join(from, 'ingest-gated.fluid.yaml'), 'utf8')
    .replace('engine: duckdb', 'engine: meltano')
    .replace(
      /( +)source:\n.*?header: true/s,
      '$1source: { kind: shop, mode: full_refresh }\n$1meltano: { tap: ./tap }',
    );
  writeFileSync(join(folder, 'tap.fluid.yaml'), contract);
  if (existsSync(join(folder, 'messages.jsonl'))) return folder;

  const quoted = (...path) => `'${join(...path).replaceAll("'", "''")}'`;
  const instance = await DuckDBInstance.create(':memory:');
  const connection = await instance.connect();
  await connection.run(
    `COPY (SELECT 'RECORD' AS type, 'orders' AS stream, o AS record, '2026-01-01T00:00:00.000000+00:00' AS time_extracted
      FROM ${quoted(from, 'data/orders.parquet')} AS o) TO ${quoted(folder, 'partial')} (FORMAT json)`,
  );
  connection.closeSync();
  instance.closeSync();
  renameSync(join(folder, 'partial'), join(folder, 'messages.jsonl'));
  return folder;
}

export async function timeConnector({ runs, program, measure, report }) {
  const [some, many] = [await tapOf(1e6), await tapOf(5e6)];
  const afresh = (cwd, command, prints) => ({ cwd, command, prints, before: () => forgetLanded(cwd) });
  const apply = (cwd, rows) => afresh(cwd, [...program, 'apply', 'tap.fluid.yaml'], `${rows} read, ${rows} landed`);
  const bare = [process.execPath, fileURLToPath(new URL('plain-lines.mjs', import.meta.url))];
  const found = measure(
    { plain: afresh(some, bare, '1000000 records, 1000000 rows'), ours: apply(some, 1e6), many: apply(many, 5e6) },
    runs,
  );
  report('Land 1M Singer records through the gates', found.ours, 'parse and `COPY`', found.plain, 1.5);
  report('5M records, memory', found.many, '1M', found.ours, 1.25, undefined, 'megabytes');
  for (const folder of [some, many]) forgetLanded(folder);
}

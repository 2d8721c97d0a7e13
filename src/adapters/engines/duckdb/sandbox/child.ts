// The sandbox's process. DuckDB works on other threads, so this one is free to watch the memory and the parent.
import { type DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import { answer } from './answer.js';
import { failureOf } from './failure.js';
import type { Reply, Request, TableShape } from './messages.js';
import { appendRows, createTables, finishTables } from './tables.js';

const WATCH_MILLISECONDS = 5;

/** What Node, DuckDB's code and the rows in transit take beside the memory that DuckDB counts. */
const OVERHEAD_BYTES = 250e6;

/** DuckDB's results are freed with their handles, which are too small to start a collection. */
const GARBAGE_BYTES = 16e6;

const memoryBytes = Number(process.argv[2]);

/** `process.exit` would wait for DuckDB's thread. */
const die = (): boolean => process.kill(process.pid, 'SIGKILL');

async function connect(): Promise<DuckDBConnection> {
  const instance = await DuckDBInstance.create(':memory:', {
    autoinstall_known_extensions: 'false',
    autoload_known_extensions: 'false',
    temp_directory: '',
    memory_limit: `${Math.floor(Math.max(memoryBytes / 2, memoryBytes - OVERHEAD_BYTES))}B`,
    // With more, the order of groups, the sum of floats and the row that an error names would vary.
    threads: '1',
  });
  const connection = await instance.connect();
  await connection.run(`SET TimeZone = 'UTC'; SET Calendar = 'gregorian'; SET disabled_optimizers = 'in_clause';
    SET enable_external_access = false; SET lock_configuration = true`);
  return connection;
}

let connecting: Promise<DuckDBConnection> | undefined;
let tables: readonly TableShape[] = [];
let names: readonly string[] = [];

async function serve(request: Request): Promise<Reply> {
  connecting ??= connect();
  const connection = await connecting;
  switch (request.kind) {
    case 'create':
      tables = request.tables;
      await createTables(connection, tables);
      return {};
    case 'append':
      await appendRows(connection, request.table, tables[request.table]?.columns.length ?? 0, request.rows);
      return {};
    case 'seal':
      names = await finishTables(connection, tables);
      return {};
    case 'query':
      return { answer: await answer(connection, request.statement, names, request.limits) };
  }
}

function watchMemory(): void {
  if (process.memoryUsage.rss() > memoryBytes) die();
}

let collectedAt = process.memoryUsage.rss();

function collectGarbage(): void {
  const now = process.memoryUsage.rss();
  if (now > collectedAt + GARBAGE_BYTES) globalThis.gc?.();
  else if (now > collectedAt) return;
  collectedAt = now;
}

let last = Promise.resolve();
process.on('message', (request: Request) => {
  last = last.then(async () => {
    const watch = setInterval(watchMemory, WATCH_MILLISECONDS);
    const reply = await serve(request).catch((error: unknown): Reply => ({ failure: failureOf(error) }));
    clearInterval(watch);
    process.send?.(reply, undefined, undefined, (error) => error && die());
    collectGarbage();
  });
});
process.on('disconnect', die);
// A terminal sends this to the parent too, which decides what becomes of a running statement.
process.on('SIGINT', () => undefined);

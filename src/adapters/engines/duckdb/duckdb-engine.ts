import type { Readable } from 'node:stream';
import type { EngineOptions, MissingTable, Row, StoringEngine } from '../../../api/engine.js';
import type { OpenStore } from '../../../api/store.js';
import { duckdbDialect } from '../../../core/sql/duckdb/dialect.js';
import { printSql } from '../../../core/sql/printer.js';
import type { Source } from '../../../core/sql/source.js';
import { name, type Sql, sql } from '../../../core/sql/sql.js';
import { Connection } from './connection.js';
import { DatabaseFiles } from './database-files.js';
import { IrregularText } from './errors.js';
import { type FileSource, openFileSource } from './file-source.js';
import type { Relay } from './relay.js';
import { createScratch, type Owners, type Scratch } from './scratch.js';

const BATCH_ROWS = 16_384;

export interface Outside {
  /** Called only if the data is to come from there. */
  readonly stdin: () => Readable;
  readonly extensionFolder: string;
  readonly openStore: OpenStore;
  /** With these, the temporary folders of killed processes are removed. */
  readonly owners?: Owners;
}

/** The embedded engine, which reads files here and on S3, its own database files, and Iceberg tables. */
export async function openDuckDb(options: EngineOptions, outside: Outside): Promise<StoringEngine> {
  return (await assembleDuckDb(options, outside, { isConfined: true })).engine;
}

/** The engine and its parts. One that is confined can reach only the data that it first opens. */
export async function assembleDuckDb(
  options: EngineOptions,
  outside: Outside,
  { isConfined, onRetry }: { readonly isConfined: boolean; readonly onRetry?: () => void },
): Promise<{ engine: StoringEngine; connection: Connection; scratch: Scratch; databases: DatabaseFiles }> {
  const { signal } = options;
  const scratch = await createScratch(outside.owners);
  const connection = await Connection.open(scratch.folder, options).catch(async (error: unknown) => {
    await scratch.remove();
    throw error;
  });
  const sources: FileSource[] = [];
  const databases = new DatabaseFiles(connection);
  let tables = 0;
  let relay: Relay | undefined;
  async function openRelay(): Promise<Relay> {
    relay ??= await (await import('./relay.js')).Relay.open(connection, outside.extensionFolder, signal);
    return relay;
  }
  const print = (query: Sql): string => printSql(query, duckdbDialect);

  /** Files are read as they are until one proves irregular. Those that the statement reads are then mended. */
  async function mending<T>(statement: string, run: (statement: string) => Promise<T>): Promise<T> {
    try {
      return await run(statement);
    } catch (error) {
      if (!(error instanceof IrregularText)) throw error;
      let hasMended = false;
      for (const source of sources.filter((each) => statement.includes(print(each.relation))))
        hasMended = (await source.mend()) || hasMended;
      if (!hasMended) throw error;
      onRetry?.();
      return run(statement);
    }
  }

  const engine: StoringEngine = {
    dialect: duckdbDialect,
    async open(requests) {
      const context = { ...outside, connection, scratch, signal, relay: openRelay };
      const paths: (readonly string[])[] = [];
      const openers: (() => Promise<Source | MissingTable>)[] = [];
      for (const request of requests) {
        if (request.kind === 'files') {
          const source = await openFileSource(request, `_fluid_source${sources.length}`, context);
          sources.push(source);
          paths.push(source.paths);
          openers.push(async () => source);
        } else if (request.holder?.kind === 'duckdb') openers.push(await databases.find(request, request.holder));
        else if (request.holder) {
          const table = await (await import('./iceberg/iceberg-table.js')).openIceberg(
            request,
            request.holder,
            context,
          );
          paths.push(table.paths);
          openers.push(async () => table.source);
        } else throw new TypeError('The embedded engine was asked for a table that nothing holds.');
      }
      if (isConfined) await connection.confineTo(paths.flat(), scratch.folder);
      const opened = [];
      for (const open of openers) opened.push(await open());
      return opened;
    },
    rows: (query) => mending(print(query), (statement) => connection.rows(statement)),
    describe: async (query) => (await connection.describe(print(query))).map((column) => column.storage),
    async store(query, ordinal) {
      const table = name(`_fluid_stored${tables++}`);
      const [[count] = []] = await mending(print(sql`CREATE TEMP TABLE ${table} AS ${query}`), (statement) =>
        connection.rows(statement),
      );
      // A new table keeps its query's order even when filled in parallel, so rowid counts the rows.
      return { relation: ordinal ? sql`(SELECT rowid AS ${ordinal}, * FROM ${table})` : table, count: Number(count) };
    },
    // DuckDB's own streams end without an error when their query fails midway, which would lose rows silently.
    async *stream(query): AsyncIterable<Row[]> {
      const { relation, count } = await engine.store(query);
      for (let start = 0; start < count; start += BATCH_ROWS) {
        yield await engine.rows(
          sql`SELECT * FROM ${relation} WHERE rowid >= ${start} AND rowid < ${start + BATCH_ROWS}`,
        );
      }
    },
    async close() {
      relay?.close();
      connection.close();
      await scratch.remove();
    },
  };
  return { engine, connection, scratch, databases };
}

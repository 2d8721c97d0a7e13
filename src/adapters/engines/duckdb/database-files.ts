import { realpath } from 'node:fs/promises';
import { basename } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { MissingTable, TableRequest } from '../../../api/engine.js';
import type { Attachment } from '../../../api/workbench.js';
import { FluidError, hasCode } from '../../../core/diagnostics/errors.js';
import { explainingFile } from '../../../core/diagnostics/system-errors.js';
import { pickTable, spellTable } from '../../../core/model/address.js';
import { createTurns } from '../../../core/model/turns.js';
import type { Source } from '../../../core/sql/source.js';
import { attachedTable } from './attached-table.js';
import type { Connection } from './connection.js';
import { quoteName, quoteText } from './readers/reader.js';

const LOCK_TRIES = 50;
const LOCK_PAUSE_MILLISECONDS = 200;

interface DatabaseFile {
  readonly path: string;
  readonly label: string;
}

interface Database extends DatabaseFile {
  readonly catalog: string;
  readers: number;
  writers: number;
  mode?: 'READ_ONLY' | 'READ_WRITE' | undefined;
}

/** DuckDB's lock keeps out other processes only. Two writers within this one would each overwrite the other's commit. */
const writeTurns = new Map<string, ReturnType<typeof createTurns>>();

/** Waits until no other connection of this process writes the file, and gives the function that ends this turn. */
function takeWriteTurn(path: string): Promise<() => void> {
  const inTurn = writeTurns.get(path) ?? createTurns();
  writeTurns.set(path, inTurn);
  return new Promise((begin) => void inTurn(() => new Promise<void>((end) => begin(end))));
}

/** The database files of one connection. Only a sink attaches one for writing. */
export class DatabaseFiles {
  readonly #connection: Connection;
  readonly #databases = new Map<string, Database>();
  /** The built-in functions come before a database's macros, which could otherwise stand in for them in our SQL. */
  readonly #searchPath = new Set(['memory.main', 'system.main']);

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  /** Finds a table. The function opens it, and is for after the confinement, since a view may name any file. */
  async find(request: TableRequest, file: DatabaseFile): Promise<() => Promise<Source | MissingTable>> {
    const connection = this.#connection;
    const catalog = await this.#attach(file);
    const rows = await connection.rows(
      `SELECT table_schema, table_name FROM information_schema.tables WHERE table_catalog = ${quoteText(catalog)}`,
    );
    const found = pickTable(
      request.candidates.map(({ schema = 'main', table }) => ({ schema, table })),
      rows.map(([schema, table]) => ({ schema: String(schema), table: String(table) })),
    );
    if (found === undefined) return async () => ({ missing: `${spellTable(request.candidates[0])} in ${file.label}` });

    const schema = `${quoteName(catalog)}.${quoteName(found.schema)}`;
    // A contract's SQL can then name the tables beside this one. The setting's parser has no escape for a quote.
    if (!`${catalog}${found.schema}`.includes('"')) this.#searchPath.add(schema);
    await connection.rows(`SET search_path = ${quoteText([...this.#searchPath].join(','))}`);
    const label = `${spellTable(found)} in ${file.label}`;
    const from = `${schema}.${quoteName(found.table)}`;
    return () => attachedTable({ from, label, format: 'duckdb' }, request.columns, connection);
  }

  /** Attaches a file until it is released. A file that `find` has attached stays, for reading. */
  async borrow({ writes, ...file }: DatabaseFile & { readonly writes: boolean }): Promise<Attachment> {
    const database = await this.#entryOf(file);
    const use = writes ? 'writers' : 'readers';
    const endTurn = writes && database.writers === 0 ? await takeWriteTurn(database.path) : undefined;
    const release = async (): Promise<void> => {
      database[use]--;
      // The next use attaches it again, and reports what stands in the way.
      await this.#settle(database).catch(() => undefined);
      endTurn?.();
    };
    database[use]++;
    for (let tries = 1; ; tries++) {
      try {
        await this.#settle(database);
        return { catalog: database.catalog, release };
      } catch (error) {
        const isLocked = hasCode(error, 'connection-failed');
        if (isLocked && tries < LOCK_TRIES) await setTimeout(LOCK_PAUSE_MILLISECONDS);
        else {
          await release();
          if (!isLocked) throw error;
          const message = `${file.label} is locked by another program that has the file open${holderIn(error.message)}. Close that, and run again.`;
          throw new FluidError('lock-held', message, { cause: error });
        }
      }
    }
  }

  async #attach(file: DatabaseFile): Promise<string> {
    const database = await this.#entryOf(file);
    database.readers++;
    await this.#settle(database);
    return database.catalog;
  }

  async #entryOf({ path, label }: DatabaseFile): Promise<Database> {
    const real = await explainingFile('read', label, realpath(path));
    // Views that dbt writes name their database as DuckDB does: by its file, up to the first dot.
    const stem = basename(path).split('.').find(Boolean) ?? '';
    const taken = [
      '',
      'main',
      'memory',
      'system',
      'temp',
      ...[...this.#databases.values()].map((each) => each.catalog),
    ];
    const isTaken = taken.some((each) => each.toLowerCase() === stem.toLowerCase());
    const catalog = isTaken ? `_fluid_database${this.#databases.size}` : stem;
    const database = this.#databases.get(real) ?? { path: real, label, catalog, readers: 0, writers: 0 };
    this.#databases.set(real, database);
    return database;
  }

  /** A file can be attached only once, so it is attached anew, under the same name, when its use changes. */
  async #settle(database: Database): Promise<void> {
    const { path, label, catalog, readers, writers } = database;
    const mode = writers > 0 ? 'READ_WRITE' : readers > 0 ? 'READ_ONLY' : undefined;
    if (mode === database.mode) return;
    await this.#connection.rows(`DETACH DATABASE IF EXISTS ${quoteName(catalog)}`);
    database.mode = undefined;
    if (mode === undefined) return;
    await this.#connection
      .rows(`ATTACH ${quoteText(path)} AS ${quoteName(catalog)} (TYPE duckdb, ${mode})`)
      .catch((error: unknown) => Promise.reject(explainAttaching(error, label)));
    database.mode = mode;
  }
}

function holderIn(message: string): string {
  const holder = /\((?:PID|process) (\d+)\)/.exec(message)?.[1];
  return holder ? ` (process ${holder})` : '';
}

function explainAttaching(cause: unknown, label: string): unknown {
  if (!hasCode(cause, 'unreadable-file', 'query-failed')) return cause;
  const { message } = cause;
  if (/Could not set lock|already open in|used by another process/.test(message)) {
    return new FluidError(
      'connection-failed',
      `${label} is locked by a program that has it open for writing${holderIn(message)}. Close that, or check a copy.`,
      { cause },
    );
  }
  const why = /not a valid DuckDB database/.test(message)
    ? 'is not a DuckDB database.'
    : /newer version of DuckDB/.test(message)
      ? 'was made by a newer DuckDB. Have that make it anew with the setting storage_compatibility_version: v1.0.0, which in a profile of dbt goes under config_options.'
      : `cannot be opened. ${message}`;
  return new FluidError('unreadable-file', `${label} ${why}`, { cause });
}

import { stat } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import Connection from 'libsql';
import type { RunContext } from '../../../api/runner.js';
import { FluidError, interrupted, QueryError } from '../../../core/diagnostics/errors.js';
import { explainingFile, systemCode } from '../../../core/diagnostics/system-errors.js';
import { pickTable } from '../../../core/model/address.js';
import { duckdbDialect } from '../../../core/sql/duckdb/dialect.js';
import { type Cell, spoolRows } from './spool.js';
import { type Range, type Snapshot, type Table, within } from './table-source.js';

const BUSY_MILLISECONDS = 5000;

const { quoteName } = duckdbDialect;

function explain(cause: unknown, label: string): unknown {
  if (!(cause instanceof Error) || cause instanceof FluidError) return cause;
  const code = cause.message.startsWith('ConnectionFailed') ? 'SQLITE_CANTOPEN' : (systemCode(cause) ?? '');
  if (/^SQLITE_(BUSY|LOCKED|PROTOCOL|IOERR)/.test(code))
    return new FluidError('connection-failed', `${label} cannot be read just now: ${cause.message}.`, { cause });
  if (/^SQLITE_(NOTADB|CORRUPT|CANTOPEN|READONLY|PERM)/.test(code))
    return new FluidError('unreadable-file', `${label} cannot be read as a SQLite database (${code}).`, { cause });
  return code.startsWith('SQLITE_') ? new QueryError(`${label}: ${cause.message}.`, { cause }) : cause;
}

/** By SQLite's rules of affinity. Elsewhere `INT` and `REAL` have 32 bits, and `VARCHAR(5)` has a limit. */
function typeOf(declared: string): string | null {
  if (/int/i.test(declared)) return 'BIGINT';
  if (/char|clob|text/i.test(declared)) return 'TEXT';
  return /real|floa|doub/i.test(declared) ? 'DOUBLE' : declared || null;
}

/** Any column may hold any type. Text comes as its bytes, since libsql would abort on what is not UTF-8; and so bytes come in hex. */
function selected(name: string): string {
  const cell = quoteName(name);
  return `CASE typeof(${cell}) WHEN 'text' THEN CAST(${cell} AS BLOB) WHEN 'blob' THEN hex(${cell}) ELSE ${cell} END`;
}

function cellOf(value: unknown, encoding: string): Cell {
  if (value === null) return null;
  if (typeof value === 'string') return { hex: value };
  if (!Buffer.isBuffer(value)) return String(value);
  return encoding === 'UTF-8' ? value : (encoding === 'UTF-16be' ? value.swap16() : value).toString('utf16le');
}

/** Only a value of the expected type and spelling is ever left out. */
function conditionOf(range: Range, cell: string, encoding: string): string | undefined {
  switch (range.kind) {
    case 'time': {
      // SQLite keeps only milliseconds, so it is given a second to spare.
      const bounds = range.bounds.map(({ operator, value }) => ({
        operator,
        value: `julianday('${value}', '${operator === '>=' ? '-' : '+'}1 second')`,
      }));
      const isIso = `typeof(${cell}) = 'text' AND ${cell} GLOB '[0-9][0-9][0-9][0-9]-*'`;
      return `NOT (${isIso}) OR coalesce(${within({ ...range, bounds }, `julianday(${cell})`, String)}, 1)`;
    }
    case 'number':
      // All text and bytes sort above every number, and from the empty text.
      return range.bounds.every(({ value }) => /^-?\d{1,18}$/.test(value))
        ? `${within(range, cell, String)} OR ${cell} >= ''`
        : undefined;
    case 'text':
      return encoding === 'UTF-8'
        ? `typeof(${cell}) <> 'text' OR ${within(range, `CAST(${cell} AS BLOB)`, (bound) => `X'${Buffer.from(bound).toString('hex')}'`)}`
        : undefined;
  }
}

export async function sqliteSnapshot(path: string, { source, signal }: RunContext): Promise<Snapshot> {
  const label = source.written.uri ?? source.written.path ?? source.written.database ?? path;
  await explainingFile('read', label, stat(path));
  let database: Connection.Database | undefined;

  function* rowsOf(statement: string, ...values: string[]): Iterable<unknown[]> {
    try {
      if (database === undefined) {
        database = new Connection(`${pathToFileURL(path)}?mode=ro`);
        database.exec(`PRAGMA busy_timeout = ${BUSY_MILLISECONDS}; BEGIN`);
      }
      for (const row of database.prepare(statement).raw().safeIntegers().iterate(values)) {
        if (signal.aborted) throw interrupted();
        if (Array.isArray(row)) yield row;
      }
    } catch (error) {
      throw explain(error, label);
    }
  }

  function tableOf(table: string): Table {
    const encoding = String([...rowsOf('PRAGMA encoding')][0]);
    const fields = [...rowsOf('SELECT name, type FROM pragma_table_xinfo(?) WHERE hidden <> 1', table)].map(
      ([name, type]) => ({ name: String(name), type: typeOf(String(type)) }),
    );
    function* cells(filter: string): Iterable<Cell[]> {
      const values = fields.map(({ name }) => selected(name));
      for (const row of rowsOf(`SELECT ${values.join(', ')} FROM main.${quoteName(table)} ${filter}`))
        yield row.map((value) => cellOf(value, encoding));
    }
    return {
      fields,
      spool(target, range) {
        const cursor = quoteName(fields[range?.index ?? -1]?.name ?? '');
        const condition = range && conditionOf(range, cursor, encoding);
        const columns = fields.map(
          ({ name, type }) => ({ name, carrier: /blob/i.test(type ?? '') ? 'BLOB' : 'VARCHAR' }) as const,
        );
        return spoolRows(target, columns, cells(condition ? `WHERE ${condition} OR ${cursor} IS NULL` : ''));
      },
    };
  }

  return {
    async find(candidates) {
      const names = [...rowsOf("SELECT name FROM sqlite_schema WHERE type IN ('table', 'view')")];
      const found = pickTable(
        candidates,
        names.map(([name]) => ({ schema: 'main', table: String(name) })),
      );
      return found && tableOf(found.table);
    },
    async close() {
      // libsql closes the file only once its statements are collected, and until then would keep writers out.
      if (database?.inTransaction) database.exec('ROLLBACK');
      database?.close();
    },
  };
}

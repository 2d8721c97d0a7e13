// Fills a locked DuckDB with governed rows.
import type { Keyring } from '../../api/keyring.js';
import type { Sandbox, SandboxTable, TextRow } from '../../api/sandbox.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import { bytesOf } from '../../core/model/memory.js';
import { name, sql } from '../../core/sql/sql.js';
import type { Services } from '../services.js';
import { masking } from './masks.js';
import { rowsOf, Session, type Table } from './session.js';

const MAX_ROWS = 1_000_000;
const MEMORY = '1GB';
/** Of the sandbox's memory, the share that the rows' text may fill. */
const TEXT_SHARE = 0.25;

export interface CopiedTable extends Table {
  /** Further names for it. */
  readonly aliases?: readonly string[];
}

export interface CopyRequest {
  readonly signal: AbortSignal;
  /** What to do about tables that are too large. */
  readonly advice: string;
  /** Whether a column that the data lacks is a fault, and not a column of nulls. */
  readonly needsAll: boolean;
}

interface Copying extends CopyRequest {
  readonly keyring: Keyring;
  readonly maxSqlRows?: number | undefined;
  readonly memoryLimit?: string | undefined;
}

export function copyRows(tables: readonly CopiedTable[], copying: Copying, services: Services): Promise<Sandbox> {
  const { signal, advice, needsAll, keyring, maxSqlRows = MAX_ROWS, memoryLimit = MEMORY } = copying;
  const memoryBytes = bytesOf(memoryLimit);
  const left = { rows: maxSqlRows, characters: memoryBytes * TEXT_SHARE };
  const tooLarge = (limit: string): FluidError =>
    new FluidError('limit-exceeded', `This needs a copy of the governed data, which has more than ${limit}. ${advice}`);

  async function read(table: CopiedTable, session: Session): Promise<SandboxTable> {
    session.requireColumns(needsAll ? table : { ...table, columns: [] });
    const all = sql`SELECT * FROM ${name(table.name)}`;
    const count = sql`SELECT count(*) AS counted FROM (${all} LIMIT ${left.rows + 1}) AS some_rows`;
    left.rows -= Number((await session.rows({ tables: [{ ...table, columns: [] }], query: count })).rows[0]?.[0]);
    if (left.rows < 0) throw tooLarge(`${maxSqlRows} rows`);
    const { types, rows } = await session.stream(rowsOf(table));
    const { columns, apply } = masking(table.view, table.columns, types, keyring);
    async function* masked(): AsyncIterable<TextRow[]> {
      for await (const batch of rows) {
        const shown = batch.map(apply);
        for (const row of shown) for (const value of row) left.characters -= value?.length ?? 0;
        if (left.characters < 0) throw tooLarge(`${Math.round((memoryBytes * TEXT_SHARE) / 1e6)} MB of text`);
        yield shown;
      }
    }
    return { names: [table.name, ...(table.aliases ?? [])], columns, rows: masked() };
  }

  // What an engine stores in order to stream it stays until it closes, so these sessions are not kept.
  async function withEach(done: readonly SandboxTable[]): Promise<Sandbox> {
    const table = tables[done.length];
    if (table === undefined) return services.openSandbox(done, { memoryBytes, signal });
    const session = await Session.open([table], copying.memoryLimit, signal, services);
    return session
      .until(signal, async () => withEach([...done, await read(table, session)]))
      .finally(() => session.close());
  }
  return withEach([]);
}

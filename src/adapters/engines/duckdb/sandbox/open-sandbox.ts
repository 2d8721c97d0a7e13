// The gateway's side of the sandbox.
import type { Sandbox, SandboxOptions, SandboxTable, TextRow } from '../../../../api/sandbox.js';
import { hasCode, interrupted } from '../../../../core/diagnostics/errors.js';
import { SandboxProcess } from './sandbox-process.js';

/** About how much text travels at once, whatever the size of the engine's batches. */
const PARCEL_LENGTH = 1_000_000;

/** DuckDB's JSON reader refuses half a surrogate pair. */
function asJson(rows: readonly TextRow[]): string {
  const json = JSON.stringify(rows);
  if (!json.includes('\\ud')) return json;
  return JSON.stringify(rows.map((row) => row.map((value) => value?.replace(/\p{Cs}/gu, '\ufffd') ?? null)));
}

async function* parcelsOf(batches: SandboxTable['rows']): AsyncIterable<string> {
  let rows: TextRow[] = [];
  let length = 0;
  for await (const batch of batches) {
    for (const row of batch) {
      rows.push(row);
      length += row.reduce((sum, value) => sum + 4 + (value?.length ?? 0), 4);
      if (length < PARCEL_LENGTH) continue;
      yield asJson(rows);
      rows = [];
      length = 0;
    }
  }
  if (rows.length > 0) yield asJson(rows);
}

async function load(child: SandboxProcess, tables: readonly SandboxTable[]): Promise<void> {
  // The next parcel is read while the child starts, or stores the last one.
  let last = child.ask({ kind: 'create', tables: tables.map(({ names, columns }) => ({ names, columns })) });
  for (const [table, { rows: batches }] of tables.entries()) {
    for await (const rows of parcelsOf(batches)) {
      await last;
      last = child.ask({ kind: 'append', table, rows });
    }
  }
  await last;
  await child.ask({ kind: 'seal' });
}

function unlessAborted<T>(signal: AbortSignal, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(interrupted());
    signal.addEventListener('abort', abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
    if (signal.aborted) abort();
  });
}

export async function openSandbox(tables: readonly SandboxTable[], options: SandboxOptions): Promise<Sandbox> {
  if (options.signal.aborted) throw interrupted();
  const child = new SandboxProcess(options.memoryBytes);
  try {
    await unlessAborted(options.signal, load(child, tables));
  } catch (error) {
    await child.end();
    throw error;
  }
  return {
    async query(statement, limits, signal) {
      if (signal.aborted) throw interrupted();
      try {
        const answer = await unlessAborted(signal, child.ask({ kind: 'query', statement, limits }));
        if (answer === undefined) throw new TypeError('The sandbox gave no answer.');
        return answer;
      } catch (error) {
        // DuckDB heeds an interruption only between chunks, and one function call may run for hours.
        if (hasCode(error, 'interrupted')) await child.end();
        throw error;
      }
    },
    get isOpen() {
      return child.isRunning;
    },
    close: () => child.end(),
  };
}

// Reads the DLQ's entries, with what has become of each.
import { allRows, type Row } from '../../api/engine.js';
import type { KeptDlqFile } from '../../api/state.js';
import type { Workbench } from '../../api/workbench.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import type { Dataset } from '../../core/model/contract.js';
import { type DlqEntry, parseDlqJson } from '../../core/model/dlq.js';
import { type Sql, sql } from '../../core/sql/sql.js';
import { readDlqFiles } from '../apply/dlq-files.js';
import type { StatefulJob } from '../apply/job.js';
import type { Services } from '../services.js';
import { type Feed, feedsOf, type StreamOptions, withApplied } from './open-product.js';

export interface DlqListOptions extends StreamOptions {
  /** Only the rows that this run rejected, whatever has become of them. */
  readonly runId?: string | undefined;
  /** Those that are resolved or obsolete too. */
  readonly all?: boolean | undefined;
  /** Told of each file of rejected rows that is gone. */
  readonly onWarning?: ((message: string) => void) | undefined;
}

/** They are held in memory. */
const MAX_ENTRIES = 1_000_000;

const TEXTS = ['id', 'run_id', 'stream', 'timestamp', 'reason', 'op', 'file'];
const JSONS = ['rules', 'columns', 'record', 'tokenized', 'malformed', 'hook_trace'];
const KEYS = [...TEXTS, ...JSONS];

function entryOf(row: Row): Omit<DlqEntry, 'status'> {
  const values = KEYS.map((name, at) => [name, JSONS.includes(name) ? parseDlqJson(String(row[at])) : row[at]]);
  return Object.fromEntries(values);
}

/** Of one dataset's live files, it opens only as many of the newest as it needs. */
export async function newestPending(
  job: Parameters<typeof readDlqFiles>[0],
  dataset: Dataset,
  files: readonly KeptDlqFile[],
  limit: number,
  onWarning: (message: string) => void,
): Promise<Omit<DlqEntry, 'status'>[]> {
  const holding = (kind: KeptDlqFile['holds']): KeptDlqFile[] => files.filter(({ holds }) => holds === kind);
  const read = (some: readonly KeptDlqFile[], keys: readonly string[]): Promise<Sql> =>
    readDlqFiles(job, dataset, some, keys, (location) => onWarning(`The DLQ's file ${location} is not there.`));
  const resolved = await read(holding('resolved'), ['id']);
  const rows: Row[] = [];
  for (const file of holding('rejected').reverse()) {
    if (rows.length >= limit) break;
    const pending = sql`SELECT * FROM ${await read([file], KEYS)} WHERE id NOT IN (SELECT id FROM ${resolved})`;
    rows.push(...(await allRows(job.bench.stream(sql`${pending} LIMIT ${limit - rows.length}`))));
  }
  return rows.map(entryOf);
}

export async function entriesOf(
  job: StatefulJob & { readonly bench: Workbench },
  { dataset, stream }: Feed,
  { runId, all, onWarning }: DlqListOptions,
): Promise<DlqEntry[]> {
  const { bench, state, key } = job;
  const files = (await state.dlqFiles(key)).filter(
    (file) =>
      file.expose === dataset.name &&
      file.stream === stream &&
      (file.status === 'live' || (file.status === 'obsolete' && (all || runId))),
  );
  const wanted = files.filter(({ holds, run }) => holds === 'rejected' && run === (runId ?? run));
  if (wanted.reduce((sum, { rows }) => sum + rows, 0) > MAX_ENTRIES)
    throw new FluidError(
      'limit-exceeded',
      `The DLQ of ${stream} has more than ${MAX_ENTRIES} rows. Take one run at a time with --run-id, or read its files.`,
    );
  function onGone(location: string): void {
    const gone = `The DLQ's file ${location} is gone`;
    if (wanted.some((file) => file.location === location)) onWarning?.(`${gone}, and its rows with it.`);
    else
      throw new FluidError(
        'file-not-found',
        `${gone}, and it says which rows have been replayed. Restore it, or run a full refresh.`,
      );
  }
  const read = async (some: typeof files, keys: readonly string[]) =>
    allRows(bench.stream(sql`SELECT * FROM ${await readDlqFiles(job, dataset, some, keys, onGone)}`));
  const resolved = new Set(
    (
      await read(
        files.filter(({ holds }) => holds === 'resolved'),
        ['id'],
      )
    ).map(([id]) => id),
  );
  const obsolete = new Set(wanted.filter(({ status }) => status === 'obsolete').map(({ run }) => run));
  const entries = (await read(wanted, KEYS)).map((row): DlqEntry => {
    const entry = entryOf(row);
    return {
      ...entry,
      status: resolved.has(entry.id) ? 'resolved' : obsolete.has(entry.run_id) ? 'obsolete' : 'pending',
    };
  });
  return entries.sort((a, b) => a.timestamp.localeCompare(b.timestamp));
}

export async function withBench<T>(
  job: StatefulJob,
  work: (job: StatefulJob & { readonly bench: Workbench }) => Promise<T>,
): Promise<T> {
  const bench = await job.services.openWorkbench(job.options);
  return work({ ...job, bench }).finally(() => bench.close());
}

export async function entriesByFeed(
  job: StatefulJob & { readonly bench: Workbench },
  options: DlqListOptions,
): Promise<Map<Feed, DlqEntry[]>> {
  const { runId } = options;
  if (
    runId !== undefined &&
    !(await job.state.dlqFiles(job.key)).some(({ run }) => run === runId) &&
    (await job.state.runs(job.key, { id: runId })).length === 0
  )
    throw new FluidError('unknown-name', `${job.key.product} has no run "${runId}".`);
  const found = new Map<Feed, DlqEntry[]>();
  for (const feed of feedsOf(job, options)) found.set(feed, await entriesOf(job, feed, options));
  return found;
}

export function listDlq(target: string, options: DlqListOptions, services: Services): Promise<DlqEntry[]> {
  return withApplied(target, options, false, services, async (job) => {
    const entries = [...(await withBench(job, (open) => entriesByFeed(open, options))).values()].flat();
    return options.all || options.runId ? entries : entries.filter(({ status }) => status === 'pending');
  });
}

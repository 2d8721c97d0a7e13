// `runs status`, `runs logs` and `runs diff`.
import type { StateStore } from '../../api/state.js';
import { suggest } from '../../core/diagnostics/closest.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import type { LogEntry, ProductKey, Run } from '../../core/model/run.js';
import type { RunsDiff, RunsStatus } from '../../core/model/run-reports.js';
import type { Services } from '../services.js';
import type { StateOptions } from '../state.js';
import { withProduct } from './find-product.js';

export interface StatusOptions extends StateOptions {
  readonly build?: string | undefined;
  /** How many runs to list: 5. */
  readonly last?: number | string | undefined;
}

export interface LogsOptions extends StateOptions {
  readonly component?: LogEntry['component'] | undefined;
  readonly runId?: string | undefined;
  /** A regular expression that is sought in each message. */
  readonly grep?: string | undefined;
  /** How many of the newest entries to give: 1000. */
  readonly limit?: number | string | undefined;
}

export interface RunsDiffOptions extends StateOptions {
  readonly build?: string | undefined;
  /** By default, the run of the same build that came before `runB`. */
  readonly runA?: string | undefined;
  /** By default, the newest. */
  readonly runB?: string | undefined;
}

const DAY = 86_400_000;

/** How far back the names of builds are sought, to suggest one. */
const RECENT_RUNS = 100;

export function readCount(given: number | string, flag: string): number {
  if (/^[1-9]\d{0,14}$/.test(String(given))) return Number(given);
  throw new FluidError('usage', `${flag} must be a whole number above 0, not "${given}".`);
}

function readPattern(grep: string): RegExp {
  try {
    return new RegExp(grep);
  } catch (cause) {
    throw new FluidError('usage', `--grep is not a regular expression: ${grep}`, { cause });
  }
}

async function requireBuild(state: StateStore, key: ProductKey, build: string | undefined): Promise<void> {
  if (build === undefined || (await state.countRuns(key, { build })) > 0) return;
  const known = new Set((await state.runs(key, { limit: RECENT_RUNS })).map(({ build_id }) => build_id));
  throw new FluidError(
    'unknown-name',
    `${key.product} has no run of a build "${build}". ${suggest(build, [...known])}`,
  );
}

async function requireRun(state: StateStore, key: ProductKey, id: string, build?: string): Promise<Run> {
  const [run] = await state.runs(key, { id, build });
  if (run) return run;
  const owner = build === undefined ? key.product : `The build ${build} of ${key.product}`;
  throw new FluidError('unknown-name', `${owner} has no run "${id}". "fluid runs status" lists those that are kept.`);
}

export async function runsStatus(target: string, options: StatusOptions, services: Services): Promise<RunsStatus> {
  const { build } = options;
  const limit = readCount(options.last ?? 5, '--last');
  return withProduct(target, options, services, async (state, { product }) => {
    await requireBuild(state, product, build);
    const now = services.now().getTime();
    const runs = await state.runs(product, { build, limit });
    const loads = await Promise.all(
      (['load', 'full_refresh'] as const).map((kind) =>
        state.runs(product, { build, kind, state: 'succeeded', limit: 1 }),
      ),
    );
    const ages = loads.flat().map((run) => Math.max(0, now - Date.parse(run.finished_at ?? run.started_at)));
    const lastDay = { build, since: new Date(now - DAY) };
    const failed = await state.countRuns(product, { ...lastDay, state: 'failed' });
    const succeeded = await state.countRuns(product, { ...lastDay, state: 'succeeded' });
    const [only, ...others] = new Set(runs.map(({ build_id }) => build_id));
    return {
      product_id: product.product,
      environment: product.environment,
      build_id: others.length === 0 ? (only ?? null) : null,
      last_state: runs[0]?.state ?? null,
      freshness_seconds: ages.length === 0 ? null : Math.min(...ages) / 1000,
      error_rate_24h: failed === 0 ? 0 : failed / (failed + succeeded),
      facets: { total_runs_seen: await state.countRuns(product, { build }) },
      runs,
    };
  });
}

/** Oldest first. */
export async function runsLogs(target: string, options: LogsOptions, services: Services): Promise<LogEntry[]> {
  const { component, runId: run, grep } = options;
  const limit = readCount(options.limit ?? 1000, '--limit');
  const pattern = grep === undefined ? undefined : readPattern(grep);
  return withProduct(target, options, services, async (state, { product }) => {
    // Logs may be kept for longer than their run.
    if (run !== undefined && (await state.logs(product, { run, limit: 1 })).length === 0)
      await requireRun(state, product, run);
    const entries = await state.logs(product, { run, component, limit: pattern ? undefined : limit });
    return entries.filter(({ message }) => pattern?.test(message) ?? true).slice(-limit);
  });
}

function compare(a: Run, b: Run): RunsDiff {
  const landed = (run: Run, stream: string): number =>
    run.streams.reduce((sum, { name, records }) => sum + (name === stream ? records : 0), 0);
  return {
    run_a: a.run_id,
    run_b: b.run_id,
    state_a: a.state,
    state_b: b.state,
    records_total_a: a.records_total,
    records_total_b: b.records_total,
    records_delta: b.records_total - a.records_total,
    records_rejected_a: a.records_rejected,
    records_rejected_b: b.records_rejected,
    duration_a: a.duration_seconds,
    duration_b: b.duration_seconds,
    duration_delta: Math.round((b.duration_seconds - a.duration_seconds) * 1000) / 1000,
    error_a: a.error,
    error_b: b.error,
    streams: [...new Set([...a.streams, ...b.streams].map(({ name }) => name))].map((name) => ({
      name,
      records_a: landed(a, name),
      records_b: landed(b, name),
      delta: landed(b, name) - landed(a, name),
    })),
  };
}

export function runsDiff(target: string, options: RunsDiffOptions, services: Services): Promise<RunsDiff> {
  const { build, runA, runB } = options;
  return withProduct(target, options, services, async (state, { product }) => {
    await requireBuild(state, product, build);
    const named = runA === undefined ? undefined : await requireRun(state, product, runA, build);
    const [b] =
      runB === undefined
        ? await state.runs(product, { build: build ?? named?.build_id, limit: 1 })
        : [await requireRun(state, product, runB, build)];
    const before = async ({ build_id, run_id, started_at }: Run): Promise<Run | undefined> => {
      const later = await state.countRuns(product, { build: build_id, since: new Date(started_at) });
      const runs = await state.runs(product, { build: build_id, limit: later + 1 });
      return runs[runs.findIndex((run) => run.run_id === run_id) + 1];
    };
    const a = named ?? (b && (await before(b)));
    if (a && b) return compare(a, b);
    throw new FluidError(
      'usage',
      `${product.product} has no earlier run to compare with. Name two with --run-a and --run-b.`,
    );
  });
}

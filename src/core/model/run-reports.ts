// What the commands that tell of past runs answer. `--json` prints exactly these.
import type { ErrorCode } from '../diagnostics/errors.js';
import type { Run, RunState } from './run.js';

export interface RunsStatus {
  readonly product_id: string;
  readonly environment: string;
  /** Null where the runs are of several builds, or there are none. */
  readonly build_id: string | null;
  readonly last_state: RunState | null;
  /** Since the end of the last load or full refresh that succeeded. */
  readonly freshness_seconds: number | null;
  /** The share, from 0 to 1, of the last day's runs that failed, among those that failed or succeeded. */
  readonly error_rate_24h: number;
  readonly facets: { readonly total_runs_seen: number };
  /** Newest first. */
  readonly runs: readonly Run[];
}

/** Each delta is b less a. */
export interface RunsDiff {
  readonly run_a: string;
  readonly run_b: string;
  readonly state_a: RunState;
  readonly state_b: RunState;
  readonly records_total_a: number;
  readonly records_total_b: number;
  readonly records_delta: number;
  readonly records_rejected_a: number;
  readonly records_rejected_b: number;
  readonly duration_a: number;
  readonly duration_b: number;
  readonly duration_delta: number;
  readonly error_a: string | null;
  readonly error_b: string | null;
  readonly streams: readonly {
    readonly name: string;
    readonly records_a: number;
    readonly records_b: number;
    readonly delta: number;
  }[];
}

export const AMOUNTS = ['rows', 'bytes', 'minutes'] as const;
export type Amount = (typeof AMOUNTS)[number];
export type Used = Readonly<Record<Amount | 'runs', number>>;

export interface BuildStats extends Used {
  readonly product_id: string;
  readonly environment: string;
  readonly major: number;
  readonly build_id: string;
  /** As the contract last stated it. */
  readonly budget: (Readonly<Record<Amount, number | null>> & { readonly on_exceed: 'warn' | 'abort' }) | null;
  readonly exceeded: readonly Amount[];
}

export interface Stats {
  readonly month: string;
  readonly builds: readonly BuildStats[];
  /** The same usage, by the labels that its runs had. */
  readonly chargeback: readonly (Used & { readonly labels: Readonly<Record<string, string>> })[];
}

export interface SweepResult {
  readonly dry_run: boolean;
  readonly deleted_paths: readonly string[];
  /** The size of those files, and of the records that were dropped from the store. */
  readonly bytes_freed: number;
  /** Runs and checks; log entries; files; files; and audit records, where their removal was asked for. */
  readonly by_category: Readonly<Record<'run_state' | 'run_logs' | 'lineage' | 'dlq', number>> & {
    readonly audit?: number;
  };
  /** What could not be removed, and is left for the next sweep. */
  readonly errors: readonly { readonly path: string; readonly code: ErrorCode; readonly message: string }[];
  readonly exitCode: number;
}

// The signals of a stream's run, against those of the runs before it.
import type { Watch } from '../model/recipe.js';
import type { Anomaly, StreamRun } from '../model/run.js';
import { counted } from '../model/wording.js';
import { HISTORY_NEEDED, usualBand } from './outliers.js';

interface Figure {
  readonly noun: string;
  /** Undefined where the run has no such figure. */
  of(run: StreamRun): number | undefined;
  readonly watches: 'low' | 'high' | 'both';
  readonly noise?: number;
}

/** Rows that an earlier run had met are no part of this one's volume. */
function newRows({ records_read, skipped }: StreamRun): number {
  return records_read - skipped.behind_cursor - skipped.already_landed;
}

const count = (watches: Figure['watches']): Figure => ({ noun: 'The count of new rows', of: newRows, watches });
const per = (amount: number, rows: number): number | undefined => (rows > 0 ? amount / rows : undefined);

const FIGURES = {
  record_count_drop: count('low'),
  record_count_surge: count('high'),
  row_count_anomaly: count('both'),
  bytes_per_record_outlier: {
    noun: 'The size of a row in bytes',
    of: (run) => per(run.bytes, run.records_read),
    watches: 'both',
  },
  latency_outlier: { noun: 'The time in seconds', of: (run) => run.duration_seconds, watches: 'high', noise: 1 },
  dlq_rate_spike: {
    noun: 'The share of rejected rows',
    of: (run) => per(run.records_rejected, newRows(run)),
    watches: 'high',
    noise: 0.005,
  },
} satisfies Record<string, Figure>;

type Finding = Pick<Anomaly, 'status' | 'message'>;

const verdict = (isOdd: boolean, message: string): Finding => ({ status: isOdd ? 'failed' : 'passed', message });
const rounded = (figure: number): number =>
  Number(figure.toPrecision(Math.abs(figure) >= 1000 ? 15 : 3).replace(/(?<=\d{4})\..*/, ''));

function byHistory(figure: Figure, watch: Watch, run: StreamRun, history: readonly StreamRun[]): Finding {
  const value = figure.of(run);
  if (value === undefined) return { status: 'not_run', message: 'The run had no rows.' };
  const hasLimits = (watch.min ?? watch.max) !== undefined;
  const past = history.flatMap((earlier) => figure.of(earlier) ?? []);
  const band = hasLimits
    ? { low: watch.min ?? 0, high: watch.max ?? Infinity }
    : usualBand(past, watch.algorithm, watch.sensitivity, figure.noise);
  if (band === undefined) {
    const needed = counted(HISTORY_NEEDED[watch.algorithm], 'earlier run');
    return { status: 'not_run', message: `It needs ${needed}, and has ${past.length}.` };
  }
  const isOdd = (figure.watches !== 'high' && value < band.low) || (figure.watches !== 'low' && value > band.high);
  const range = `${rounded(Math.max(0, band.low))} to ${rounded(band.high)}`;
  return verdict(isOdd, `${figure.noun} is ${rounded(value)}; ${hasLimits ? 'the limits are' : 'usual is'} ${range}.`);
}

/** How many runs in a row, up to each, have left the cursor where it was. */
function stalls(runs: readonly StreamRun[]): number[] {
  let streak = 0;
  return runs.map((run) => {
    streak = run.cursor_before !== null && run.cursor_after === run.cursor_before ? streak + 1 : 0;
    return streak;
  });
}

function find(watch: Watch, run: StreamRun, history: readonly StreamRun[]): Finding {
  switch (watch.signal) {
    case 'schema_fingerprint_changed': {
      const last = history.findLast(({ fingerprint }) => fingerprint !== null);
      if (last === undefined || run.fingerprint === null)
        return { status: 'not_run', message: 'It needs a fingerprint of this run and of an earlier one.' };
      const hasChanged = last.fingerprint !== run.fingerprint;
      return verdict(hasChanged, `The source's columns or types ${hasChanged ? 'have changed' : 'are as they were'}.`);
    }
    case 'cursor_stalled': {
      if (run.cursor_before === null) return { status: 'not_run', message: 'The stream has no cursor yet.' };
      const past = stalls([...history, run]);
      const streak = past.pop() ?? 0;
      // The stall that is going on must not make itself usual.
      const earlier = past.slice(0, past.length - Math.max(0, streak - 1));
      const usual = watch.algorithm === 'exact' ? undefined : usualBand(earlier, watch.algorithm, watch.sensitivity);
      const tolerated = usual?.high ?? (watch.algorithm === 'exact' ? (watch.sensitivity ?? 1) - 1 : 0);
      const message = streak > 0 ? `The cursor has not moved in ${counted(streak, 'run')}.` : 'The cursor has moved.';
      return verdict(streak > Math.max(0, tolerated), message);
    }
    default:
      return byHistory(FIGURES[watch.signal], watch, run, history);
  }
}

/** `history` holds the stream's earlier loads that succeeded, oldest first. */
export function judgeAnomalies(watches: readonly Watch[], run: StreamRun, history: readonly StreamRun[]): Anomaly[] {
  return watches.map((watch) => ({
    signal: watch.signal,
    stream: run.name,
    severity: watch.severity,
    ...find(watch, run, history),
  }));
}

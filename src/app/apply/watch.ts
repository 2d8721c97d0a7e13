// Holds a run to its budget, and to the runs before it.
import type { StreamRun } from '../../core/model/run.js';
import { listed } from '../../core/model/wording.js';
import { judgeAnomalies } from '../../core/runs/anomalies.js';
import { HISTORY_LENGTH } from '../../core/runs/outliers.js';
import { overruns, totalsOf } from '../../core/runs/tally.js';
import { type Attempt, acquiringOf, refuseLoad } from './job.js';

/** `pending` are streams as they would be after a commit that has yet to be published. */
export async function holdToBudget(
  { recipe, journal, state, key }: Attempt,
  pending: readonly StreamRun[],
): Promise<void> {
  const budget = acquiringOf(recipe)?.budget;
  if (budget === undefined) return;
  const { started_at, streams } = journal.run;
  const month = started_at.slice(0, 7);
  journal.earlierUsage ??= await state.usage(key, recipe.id, month);
  const others = streams.filter(
    ({ name, expose }) => !pending.some((each) => each.name === name && each.expose === expose),
  );
  const own = totalsOf([...others, ...pending]);
  const over = overruns(budget, {
    rows: journal.earlierUsage.rows + own.records_read - own.records_skipped,
    bytes: journal.earlierUsage.bytes + own.bytes,
    seconds: journal.earlierUsage.seconds + journal.seconds,
  });
  if (over.length === 0) return;
  const message = `With this run, ${recipe.id} is over its budget for ${month}: ${listed(over)}.`;
  if (budget.onExceed === 'abort' || pending.length > 0)
    journal.alert('budget_exceeded', budget.onExceed === 'abort' ? 'error' : 'warn', message);
  if (budget.onExceed === 'abort') refuseLoad(message);
  if (pending.length > 0) journal.warn(message);
}

/** Judges streams that have all their rows. `isLive` says that those are published already. */
export async function holdToHistory(
  attempt: Attempt,
  streams: readonly StreamRun[],
  { isLive }: { isLive: boolean },
): Promise<void> {
  const { recipe, journal, state, key, intent, options } = attempt;
  const acquiring = acquiringOf(recipe);
  const isRoutine = intent.kind === 'load';
  // Fixed limits hold for a full refresh too, which history says nothing of.
  const watches = (acquiring?.watches ?? []).filter(
    ({ min, max }) => isRoutine || (intent.kind === 'full_refresh' && (min ?? max) !== undefined),
  );
  if (watches.length === 0 || streams.length === 0) return;
  const runs = await state.runs(key, { build: recipe.id, state: 'succeeded', kind: 'load', limit: HISTORY_LENGTH });
  const refusals: string[] = [];
  for (const stream of streams) {
    const past = runs.flatMap((run) => run.streams.filter(({ name }) => name === stream.name)).reverse();
    // The first load of an incremental stream takes in all its past, and is no measure of those that follow.
    const history = past.filter(({ cursor_before, cursor_after }) => cursor_before !== null || cursor_after === null);
    const baseline = (signal: string) => (signal === 'schema_fingerprint_changed' ? past : history);
    const anomalies = watches.flatMap((watch) => judgeAnomalies([watch], stream, baseline(watch.signal)));
    for (const [index, anomaly] of anomalies.entries()) {
      journal.noteAnomaly(anomaly, index);
      if (anomaly.status !== 'failed') continue;
      const message = `${anomaly.signal} in ${stream.name}: ${anomaly.message}`;
      journal.alert('anomaly', anomaly.severity, message);
      if (anomaly.severity === 'error' && !options.acceptAnomalies) refusals.push(message);
      else if (anomaly.severity !== 'info') journal.warn(message);
    }
  }
  const advice = isLive ? 'Its rows have already landed.' : 'If that is right, land it with --accept-anomalies.';
  if (refusals.length > 0) refuseLoad(`${refusals.join(' ')} ${advice}`);
}

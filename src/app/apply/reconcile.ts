// Brings the state store up to the sink, which is the truth about what committed.
import type { Holding, Sink } from '../../api/sink.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import type { Commit } from '../../core/model/commit.js';
import type { Dataset } from '../../core/model/contract.js';
import type { Recipe } from '../../core/model/recipe.js';
import { totalsOf } from '../../core/runs/tally.js';
import { removeUncommitted } from './dlq-files.js';
import type { Attempt, StatefulJob } from './job.js';

/** Gives a run the counts of a commit that it made and did not live to record. */
async function credit({ state, key }: StatefulJob, commit: Commit): Promise<void> {
  const [run] = await state.runs(key, { id: commit.run });
  if (run === undefined) return;
  const streams = [...run.streams.filter(({ expose }) => expose !== commit.expose), ...commit.tally].map((stream) =>
    stream.state === 'running' ? { ...stream, state: run.state } : stream,
  );
  await state.saveRun(key, { ...run, streams, ...totalsOf(streams) });
}

export async function reconcile(attempt: Attempt, dataset: Dataset, sink: Sink, label: string): Promise<Holding> {
  const { state, key, journal, expected } = attempt;
  await sink.recover?.();
  const holding = await sink.inspect();
  const { commit } = holding;
  if (expected.has(dataset.name) && expected.get(dataset.name) !== (commit?.id ?? null))
    throw new FluidError('stale-plan', `${label} has been written since the plan was made. Plan again.`);
  expected.delete(dataset.name);

  const isOwn = commit?.product === key.product && commit.expose === dataset.name;
  if (isOwn && (await state.lastCommit(key, dataset.name))?.id !== commit.id) {
    if (commit.run === journal.id) journal.adopt(commit);
    else await credit(attempt, commit);
    await state.saveCommit(key, commit);
    journal.log('info', `${label} holds the commit ${commit.id}, which the state did not know.`, 'infra');
  }
  await removeUncommitted(attempt, dataset);
  // Another product's cursors say nothing of this one's source.
  return commit && !isOwn ? { ...holding, commit: { ...commit, streams: {} } } : holding;
}

/** Under a build's lock, any other run of it that says that it is running has died or been displaced. */
export async function closeDeadRuns({ state, key, services }: StatefulJob, recipe: Recipe): Promise<void> {
  const error = 'The run ended without a word: its process was killed, or lost its lock.';
  for (const run of await state.runs(key, { build: recipe.id, state: 'running' })) {
    const streams = run.streams.map((stream) =>
      stream.state === 'running' ? { ...stream, state: 'failed' as const, error } : stream,
    );
    await state.saveRun(key, {
      ...run,
      streams,
      state: 'failed',
      error,
      error_code: 'interrupted',
      finished_at: services.now().toISOString(),
    });
  }
}

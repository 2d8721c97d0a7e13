// Runs a build's runner, and takes what it delivers to the write path.
import type { RunContext, Runner, RunResult, Stream } from '../../api/runner.js';
import { suggest } from '../../core/diagnostics/closest.js';
import { FluidError, interrupted } from '../../core/diagnostics/errors.js';
import type { Dataset } from '../../core/model/contract.js';
import type { Acquiring } from '../../core/model/recipe.js';
import { openPart } from './delivery.js';
import { lineageName } from './destination.js';
import type { Attempt } from './job.js';
import { type Landing, withLandings } from './landing.js';
import { runnerOf, streamsOf } from './preflight.js';
import { baseContext, type FoundSources, streamOf } from './run-context.js';

function placeOf(landing: Landing, name: string): Pick<Stream, 'window' | 'checkpoint'> {
  const {
    cursor,
    replaces,
    attempt: { intent },
  } = landing;
  const { from, to } = landing.windowOf(name) ?? {};
  const window = cursor && { field: cursor.landed.name, kind: cursor.kind, from, to };
  if (replaces || cursor?.readsAll || intent.kind === 'backfill') return { window, checkpoint: undefined };
  const replayed = intent.kind === 'replay' ? intent.of.streams.find((each) => each.name === name) : undefined;
  return {
    window,
    checkpoint:
      (intent.kind === 'replay' ? replayed?.checkpoint_before : landing.placeOf(name)?.checkpoint) ?? undefined,
  };
}

/** Rejects when the signal aborts, though the work may not have stopped. */
function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(interrupted());
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

async function drive(
  attempt: Attempt,
  acquiring: Acquiring,
  runner: Runner,
  landings: ReadonlyMap<Dataset, Landing>,
): Promise<void> {
  const { journal, bench, services, recipe, intent, signal } = attempt;
  const byStream = new Map(
    [...streamsOf(recipe)].flatMap(([dataset, names]) =>
      names.flatMap((name) =>
        [...landings.values()].filter((each) => each.dataset === dataset).map((each) => [name, each] as const),
      ),
    ),
  );
  const found: FoundSources = new Map();
  function landingOf(stream: string): Landing {
    const landing = byStream.get(stream);
    if (landing) return landing;
    throw new FluidError(
      'invalid-plugin',
      `The runner ${runner.name} delivered to "${stream}", which is no stream of ${recipe.id}. ${suggest(stream, [...byStream.keys()])}`,
    );
  }

  // Deliveries go one at a time, and none follows one that failed, whatever the runner does with the rejection.
  let queue: Promise<void> = Promise.resolve();
  let isOver = false;
  const context: RunContext = {
    ...baseContext(attempt, acquiring, signal, found, (message) => journal.warn(message)),
    runId: journal.id,
    streams: [...byStream].map(([name, landing]) => streamOf(acquiring, name, landing.dataset, placeOf(landing, name))),
    scratchPath: bench.scratchPath,
    log: (level, message) =>
      level === 'warn' ? journal.warn(message, 'worker') : journal.log(level, message, 'worker'),
    fieldsOf: async (stream, rows) => [
      ...(await openPart(stream, rows, undefined, { bench, services, found, dataset: landingOf(stream).dataset }))
        .fields,
    ],
    land(stream, rows, checkpoint) {
      if (isOver) return Promise.reject(interrupted());
      queue = queue.then(async () => {
        const landing = landingOf(stream);
        const part = await openPart(stream, rows, checkpoint, { bench, services, found, dataset: landing.dataset });
        const input = journal.inputs.get(stream);
        if (input && acquiring.hooks.includes('emit_lineage_input') && part.fields.length > 0)
          journal.inputs.set(stream, { ...input, fields: part.fields });
        await landing.add(part);
      });
      queue.catch(() => {});
      return queue;
    },
  };

  async function call(): Promise<RunResult> {
    for (const { stream, from, dataset } of (await runner.plan(context)).reads) {
      const location =
        acquiring.source.type.match(/^(file|local|filesystem)$/) && !from.includes('://')
          ? await context.resolvePath(from)
          : from;
      journal.inputs.set(stream, dataset ?? lineageName(location));
      journal.log('info', `Reading ${stream} from ${from}.`);
    }
    return intent.kind === 'replay' ? runner.replay(context, intent.of.run_id) : runner.run(context);
  }
  const outcome = await unlessAborted(call(), signal).catch((error: unknown) => ({ thrown: error }));
  isOver = true;
  await queue;
  const isForeign = attempt.plugins.runners.get(runner.name) === runner;
  const failed = (why: unknown, cause?: unknown): FluidError =>
    new FluidError('runner-failed', `The runner ${runner.name} failed: ${why instanceof Error ? why.message : why}`, {
      cause,
    });
  if (outcome && 'thrown' in outcome)
    throw isForeign && !(outcome.thrown instanceof FluidError)
      ? failed(outcome.thrown, outcome.thrown)
      : outcome.thrown;
  if (outcome?.state !== 'succeeded') throw failed(outcome?.error ?? 'It did not say that it succeeded.');
  for (const landing of landings.values()) await landing.finish();
}

export async function acquire(attempt: Attempt, acquiring: Acquiring): Promise<void> {
  const runner = await runnerOf(attempt, attempt.recipe, acquiring);
  await withLandings(attempt, streamsOf(attempt.recipe), (landings) => drive(attempt, acquiring, runner, landings));
}

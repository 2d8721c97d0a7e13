import assert from 'node:assert/strict';
import type {
  Capability,
  DeploymentMode,
  RunContext,
  Runner,
  RunPlan,
  RunResult,
  SchemaFingerprint,
} from '../api/runner.js';
import { FluidError } from '../core/diagnostics/errors.js';
import type { Run } from '../core/model/run.js';
import type { Trial } from './trial.js';

/** Each call gives a new folder, in which nothing has landed. */
export type InTrial = <T>(work: (trial: Trial) => Promise<T>) => Promise<T>;

const CAPABILITIES: Record<Capability, true> = {
  full_refresh: true,
  incremental_append: true,
  incremental_dedup: true,
  incremental_merge: true,
  cdc: true,
  streaming: true,
  at_most_once: true,
  at_least_once: true,
  exactly_once: true,
  schema_discovery: true,
  schema_evolution: true,
  dlp_scan: true,
};
const MODES: Record<DeploymentMode, true> = { embedded: true, 'bring-your-own': true, managed: true };
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;

function succeeded(run: Run): Run {
  assert.equal(run.state, 'succeeded', `The run failed: ${run.error}`);
  return run;
}

async function holdsTheRows(trial: Trial): Promise<void> {
  assert.deepEqual(await trial.landed(), trial.expected);
}

function endsAsItself(result: RunResult | undefined, { run_id }: Run): void {
  assert.equal(result?.runId, run_id, "The result must have the context's runId.");
  assert.equal(result.state, 'succeeded');
}

/** The context, but that the delivery of this number, counted from 1, fails before anything of it lands. */
function failingAt(context: RunContext, failing: number, count: { deliveries: number }): RunContext {
  return {
    ...context,
    land: (...delivery) =>
      ++count.deliveries === failing
        ? Promise.reject(new FluidError('write-failed', 'The conformance suite refuses this delivery.'))
        : context.land(...delivery),
  };
}

/** By the sentence that each shows to be true. A check throws if it is not. */
export const RUNNER_CHECKS: Readonly<Record<string, (runner: Runner, inTrial: InTrial) => Promise<void>>> = {
  async 'has a name, four methods, and at least one known capability and mode'(runner) {
    assert.match(runner.name, /^\S+$/);
    for (const method of ['plan', 'run', 'replay', 'fingerprint'] as const)
      assert.equal(typeof runner[method], 'function', `${method} is no function.`);
    for (const [key, known] of [
      ['declaredCapabilities', CAPABILITIES],
      ['declaredModes', MODES],
    ] as const) {
      assert.ok(Array.isArray(runner[key]) && runner[key].length > 0, `${key} must be a list of one or more.`);
      for (const each of runner[key]) assert.ok(Object.hasOwn(known, each), `${key} has the unknown ${each}.`);
    }
  },

  'plans the same twice, for each stream, without a secret or a row': (runner, inTrial) =>
    inTrial(async (trial) => {
      const plans: RunPlan[] = [];
      let streams: string[] = [];
      async function plan(context: RunContext): Promise<RunPlan> {
        const made = await runner.plan(context);
        plans.push(structuredClone(made), await runner.plan(context));
        streams = context.streams.map(({ name }) => name);
        return made;
      }
      assert.deepEqual((await trial.plan({ plan })).obstacles, []);
      assert.deepEqual(plans[1], plans[0]);
      assert.deepEqual([...new Set(plans[0]?.reads.map(({ stream }) => stream))].sort(), streams.sort());
    }),

  "lands the rows, ends with the context's run id, and shows among the runs": (runner, inTrial) =>
    inTrial(async (trial) => {
      let result: RunResult | undefined;
      const run = succeeded(await trial.apply({ run: async (context) => (result = await runner.run(context)) }));
      endsAsItself(result, run);
      await holdsTheRows(trial);
      assert.ok((await trial.status()).includes(run.run_id), 'The run was not recorded.');
    }),

  'gives the same fingerprint twice, with columns for each stream, and lands nothing for it': (runner, inTrial) =>
    inTrial(async (trial) => {
      const prints: SchemaFingerprint[] = [];
      const count = { deliveries: 0 };
      let streams: RunContext['streams'] = [];
      async function run(context: RunContext): Promise<RunResult> {
        streams = context.streams;
        for (const _ of [1, 2]) prints.push(structuredClone(await runner.fingerprint(failingAt(context, 1, count))));
        return runner.run(context);
      }
      succeeded(await trial.apply({ run }));
      assert.equal(count.deliveries, 0, 'fingerprint landed rows.');
      assert.deepEqual(prints[1], prints[0]);
      for (const { name } of streams)
        assert.ok(prints[0]?.[name]?.length, `The fingerprint has no columns for ${name}.`);
    }),

  'has lineage events in the shape of OpenLineage': (_, inTrial) =>
    inTrial(async (trial) => {
      const { run_id } = succeeded(await trial.apply());
      assert.deepEqual(
        trial.events.map(({ eventType }) => eventType),
        ['START', 'COMPLETE'],
      );
      for (const { eventTime, producer, schemaURL, run, job, inputs, outputs } of trial.events) {
        assert.ok(Date.parse(eventTime) > 0 && URL.canParse(producer) && URL.canParse(schemaURL));
        assert.ok(UUID.test(run.runId) && run.runId === run_id);
        for (const { namespace, name } of [job, ...inputs, ...outputs])
          assert.ok(
            [namespace, name].every((each) => typeof each === 'string' && each !== ''),
            'A dataset has no name.',
          );
      }
      assert.ok(trial.events.at(-1)?.inputs.length, 'The run has no input.');
    }),

  'leaves the rows as they are on a second run': (_, inTrial) =>
    inTrial(async (trial) => {
      for (const _ of [1, 2]) succeeded(await trial.apply());
      await holdsTheRows(trial);
    }),

  'replays a run, and so delivers the same rows again': (runner, inTrial) =>
    inTrial(async (trial) => {
      const first = succeeded(await trial.apply());
      let result: RunResult | undefined;
      const replay: Runner['replay'] = async (context, runId) => (result = await runner.replay(context, runId));
      const again = succeeded(await trial.replay(first, { replay }));
      endsAsItself(result, again);
      assert.equal(again.records_read, first.records_read, 'The replay read another number of rows.');
      // Without a key or a cursor, nothing can tell a replayed row from a new one.
      assert.deepEqual([...new Set(await trial.landed())], [...new Set(trial.expected)]);
    }),

  async 'ends at a delivery that fails, and goes on from there in the next run'(runner, inTrial) {
    const tryFailing = (failing: number): Promise<number> =>
      inTrial(async (trial) => {
        const count = { deliveries: 0 };
        const { state } = await trial.apply({ run: (context) => runner.run(failingAt(context, failing, count)) });
        if (failing === 0) return count.deliveries;
        assert.equal(state, 'failed', 'The run succeeded although a delivery had failed.');
        assert.equal(count.deliveries, failing, 'The runner delivered more after a failure.');
        succeeded(await trial.apply());
        const mayLose = !runner.declaredCapabilities.some(
          (each) => each === 'at_least_once' || each === 'exactly_once',
        );
        if (!mayLose) await holdsTheRows(trial);
        return count.deliveries;
      });
    if (await inTrial((trial) => trial.writesInPlace())) return;
    const deliveries = await tryFailing(0);
    assert.ok(deliveries > 0, 'The runner delivered nothing.');
    for (const failing of new Set([1, Math.ceil(deliveries / 2), deliveries])) await tryFailing(failing);
  },
};

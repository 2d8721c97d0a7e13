// What the runners of the user's own code share: it is given inputs and places, and held to what it leaves there.
import type { EndedProgram, Json, RunContext, Runner, RunResult, SchemaFingerprint } from '../../../../api/index.js';
import { doubtsOf, judgeMetrics } from './metrics.js';
import { liveOutputs, stagedOutputs } from './outputs.js';
import { parametersOf, refuse, warnOfSecretArguments } from './settings.js';
import type { Handover, Named } from './variables.js';

/** The code of one build, found and ready. */
export interface Launch {
  /** Its file or command. Undefined for code in the contract. */
  readonly origin: string | undefined;
  /** Rejects unless it exits well. */
  start(handover: Handover): Promise<EndedProgram>;
}

/** The code says nothing of its columns before it has run, so they are the contract's. */
export async function declaredColumns({ streams }: RunContext): Promise<SchemaFingerprint> {
  return Object.fromEntries(streams.map(({ name, columns }) => [name, columns]));
}

async function inputsOf(context: RunContext, stated: Json | undefined): Promise<Named[]> {
  if (stated === false) return [];
  if (stated !== undefined && !Array.isArray(stated))
    refuse(`properties.${parametersOf(context).nameOf('inputs')} must be a list, or false for none.`);
  return ((await context.code?.inputs()) ?? []).map(({ name, path }) => [name, path]);
}

/** `ownKeys` are the parameters that the runner reads, and that the code is not given. `find` starts nothing. */
export function codeRunner(
  name: string,
  ownKeys: readonly string[],
  find: (context: RunContext) => Promise<Launch>,
): Runner {
  async function run(context: RunContext): Promise<RunResult> {
    const launch = await find(context);
    warnOfSecretArguments(context);
    const { inputs, ...stated } = parametersOf(context).values;
    const given = Object.fromEntries(Object.entries(stated).filter(([key]) => !ownKeys.includes(key)));
    const outputs = context.writesInPlace ? await liveOutputs(context) : stagedOutputs(context);
    const metrics = `${context.scratchPath()}.json`;
    const { failure } = await launch.start({
      parameters: (await context.reveal(given)) as Record<string, Json>,
      inputs: await inputsOf(context, inputs),
      outputs: outputs.places,
      metrics,
    });
    const { models = [] } = context.code ?? {};
    for (const doubt of doubtsOf(models)) context.log('warn', doubt);
    const tests = await judgeMetrics(models, metrics);
    const { runId } = context;
    // Code may well write nothing for a model that it knows to be bad, and the metric is then the cause to name.
    if (tests.every(({ status }) => status === 'passed')) await outputs.collect(failure);
    else if (context.writesInPlace) {
      // The last run's rows must not count as loaded by this one.
      const error = await outputs.collect(failure).catch(({ message }: Error) => message);
      if (error) return { runId, state: 'failed', error, tests };
    }
    return { runId, state: 'succeeded', tests };
  }

  return {
    name,
    runsCode: true,
    declaredCapabilities: ['full_refresh'],
    declaredModes: ['embedded'],
    declaredOptions: ['model', 'vars', 'language', 'parameters'],
    async plan(context) {
      const { origin } = await find(context);
      const dataset = origin
        ? { namespace: 'file', name: origin }
        : { namespace: 'fluid', name: `${context.product}.${context.build}` };
      const from = origin === undefined ? 'the code in the contract' : origin.replace(/^.*[/\\]/, '');
      return { reads: context.streams.map(({ name: stream }) => ({ stream, from, dataset })) };
    },
    run,
    replay: run,
    fingerprint: declaredColumns,
  };
}

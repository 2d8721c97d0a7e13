// A build whose engine writes the outputs itself. They are audited afterwards, when they are already live.
import { type ErrorCode, FluidError, hasCode } from '../../core/diagnostics/errors.js';
import type { Dataset } from '../../core/model/contract.js';
import type { CheckResult } from '../../core/model/results.js';
import { listed } from '../../core/model/wording.js';
import { startStream } from '../../core/runs/tally.js';
import { check } from '../check/check.js';
import { isAuditable } from './destination.js';
import { drive, requireTestsPassed } from './drive.js';
import type { Attempt, Driven } from './job.js';
import { streamsOf } from './preflight.js';
import { streamOf } from './run-context.js';
import { leaveLoads } from './status.js';

const CODES: Readonly<Record<1 | 2 | 3, ErrorCode>> = { 1: 'load-refused', 2: 'query-failed', 3: 'engine-unavailable' };

function noteWritten({ journal, destinations }: Attempt, dataset: Dataset, rows: number | undefined): void {
  const { label = dataset.name, namespace = '', name = '' } = destinations.get(dataset) ?? {};
  journal.destinations.add(label);
  journal.outputs.set(dataset.name, { namespace, name, dataset, columns: [], kind: 'replace' });
  const stream = startStream(dataset.id ?? dataset.name, dataset.name, undefined, undefined);
  journal.setStream({ ...stream, records: rows ?? 0, records_read: rows ?? 0 });
}

async function audit(attempt: Attempt): Promise<CheckResult | undefined> {
  const { contract, recipe, options, services, signal, journal } = attempt;
  const audited = recipe.outputs.filter(isAuditable);
  for (const { at, name } of recipe.outputs.filter((dataset) => !audited.includes(dataset)))
    journal.unenforced.set(`exposes[${at.at(-1)}].contract`, `${name} was written where it cannot be checked.`);
  const { env, stateRoot, allowNotRun, asServed, memoryLimit } = options;
  const request = { env, stateRoot, allowNotRun, asServed, memoryLimit, signal, record: true, settlesItself: true };
  const datasets = audited.map(({ name }) => name);
  const result = audited.length > 0 ? await check(contract, { ...request, datasets }, services) : undefined;
  journal.noteRules(result?.rules ?? [], { adds: false });
  for (const { message } of result?.warnings ?? []) journal.warn(message);
  for (const dataset of recipe.outputs)
    noteWritten(attempt, dataset, result?.datasets.find(({ name }) => name === dataset.name)?.rows);
  return result;
}

export async function writeInPlace(attempt: Attempt, work: Driven): Promise<void> {
  const { recipe, journal, intent, services } = attempt;
  const refuse = (): never => {
    throw new FluidError('invalid-plugin', `${recipe.id} writes in place, so its runner cannot deliver rows.`);
  };
  const streams = [...streamsOf(recipe)].flatMap(([dataset, names]) =>
    names.map((name) => streamOf(attempt, name, dataset, { window: undefined, checkpoint: undefined })),
  );
  const ways = { streams, found: new Map(), follow: undefined, land: refuse, fieldsOf: refuse };
  const result = await drive(attempt, work, ways).catch((error: unknown) => {
    if (hasCode(error, 'runner-failed', 'query-failed', 'timeout', 'interrupted'))
      journal.warn(
        `${recipe.engine} writes in place. Whatever it wrote before it stopped is live, and was not audited.`,
      );
    throw error;
  });
  if (intent.kind === 'teardown') return;
  const live = `${recipe.engine} writes in place, so the data is already live.`;
  const checked = await audit(attempt).catch((error: unknown) => {
    throw error instanceof FluidError ? new FluidError(error.code, `${error.message} ${live}`) : error;
  });
  await leaveLoads(attempt, recipe, journal, services.now().toISOString());
  if (checked && checked.exitCode !== 0) {
    const unmet = checked.rules.filter(({ severity, status }) => severity === 'blocking' && status !== 'passed');
    const told = listed(unmet.map(({ id, dataset, reason }) => `${id} of ${dataset} (${reason})`));
    journal.alert('quality_gate_failed', 'error', `${listed(unmet.map(({ id }) => id))} did not pass. ${live}`);
    throw new FluidError(CODES[checked.exitCode], `${told} did not pass. ${live}`);
  }
  requireTestsPassed(result, live);
}

// A check's dealings with the state store: the history that it reads, and with `--record` what it leaves there.
import type { State } from '../../api/status-store.js';
import { asFinding, type ErrorCode, FluidError } from '../../core/diagnostics/errors.js';
import { retentionOf } from '../../core/formats/fluid/recipes/cookbook.js';
import type { Contract, Dataset } from '../../core/model/contract.js';
import type { Fact } from '../../core/model/facts.js';
import { type Coverage, OWN_DATA, type Profile, type Series } from '../../core/model/history.js';
import type { CheckResult } from '../../core/model/results.js';
import { needsHistory } from '../../core/model/rule.js';
import { factOfFailure, factsOfCheck } from '../../core/status/evidence.js';
import { factOfProbe, isProbed } from '../../core/status/levels.js';
import type { Services } from '../services.js';
import { productKey, readState, stateAddress, withState } from '../state.js';
import { resolveRegions } from '../status/regions.js';
import { revisionOf } from '../status/revision.js';
import { settle } from '../status/settle.js';
import type { CheckRequest } from './check.js';
import type { CheckedDataset } from './check-dataset.js';
import { judgeByHistory, type Past } from './history.js';
import { selectDatasets, serverOf } from './locate.js';
import { probe } from './probe.js';

/** A check that lets `complete` judge each dataset's rules of history while its engine is open. */
type Checking = (complete: (checked: CheckedDataset) => Promise<CheckedDataset>) => Promise<CheckResult>;

type Options = Omit<CheckRequest, 'rejects'>;

const OF_DATA: readonly ErrorCode[] = ['file-not-found', 'unreadable-file', 'wrong-encoding', 'ambiguous-input'];

/** Data that is found or read otherwise than the contract says is not what its consumers get. */
function isOwnData(options: Options): boolean {
  const { data = [], inputFormat, encoding, delimiter, decimalSeparator, thousandsSeparator } = options;
  const { nullValues, trim, sheet } = options;
  // With `--engine spark`, the address is only of what reads the contract's files.
  const engineUrl = options.engine === 'spark' ? undefined : options.engineUrl;
  const overrides = [
    engineUrl,
    inputFormat,
    encoding,
    delimiter,
    decimalSeparator,
    thousandsSeparator,
    nullValues,
    trim,
    sheet,
  ];
  return data.length === 0 && overrides.every((each) => each === undefined);
}

function coverageOf(contract: Contract, options: Options): Coverage {
  if (!isOwnData(options)) return 'other';
  if (options.where !== undefined) return 'filtered';
  return selectDatasets(contract, options.datasets).length < contract.datasets.length ? 'partial' : 'full';
}

function seriesOf({ servers }: Contract, { name }: Dataset, options: Options): Series {
  const own = options.server === undefined || servers.length < 2 ? OWN_DATA : `server ${options.server}`;
  return { dataset: name, origin: isOwnData(options) ? own : 'other' };
}

/** Whether it reads whole datasets of what consumers get. */
function tellsOfServed(contract: Contract, options: Options): boolean {
  return (
    options.where === undefined &&
    contract.datasets.some((each) => seriesOf(contract, each, options).origin === OWN_DATA)
  );
}

/** The milliseconds of each probe, by the dataset's name. */
type Timings = ReadonlyMap<string, number | null>;

/** A dataset that was to be checked and has no timing was not reached. */
function probesOf(contract: Contract, options: Options, revision: string, at: string, timings: Timings): Fact[] {
  return selectDatasets(contract, options.datasets)
    .filter((dataset) => isProbed(contract, dataset))
    .map(({ name }) => factOfProbe(name, revision, { at, milliseconds: timings.get(name) ?? null }));
}

/**
 * A check that cannot reach the data bears on status too. One that was asked wrongly, or interrupted, does not.
 * Such a check has no result to hold warnings, so where alerts give any, this throws its error with them added.
 */
export async function recordFailure(
  error: unknown,
  contract: Contract,
  options: Options,
  started: Date,
  services: Services,
): Promise<void> {
  if (!(error instanceof FluidError) || error.code === 'interrupted' || !tellsOfServed(contract, options)) return;
  if (error.fault !== 'environment' && !OF_DATA.includes(error.code)) return;
  const revision = revisionOf(contract.source, services);
  const facts = [
    ...selectDatasets(contract, options.datasets).map(({ name }) => factOfFailure(error, name, revision, started)),
    ...probesOf(contract, options, revision, started.toISOString(), new Map()),
  ];
  const address = await stateAddress(contract.source.file, options, services);
  // The check's own error is the one to tell, and it may be of the state.
  await readState(address, services, async (state) => state?.saveFacts(productKey(contract, options.env), facts)).catch(
    asFinding,
  );
  if (options.settlesItself) return;
  const { said } = await settle(contract.id, address, options, services);
  const lines = [error.message, ...said.map((line) => `warning: ${line}`)];
  if (said.length > 0) throw new FluidError(error.code, lines.join('\n'), { cause: error });
}

async function save(
  state: State,
  contract: Contract,
  options: Options,
  result: CheckResult,
  timings: Timings,
  services: Services,
): Promise<void> {
  const key = productKey(contract, options.env);
  // Of a product that is applied, `apply` says what holds: a check may be of a branch that is never merged.
  if ((await state.countRuns(key)) === 0) {
    const contractFile = services.files.beside('.', contract.source.file);
    await state.saveProduct({
      ...key,
      contractFile,
      retention: retentionOf(contract, services.variables),
      budgets: {},
    });
  }
  const revision = revisionOf(contract.source, services);
  if (tellsOfServed(contract, options)) {
    const places = selectDatasets(contract, options.datasets).map(
      (dataset) => [dataset, serverOf(contract, dataset, options)] as const,
    );
    await state.saveFacts(key, [
      ...factsOfCheck(result, revision, await resolveRegions(places, contract.source.file, services)),
      ...probesOf(contract, options, revision, result.startedAt, timings),
    ]);
  }
  await state.saveCheck(key, {
    coverage: coverageOf(contract, options),
    revision,
    server: options.server ?? null,
    result: { ...result, rules: result.rules.map((rule) => ({ ...rule, samples: [] })) },
  });
}

/** Without `record`, nothing is written or created. */
export async function checkWithState(
  contract: Contract,
  options: Options,
  services: Services,
  checking: Checking,
): Promise<CheckResult> {
  const key = productKey(contract, options.env);
  const address = () => stateAddress(contract.source.file, options, services);
  const taken: (readonly [Series, Profile])[] = [];
  const timings = new Map<string, number | null>();
  const leavesProbes = options.record && tellsOfServed(contract, options);
  const withPast = (read: (series: Series) => Promise<Past['profiles']>): Promise<CheckResult> =>
    checking(async (before) => {
      const { dataset, where } = before.scan.frame;
      if (leavesProbes && isProbed(contract, dataset)) timings.set(dataset.name, await probe(before.scan, services));
      if (where !== undefined || !needsHistory(dataset)) return before;
      const series = seriesOf(contract, dataset, options);
      const past = { declared: dataset, profiles: await read(series), isRecorded: options.record ?? false };
      const { checked, profile } = await judgeByHistory(before, past, services);
      if (profile) taken.push([series, profile]);
      return checked;
    });

  if (!options.record) {
    const read = async (series: Series): Promise<Profile[]> =>
      readState(await address(), services, async (state) => (await state?.profiles(key, series)) ?? []);
    return withPast((series) => read(series).catch(asFinding));
  }
  // The store is opened first, so that one that cannot be costs no scan.
  return withState(await address(), services, async (state) => {
    const result = await withPast((series) => state.profiles(key, series));
    await save(state, contract, options, result, timings, services);
    for (const [series, profile] of taken) await state.addProfile(key, series, profile);
    if (options.settlesItself || !tellsOfServed(contract, options)) return result;
    const { said } = await settle(contract.id, await address(), options, services);
    const warnings = said.map((message) => ({ code: 'alert', dataset: null, message }) as const);
    return { ...result, warnings: [...result.warnings, ...warnings] };
  });
}

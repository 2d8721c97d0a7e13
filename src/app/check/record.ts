// A check's dealings with the state store: the history that it reads, and with `--record` what it leaves there.
import type { State } from '../../api/status-store.js';
import { asFinding, FluidError } from '../../core/diagnostics/errors.js';
import { retentionOf } from '../../core/formats/fluid/recipes/cookbook.js';
import type { Contract, Dataset } from '../../core/model/contract.js';
import type { Evidence, Probes } from '../../core/model/facts.js';
import { type Coverage, OWN_DATA, type Profile, type Series } from '../../core/model/history.js';
import type { CheckResult, Warning } from '../../core/model/results.js';
import { needsHistory } from '../../core/model/rule.js';
import type { ProductKey } from '../../core/model/run.js';
import { factsOfCheck, isElsewhere, standingBlocks } from '../../core/status/evidence.js';
import { factOfProbe, isProbed } from '../../core/status/levels.js';
import type { Services } from '../services.js';
import { productKey, readState, stateAddress, withState } from '../state.js';
import { type Bindings, otherDataOf, whereaboutsOf } from '../status/places.js';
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
export function tellsOfServed(contract: Contract, options: Options): boolean {
  return (
    options.where === undefined &&
    contract.datasets.some((each) => seriesOf(contract, each, options).origin === OWN_DATA)
  );
}

export function requireServed(contract: Contract, options: Options): void {
  if (!options.record || !tellsOfServed(contract, options))
    throw new FluidError(
      'usage',
      "--as-served goes with --record, on all the rows of the contract's own data, read as the contract says.",
    );
}

/** A server that cannot be picked is the check's to report. */
export function bindingsOf(contract: Contract, options: Options): Bindings {
  return selectDatasets(contract, options.datasets).map((dataset) => {
    try {
      return [dataset, serverOf(contract, dataset, options)];
    } catch (error) {
      asFinding(error);
      return [dataset, undefined];
    }
  });
}

/** The milliseconds of each probe, by the dataset's name. */
type Timings = ReadonlyMap<string, number | null>;

/** A dataset that was to be checked and has no timing was not reached. */
export function probesOf(
  contract: Contract,
  options: Options,
  revision: string,
  at: string,
  timings: Timings,
): Probes[] {
  return selectDatasets(contract, options.datasets)
    .filter((dataset) => isProbed(contract, dataset))
    .map(({ name }) => factOfProbe(name, revision, { at, milliseconds: timings.get(name) ?? null }));
}

/** A warning for each pass that left a block standing, since it saw another place. */
async function unliftedBy(evidence: readonly Evidence[], key: ProductKey, state: State): Promise<Warning[]> {
  const passes = evidence.filter(({ outcome, isServed }) => outcome === 'sound' && !isServed);
  const served = passes.length > 0 ? await state.served(key) : undefined;
  return passes.flatMap((pass): Warning[] => {
    const { dataset, place } = pass;
    const block = standingBlocks(served?.facts ?? [], [], [{ name: dataset }]).find((each) => isElsewhere(pass, each));
    const message = `${dataset} passed at ${place}, but it is blocked by what was found at ${block?.place}. Check it there or, if this is what is served, give --as-served.`;
    return block ? [{ code: 'other-data', dataset, message }] : [];
  });
}

/** `others` are the datasets that are not the promoted contract's. */
async function save(
  state: State,
  contract: Contract,
  options: Options,
  result: CheckResult,
  { timings, others }: { readonly timings: Timings; readonly others: ReadonlyMap<string, string> },
  services: Services,
): Promise<Warning[]> {
  const key = productKey(contract, options.env);
  // Of a product that is applied, `apply` says what holds: a check may be of a branch that is never merged.
  if (others.size === 0 && (await state.countRuns(key)) === 0) {
    const contractFile = services.files.beside('.', contract.source.file);
    await state.saveProduct({
      ...key,
      contractFile,
      retention: retentionOf(contract, services.variables),
      budgets: {},
    });
  }
  const revision = revisionOf(contract.source.text, services);
  const warnings = [...others].map(([dataset, message]): Warning => ({ code: 'other-data', dataset, message }));
  if (tellsOfServed(contract, options)) {
    const isOwn = ({ dataset }: Evidence | Probes): boolean => !others.has(dataset);
    const seen = await whereaboutsOf(bindingsOf(contract, options), contract.source.file, options.asServed, services);
    const evidence = factsOfCheck(result, revision, seen).filter(isOwn);
    const probes = probesOf(contract, options, revision, result.startedAt, timings).filter(isOwn);
    await state.saveFacts(key, [...evidence, ...probes]);
    warnings.push(...(await unliftedBy(evidence, key, state)));
  }
  await state.saveCheck(key, {
    coverage: others.size > 0 ? 'other' : coverageOf(contract, options),
    revision,
    server: options.server ?? null,
    result: { ...result, rules: result.rules.map((rule) => ({ ...rule, samples: [] })) },
  });
  return warnings;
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
  const withPast = (
    read: (series: Series) => Promise<Past['profiles']>,
    others?: ReadonlyMap<string, string>,
  ): Promise<CheckResult> =>
    checking(async (before) => {
      const { dataset, where } = before.scan.frame;
      if (leavesProbes && isProbed(contract, dataset)) timings.set(dataset.name, await probe(before.scan, services));
      if (where !== undefined || !needsHistory(dataset)) return before;
      const own = seriesOf(contract, dataset, options);
      const series = others?.has(dataset.name) ? { ...own, origin: 'other' } : own;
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
    const doubted = tellsOfServed(contract, options) && !options.asServed ? bindingsOf(contract, options) : [];
    const others = await otherDataOf(doubted, contract.source.file, key, state, services);
    const checked = await withPast((series) => state.profiles(key, series), others);
    const added = await save(state, contract, options, checked, { timings, others }, services);
    const result = { ...checked, warnings: [...checked.warnings, ...added] };
    for (const [series, profile] of taken) await state.addProfile(key, series, profile);
    if (options.settlesItself || !tellsOfServed(contract, options)) return result;
    const { said } = await settle(contract.id, await address(), options, services);
    const warnings = said.map((message) => ({ code: 'alert', dataset: null, message }) as const);
    return { ...result, warnings: [...result.warnings, ...warnings] };
  });
}

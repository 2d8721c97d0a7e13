// `fluid run`: one contract, by its path or its table's name, or a selection in the order of its graph.
import { clashesAmong } from '../../core/catalog/clashes.js';
import { type Output, outputsOf } from '../../core/catalog/data-places.js';
import { inRunningOrder, suppliersOf } from '../../core/catalog/lineage.js';
import { baseOf } from '../../core/catalog/naming.js';
import type { Repository, Table } from '../../core/catalog/repository.js';
import { asFinding, FluidError } from '../../core/diagnostics/errors.js';
import { type Contract, environmentsOf } from '../../core/model/contract.js';
import type { ApplyResult } from '../../core/model/plan.js';
import type { CheckResult } from '../../core/model/results.js';
import type { SelectionResult } from '../../core/model/tables.js';
import { type ApplyOptions, apply } from '../apply/apply.js';
import { check } from '../check/check.js';
import { type CheckOptions, checkMemoryLimit } from '../check/request.js';
import { forgetChecksOf, keepingLookups } from '../check/soundness.js';
import { knownKindOf } from '../connect/server-kind.js';
import { keepingIndexes } from '../index-tree.js';
import { loadContract } from '../load-contract.js';
import { requireEnvironment } from '../load-sound-contract.js';
import type { Services } from '../services.js';
import { type ResolveOptions, resolveTable } from './resolve.js';
import { type ScheduleOptions, schedule } from './schedule.js';
import { type SelectOptions, select } from './select.js';

/** Each option has a flag of the same name on `fluid run`. */
export interface RunTableOptions extends ApplyOptions, ResolveOptions {}

/** Each option has a flag of the same name on `fluid run`. */
export interface RunSelectionOptions
  extends Pick<
      ApplyOptions,
      | 'env'
      | 'stateRoot'
      | 'fullRefresh'
      | 'allowDataLoss'
      | 'allowNotRun'
      | 'acceptAnomalies'
      | 'asServed'
      | 'memoryLimit'
    >,
    SelectOptions,
    ScheduleOptions {}

export interface CheckSelectionOptions
  extends Omit<CheckOptions, 'data' | 'datasets' | 'rejects'>,
    SelectOptions,
    ScheduleOptions {
  /** Only this contract, if it is among those selected. */
  readonly only?: string | undefined;
}

/** Applies a contract. One that has nothing to build is checked, and the result recorded. */
export async function runContract(
  path: string,
  options: RunTableOptions,
  services: Services,
): Promise<ApplyResult | CheckResult> {
  const { source, outputGood, outputBad, env, stateRoot, allowNotRun, asServed, memoryLimit, signal, onProgress } =
    options;
  if ((await services.files.kindOf(path)) === 'folder')
    throw new FluidError(
      'usage',
      `${services.files.label(path)} is a folder. Run what is in it with --root and --all.`,
    );
  const contract = await loadContract(path, env, services);
  if (contract.product.builds.length > 0 || (source ?? outputGood ?? outputBad) !== undefined)
    return apply(path, options, services);
  return check(
    contract,
    { env, stateRoot, allowNotRun, asServed, memoryLimit, signal, onProgress, record: true },
    services,
  );
}

export async function runTable(
  name: string,
  options: RunTableOptions,
  given: Services,
): Promise<ApplyResult | CheckResult> {
  const services = keepingIndexes(given, options.root);
  return runContract((await resolveTable(name, options, services)).path, options, services);
}

/** A contract that has no environments is the same in all. One that lacks only this one is refused when its turn comes. */
async function environmentsFor(
  tables: readonly Table[],
  env: string | undefined,
  services: Services,
): Promise<(table: Table) => string | undefined> {
  if (env === undefined || tables.length === 0) return () => undefined;
  const known = new Map<Table, readonly string[]>();
  for (const table of tables) {
    const contract = await loadContract(table.file, undefined, services).catch(
      (error: unknown) => void asFinding(error),
    );
    if (contract) known.set(table, statedEnvironments(contract));
  }
  requireEnvironment(env, [...new Set([...known.values()].flat())]);
  return (table) => (known.get(table)?.length === 0 ? undefined : env);
}

/** An ODCS server goes by its name only where there is a choice. */
function statedEnvironments(contract: Contract): string[] {
  const [only, other] = contract.servers;
  return only && !other && only.environment === undefined ? [] : environmentsOf(contract);
}

/** Two versions of a product may share a lock, and DuckDB's lock on a file does not part the runs of one process. */
function claimsOf(repository: Repository, table: Table): string[] {
  const databases = [table, ...suppliersOf(repository, table)]
    .flatMap(({ listing }) => listing?.servers ?? [])
    .filter((server) => knownKindOf(server) === 'duckdb');
  return [`product ${table.listing?.id ?? table.file}`, ...databases.map(({ path = '' }) => `file ${baseOf(path)}`)];
}

/** The index knows only the places that hold without an environment. A contract that cannot be loaded fails in its turn. */
async function refuseClashes(
  tables: readonly Table[],
  envOf: (table: Table) => string | undefined,
  services: Services,
): Promise<void> {
  const { files } = services;
  const inEnvironment = new Map<Table, readonly Output[]>();
  for (const table of tables.filter(envOf)) {
    const contract = await loadContract(table.file, envOf(table), services).catch(
      (error: unknown) => void asFinding(error),
    );
    inEnvironment.set(
      table,
      contract ? outputsOf(contract, (path) => files.label(files.beside(table.file, path))) : [],
    );
  }
  const clashes = clashesAmong(tables, (table) => inEnvironment.get(table) ?? table.listing?.outputs ?? []);
  if (clashes.length > 0)
    throw new FluidError('invalid-contract', `Nothing was run. ${clashes.map(({ message }) => message).join('\n')}`);
}

/** Runs the selected contracts, each after those that it reads. What fails is a result, and skips what lies downstream. */
export async function runSelection(options: RunSelectionOptions, given: Services): Promise<SelectionResult> {
  checkMemoryLimit(options.memoryLimit);
  const services = keepingLookups(keepingIndexes(given, options.root));
  const { repository, selected } = await select(options, services);
  const envOf = await environmentsFor(selected, options.env, services);
  await refuseClashes(selected, envOf, services);
  return schedule(
    inRunningOrder(repository, selected),
    selected,
    options,
    (table) =>
      runContract(table.file, { ...options, env: envOf(table) }, services).finally(() =>
        forgetChecksOf(table.file, services),
      ),
    (table) => claimsOf(repository, table),
  );
}

/** Checks the selected contracts. A failure skips nothing, since no check writes what another reads. */
export async function checkSelection(
  { only, ...options }: CheckSelectionOptions,
  given: Services,
): Promise<SelectionResult> {
  const services = keepingLookups(keepingIndexes(given, options.root));
  const all = (await select(options, services)).selected;
  const selected = all.filter(({ file }) => only === undefined || file === services.files.label(only));
  const envOf = await environmentsFor(selected, options.env, services);
  return schedule(new Map(selected.map((table) => [table, []])), selected, options, async (table) => {
    const env = envOf(table);
    return check(await loadContract(table.file, env, services), { ...options, env }, services);
  });
}

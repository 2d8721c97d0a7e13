import { mentions, readsTable, sqlOf } from '../../core/checks/own-sql.js';
import { Unrunnable } from '../../core/checks/unrunnable.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import type { Column, Contract, Dataset } from '../../core/model/contract.js';
import { type Reference, resolveReference } from '../../core/model/reference.js';
import type { Rule } from '../../core/model/rule.js';
import { loadContract } from '../load-contract.js';
import type { Services } from '../services.js';
import { type Location, locateAtUrl, locateOnServer, locateSupportInData } from './locate.js';
import type { CheckOptions } from './request.js';

export interface Parent {
  readonly dataset: Dataset;
  readonly columns: readonly Column[];
}

/** The datasets that are not checked themselves but that rules read: parents, and tables in SQL. */
export interface Support {
  readonly locations: readonly Location[];
  /** What each relationship looks into, or why a rule cannot have the data that it reads. */
  readonly parents: ReadonlyMap<Rule, Parent | Unrunnable>;
}

export async function findSupport(
  contract: Contract,
  checked: readonly Dataset[],
  options: CheckOptions,
  services: Services,
): Promise<Support> {
  const located = new Map<Dataset, Location | FluidError>();
  const contracts = new Map<string, Promise<Contract>>();
  const orRefusal = <T>(work: Promise<T>): Promise<T | FluidError> =>
    work.catch((error: unknown) =>
      error instanceof FluidError && error.fault === 'request' ? error : Promise.reject(error),
    );

  /** Named data comes first. Flags about reading it do not apply to a server's files. */
  async function locate(owner: Contract, dataset: Dataset): Promise<Location> {
    const { server, env, engine, engineUrl, signal } = options;
    const reading = { engine, engineUrl, signal };
    const inDatabase = locateAtUrl(
      owner,
      dataset,
      owner === contract ? options : { ...reading, data: options.data },
      services,
      { isChecked: false },
    );
    if (inDatabase) return inDatabase;
    if (owner !== contract) return locateOnServer(owner, dataset, reading, services);
    if (!options.data?.length) return locateOnServer(owner, dataset, options, services);
    return (
      (await locateSupportInData(owner, dataset, options, services)) ??
      locateOnServer(owner, dataset, { ...reading, server, env }, services)
    );
  }

  /** The reason why a dataset is out of reach, if it is. */
  async function bringIn(owner: Contract, dataset: Dataset): Promise<string | undefined> {
    if (checked.includes(dataset)) return undefined;
    const location = located.get(dataset) ?? (await orRefusal(locate(owner, dataset)));
    located.set(dataset, location);
    return location instanceof FluidError ? location.message : undefined;
  }

  async function contractOf({ file }: Reference): Promise<Contract | FluidError> {
    if (file === undefined) return contract;
    if (/^https?:/.test(file))
      return new FluidError('unsupported-source', 'Contracts are not fetched over the network.');
    const path = services.files.beside(contract.source.file, file);
    if (await services.files.isSame(path, contract.source.file)) return contract;
    const loading = contracts.get(path) ?? loadContract(path, undefined, services);
    contracts.set(path, loading);
    return orRefusal(loading);
  }

  async function parentOf(to: readonly Reference[]): Promise<Parent | Unrunnable> {
    const columns: Column[] = [];
    let dataset: Dataset | undefined;
    for (const reference of to) {
      const owner = await contractOf(reference);
      if (owner instanceof FluidError)
        return new Unrunnable('not_run', `${reference.text} is out of reach. ${owner.message}`);
      const found = resolveReference(owner.datasets, reference);
      if (found === undefined) return new Unrunnable('errored', `"${reference.text}" names no property.`);
      if (dataset !== undefined && dataset !== found.dataset)
        return new Unrunnable('errored', 'The properties of "to" must lie in one object.');
      dataset = found.dataset;
      const obstacle = await bringIn(owner, dataset);
      if (obstacle !== undefined)
        return new Unrunnable('not_run', `The data of ${dataset.name} is out of reach. ${obstacle}`);
      columns.push(found.column);
    }
    return dataset ? { dataset, columns } : new Unrunnable('errored', '"to" names no property.');
  }

  const rules = checked.flatMap((dataset) => dataset.rules);
  const parents = new Map<Rule, Parent | Unrunnable>();
  for (const rule of rules) if (rule.demand.is === 'relationship') parents.set(rule, await parentOf(rule.demand.to));
  const sources = [...rules.flatMap((rule) => sqlOf(rule) ?? []), options.where ?? ''];
  for (const dataset of contract.datasets.filter((each) => sources.some((source) => mentions(source, each)))) {
    const obstacle = await bringIn(contract, dataset);
    if (obstacle === undefined) continue;
    // The engine may have another table of that name, which the SQL would read in its place.
    const reason = `The data of ${dataset.name} is out of reach. ${obstacle}`;
    if (readsTable(options.where ?? '', dataset)) throw new FluidError('usage', `--where cannot be applied. ${reason}`);
    for (const rule of rules)
      if (readsTable(sqlOf(rule) ?? '', dataset)) parents.set(rule, new Unrunnable('not_run', reason));
  }
  return {
    locations: [...located.values()].flatMap((location) => (location instanceof FluidError ? [] : [location])),
    parents,
  };
}

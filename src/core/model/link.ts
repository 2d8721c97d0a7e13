import type { Pointer } from '../diagnostics/position.js';
import type { Contract } from './contract.js';
import type { Stated } from './document.js';
import type { Input } from './product.js';
import { findByName, type Reference } from './reference.js';
import type { Server } from './server.js';

/** A table is its contract's, where one has that name, and else lies on the server of the data that looks into it. */
export interface LinkedTable {
  readonly is: 'table';
  readonly table: string;
  readonly schema: string | undefined;
  readonly catalog: string | undefined;
  readonly written: string;
}

/** By its id or its table's name. One of several datasets has to be named. */
export interface LinkedContract {
  readonly is: 'contract';
  readonly contract: string;
  readonly dataset: string | undefined;
  readonly written: string;
}

/** Reference data, which a contract's SQL calls by this name. */
export interface Link {
  readonly name: string;
  readonly to: LinkedTable | LinkedContract | { readonly is: 'files'; readonly path: string; readonly server: Server };
  /** Undefined for all. */
  readonly columns: readonly string[] | undefined;
  /** A predicate, and a query that calls the filtered rows by the link's name or `source`. */
  readonly filter: string | undefined;
  readonly query: string | undefined;
  /** The columns that lookups and rules take from it. */
  readonly mentions?: readonly Stated[] | undefined;
  /** A hint to Spark that it is small. */
  readonly broadcasts: boolean;
  readonly at: Pointer;
}

/** Whether two links name tables that only their schemas tell apart. */
export function hasNamesake(table: LinkedTable, links: readonly Link[]): boolean {
  return links.some(
    ({ to }) => to.is === 'table' && to.table === table.table && to.schema !== undefined && to.schema !== table.schema,
  );
}

/** What a link makes its contract stand on. */
export function inputOf({ to, at }: Link, all: readonly Link[]): Input[] {
  if (to.is === 'files') return [];
  if (to.is === 'contract') {
    const dataset = to.dataset === undefined ? undefined : { value: to.dataset, at };
    return [{ product: { value: to.contract, at }, dataset, link: {} }];
  }
  const link = { schema: to.schema, hasNamesake: hasNamesake(to, all), mayLackContract: true };
  return [{ product: { value: to.table, at }, dataset: undefined, link }];
}

/** One reading of a reference: a contract's id or table, and the steps within it. */
export interface Reading {
  readonly name: string;
  readonly steps: readonly string[];
}

export type Target =
  | { readonly is: 'own' }
  | { readonly is: 'file'; readonly file: string }
  | { readonly is: 'link'; readonly link: Link; readonly column: string }
  /** An id may hold dots, so the name may end after any step. The longest comes first. */
  | { readonly is: 'named'; readonly readings: readonly Reading[] };

/** Where a relationship leads. */
export function targetOf({ datasets, links }: Pick<Contract, 'datasets' | 'links'>, reference: Reference): Target {
  const { file, steps } = reference;
  if (file !== undefined)
    return /\.(ya?ml|json)$|[\\/${]/i.test(file)
      ? { is: 'file', file }
      : { is: 'named', readings: [{ name: file, steps }] };
  const [first = '', ...path] = steps;
  const link = links?.find(({ name }) => name === first);
  if (link) return { is: 'link', link, column: path.join('.') };
  if (path.length === 0 || findByName(datasets, first)) return { is: 'own' };
  const readings = path.map((_, at) => ({ name: steps.slice(0, at + 1).join('.'), steps: steps.slice(at + 1) }));
  return { is: 'named', readings: readings.reverse() };
}

/** The dataset that a name means in its contract: the one that bears it, or else the only one. */
export function datasetCalled<T>(datasets: readonly T[], bears: (dataset: T) => boolean): T | undefined {
  return datasets.find(bears) ?? (datasets.length === 1 ? datasets[0] : undefined);
}

/** A reading as a reference within the contract that it names. The dataset may have been left out. */
export function within({ datasets }: Pick<Contract, 'datasets'>, { name, steps }: Reading, text: string): Reference {
  if (steps.length > 1 && findByName(datasets, steps[0] ?? '')) return { text, steps };
  const dataset = datasetCalled(datasets, (each) => each === findByName(datasets, name));
  return { text, steps: dataset ? [dataset.name, ...steps] : steps };
}

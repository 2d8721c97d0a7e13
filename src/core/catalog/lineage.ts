// Walks over the graph of a repository. None recurses, so chains may be long.
import { FluidError } from '../diagnostics/errors.js';
import { groupBy } from '../model/group-by.js';
import { type Cycle, cyclesIn } from './cycles.js';
import { titleOf } from './places.js';
import type { Need, Repository, Table } from './repository.js';

export const isLive = ({ standing }: Table): boolean => standing === 'live';

export const suppliersOf = (repository: Repository, table: Table): Table[] => [
  ...new Set(repository.needsOf(table).flatMap(({ suppliers }) => suppliers)),
];

export const consumersOf = (repository: Repository, table: Table): Table[] => [
  ...new Set(repository.needsFor(table).map(({ consumer }) => consumer)),
];

/** `depends_on` says only what comes first, so it is left out where the consumer's contract says more. */
export function needsByConsumer(needs: readonly Need[]): Map<Table, readonly Need[]> {
  return new Map(
    [...groupBy(needs, ({ consumer }) => consumer)].map(([consumer, all]) => {
      const stated = all.filter(({ kind }) => kind !== 'depends_on');
      return [consumer, stated.length > 0 ? stated : all];
    }),
  );
}

/** The tables and all that they lead to, nearest first, each with the one from which it was reached. */
export function reach(
  start: readonly Table[],
  next: (table: Table) => readonly Table[],
): Map<Table, Table | undefined> {
  const reached = new Map<Table, Table | undefined>(start.map((table) => [table, undefined]));
  for (const table of reached.keys()) for (const each of next(table)) if (!reached.has(each)) reached.set(each, table);
  return reached;
}

/**
 * What must have run before a table does. Two tables may hold keys into each other, so a relationship counts only
 * where it leads to a table that does not, in turn, need this one.
 */
function prerequisitesOf(repository: Repository, table: Table): Table[] {
  const leadsBack = (supplier: Table): boolean => reach([supplier], (each) => suppliersOf(repository, each)).has(table);
  return repository
    .needsOf(table)
    .flatMap(({ kind, suppliers }) =>
      suppliers.filter((each) => isLive(each) && !(kind === 'relationship' && leadsBack(each))),
    );
}

/** The circles among these tables, each with the need that closes it. */
export function cyclesAmong(repository: Repository, tables: readonly Table[]): Cycle<{ need: Need }>[] {
  const titles = new Map(tables.map((table) => [table.file, titleOf(table)]));
  const edgesOf = (table: Table) => {
    const needs = repository.needsOf(table).filter(({ kind }) => kind !== 'relationship');
    const edges = needs.flatMap((need) => need.suppliers.map(({ file }) => [file, { value: file, need }] as const));
    return [...new Map(edges.toReversed()).values()];
  };
  return cyclesIn(new Map(tables.map((table) => [table.file, edgesOf(table)])), (file) => titles.get(file) ?? file);
}

/** The selected tables and those that lie between two of them, each after its prerequisites. */
export function inRunningOrder(repository: Repository, selected: readonly Table[]): Map<Table, Table[]> {
  const below = reach(selected, (table) => consumersOf(repository, table));
  const before = (table: Table): Table[] => [
    ...new Set(prerequisitesOf(repository, table).filter((supplier) => below.has(supplier))),
  ];
  const prerequisites = new Map([...reach(selected, before).keys()].map((table) => [table, before(table)]));
  const waiting = new Map([...prerequisites].map(([table, all]) => [table, new Set(all)]));
  const ordered = new Map([...prerequisites].filter(([, all]) => all.length === 0));
  for (const table of ordered.keys()) {
    for (const consumer of consumersOf(repository, table)) {
      const rest = waiting.get(consumer);
      if (rest?.delete(table) && rest.size === 0) ordered.set(consumer, prerequisites.get(consumer) ?? []);
    }
  }
  if (ordered.size === prerequisites.size) return ordered;
  const [cycle] = cyclesAmong(repository, [...prerequisites.keys()]);
  throw new FluidError('invalid-contract', `These tables wait for each other, so none was run: ${cycle?.route}.`);
}

import { consumersOf, needsByConsumer, reach } from '../../core/catalog/lineage.js';
import { BY_FULL_NAME, refuseAmbiguous } from '../../core/catalog/names.js';
import { ofVersion } from '../../core/catalog/naming.js';
import { describePlace } from '../../core/catalog/places.js';
import { type Need, preferLive, type Repository, type Table } from '../../core/catalog/repository.js';
import { suggest } from '../../core/diagnostics/closest.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import { mayReadColumn } from '../../core/formats/column-use.js';
import { allColumns, type Column } from '../../core/model/contract.js';
import { findColumn, isColumnCalled } from '../../core/model/reference.js';
import type { Dependant, Impact } from '../../core/model/tables.js';
import { listed } from '../../core/model/wording.js';
import type { Services } from '../services.js';
import { openRepository } from './list.js';
import { type ResolveOptions, tablesCalled } from './resolve.js';

/** A column, a dataset, or a column of one dataset. */
interface Part {
  readonly datasetNames: readonly string[];
  readonly column: Column | undefined;
}

/** An id may hold dots, so the longest start that names a table is taken for it. */
function split(target: string, { called }: Repository, options: ResolveOptions): [name: string, steps: string[]] {
  const steps = target.split('.');
  const length = steps.findLastIndex((_, last) => called(steps.slice(0, last + 1).join('.'), options).length > 0) + 1;
  return length === 0 ? [target, []] : [steps.slice(0, length).join('.'), steps.slice(length)];
}

function partsOf({ listing }: Table, steps: readonly string[]): Part[] {
  return (listing?.datasets ?? []).flatMap(({ names, columns }) => {
    const isNamed = names.includes(steps[0] ?? '');
    const column = findColumn(columns, steps) ?? (isNamed ? findColumn(columns, steps.slice(1)) : undefined);
    return column || (isNamed && steps.length === 1) ? [{ datasetNames: names, column }] : [];
  });
}

function reads({ dataset, columns, consumer, kind }: Need, { datasetNames, column }: Part): boolean {
  if (dataset !== undefined && !datasetNames.includes(dataset)) return false;
  if (column === undefined) return true;
  if (columns?.some((name) => isColumnCalled(column, name))) return true;
  if (kind === 'relationship' || consumer.listing === undefined) return consumer.listing === undefined;
  return mayReadColumn(consumer.listing.source, column, columns !== undefined);
}

/** The live contracts that would break if a table, or one column of it, went away. */
export async function impact(target: string, options: ResolveOptions, services: Services): Promise<Impact> {
  const repository = await openRepository(options, services);
  const [name, steps] = split(target, repository, options);
  const versions = tablesCalled(name, repository, options, services.files);
  const { contractVersion } = options;
  const tables =
    contractVersion === undefined
      ? preferLive(versions)
      : ofVersion(versions, contractVersion, ({ version }) => version);
  if (tables.length === 0) throw new FluidError('unknown-name', `${name} has no version ${contractVersion}.`);
  const areOneTable = (key: (table: Table) => string): boolean => new Set(tables.map(key)).size === 1;
  if (!areOneTable(({ family }) => family) && !areOneTable(({ listing, file }) => listing?.id ?? file))
    refuseAmbiguous(name, tables, BY_FULL_NAME);

  const column = steps.length === 0 ? null : steps.join('.');
  if (column !== null && tables.every((table) => partsOf(table, steps).length === 0)) {
    const known = tables.flatMap(
      ({ listing }) => listing?.datasets.flatMap(({ columns }) => allColumns(columns)) ?? [],
    );
    const advice = suggest(column, [...new Set(known.map(({ label }) => label))]);
    throw new FluidError('unknown-name', `${name} has no column "${column}". ${advice}`);
  }

  const readersOf = (table: Table): Table[] => {
    if (column === null || !tables.includes(table)) return consumersOf(repository, table);
    const parts = partsOf(table, steps);
    return [...needsByConsumer(repository.needsFor(table))].flatMap(([consumer, needs]) =>
      needs.some((need) => parts.some((part) => reads(need, part))) ? [consumer] : [],
    );
  };
  const reached = reach(tables, readersOf);
  const depths = new Map<Table, number>();
  const describe = (table: Table, through: Table): Dependant => {
    const depth = (depths.get(through) ?? 0) + 1;
    depths.set(table, depth);
    const { id = null, owner = null } = table.listing ?? {};
    return { ...describePlace(table), id, owner, depth, through: through.name.table };
  };
  const { unread } = repository;
  return {
    tables: tables.map(describePlace),
    column,
    affected: [...reached].flatMap(([table, through]) => (through ? [describe(table, through)] : [])),
    unaffected: tables.flatMap((table) =>
      consumersOf(repository, table).flatMap((each) => (reached.has(each) ? [] : [describe(each, table)])),
    ),
    warnings: unread.length > 0 ? [`Consumers were not sought in ${listed(unread, 5)}, which cannot be read.`] : [],
  };
}

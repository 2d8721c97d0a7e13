// The datasets that have semantics, the joins between them, and expressions over their rows.
import { FluidError, hasCode } from '../../../diagnostics/errors.js';
import type { Column } from '../../../model/contract.js';
import type { Offer } from '../../../model/offer.js';
import type { Dimension } from '../../../model/semantic-model.js';
import { hasVariable } from '../../../model/variable.js';
import { translate } from '../../../semantics/expression.js';
import { truncated } from '../../../semantics/periods.js';
import { findNamed } from '../../../semantics/reading.js';
import type { Sql } from '../../../sql/sql.js';
import type { Ledger } from '../ledger.js';
import { gap, type Join, type Table } from './parts.js';

export const unusable = (message: string): FluidError => new FluidError('invalid-contract', message);

/** The result of `work`. Where the contract does not allow one, the element is reported as dropped. */
export function attempt<T>({ dataset }: Offer, name: string, ledger: Ledger, work: () => T): T[] {
  try {
    return [work()];
  } catch (error) {
    if (!hasCode(error, 'invalid-contract')) throw error;
    ledger.tell('dropped', dataset, name, error.message);
    return [];
  }
}

export function columnIn({ columns }: Offer, name: string): Column | undefined {
  return findNamed(columns, name) ?? columns.find((each) => each.physicalName.toLowerCase() === name.toLowerCase());
}

/** `other` says what a name that is no column stands for. */
export function overRows(offer: Offer, source: string, label: string, other?: (name: string) => Sql | undefined): Sql {
  if (hasVariable(source)) throw unusable(`${label} holds a variable, which an export does not resolve.`);
  const tableNames = [offer.dataset.name, offer.dataset.physicalName].map((each) => each.toLowerCase());
  const resolve = (name: string): Sql | undefined => {
    const column = columnIn(offer, name);
    return column ? gap({ column }) : other?.(name);
  };
  const isTable = (name: string): boolean => !columnIn(offer, name) && tableNames.includes(name.toLowerCase());
  return translate(source, { resolve, isTable }, label).sql;
}

export function tableOf(offer: Offer, ledger: Ledger): Table {
  const read = <T extends { name: string }, Read>(all: readonly T[], work: (each: T) => Read): Map<T, Read> =>
    new Map(all.flatMap((each) => attempt(offer, each.name, ledger, () => [each, work(each)] as const)));
  return {
    offer,
    entities: read(offer.semantics.entities, ({ expressions }) =>
      expressions.map((each) => overRows(offer, each, 'The entity')),
    ),
    dimensions: read(offer.semantics.dimensions, ({ expression }) => overRows(offer, expression, 'The dimension')),
  };
}

export function joinsAmong(tables: readonly Table[]): Join[] {
  return tables.flatMap((from) =>
    [...from.entities.keys()].flatMap((entity) =>
      tables.flatMap((to) => {
        const key = [...to.entities.keys()].find(({ name, type }) => name === entity.joinsTo && type !== 'foreign');
        const fits = key !== entity && key?.expressions.length === entity.expressions.length;
        return key && fits ? [{ from, entity, to, key }] : [];
      }),
    ),
  );
}

export const dimensionIn = ({ dimensions }: Table, name: string | undefined): Dimension | undefined =>
  findNamed([...dimensions.keys()], name ?? '');

export const grainOf = ({ type, grain }: Dimension): Dimension['grain'] =>
  type === 'time' ? (grain ?? 'day') : undefined;

export function atGrain(dimension: Dimension, value: Sql): Sql {
  const grain = grainOf(dimension);
  return grain ? truncated(value, grain) : value;
}

/** A dimension as a filter names it: `status`, or `customer__region` through entities. */
export function dimensionNamed(table: Table, name: string, joins: readonly Join[]): Sql | undefined {
  const own = dimensionIn(table, name);
  const value = own && table.dimensions.get(own);
  if (value) return atGrain(own, value);
  if (!/^[^_].*__./.test(name)) {
    if (!joins.some(({ to }) => to !== table && dimensionIn(to, name))) return undefined;
    throw unusable(`It names "${name}" of another dataset. An export needs the way there, as in entity__${name}.`);
  }
  const steps = name.split('__');
  const routes = steps.slice(0, -1).reduce<Join[][]>(
    (sofar, step) =>
      sofar.flatMap((route) => {
        const onward = joins.filter(
          ({ from, entity }) => from === (route.at(-1)?.to ?? table) && findNamed([entity], step),
        );
        return [...onward.map((join) => [...route, join]), route].filter(
          (each) => each !== route || findNamed([...(route.at(-1)?.to ?? table).entities.keys()], step),
        );
      }),
    [[]],
  );
  for (const route of routes) {
    const end = route.at(-1)?.to ?? table;
    const dimension = dimensionIn(end, steps.at(-1));
    if (dimension === undefined) continue;
    return end === table ? dimensionNamed(table, dimension.name, []) : gap({ reach: { route, table: end, dimension } });
  }
  throw unusable(`It needs the dimension "${name}", which is not in the export.`);
}

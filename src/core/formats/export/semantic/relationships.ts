// Keys and joins for the targets that state them over columns, and know neither entities nor grains.
import type { Column } from '../../../model/contract.js';
import type { Entity } from '../../../model/semantic-model.js';
import type { Outline } from './outline.js';
import { bareColumn, type Join, type Table } from './parts.js';
import { grainOf } from './tables.js';

export interface Relationship extends Join {
  readonly columns: readonly Column[];
  readonly keys: readonly Column[];
}

const spell = (columns: readonly Column[]): string => JSON.stringify(columns.map(({ name }) => name));

function columnsOf({ entities }: Table, entity: Entity): Column[] | undefined {
  const columns = (entities.get(entity) ?? []).flatMap((each) => bareColumn(each) ?? []);
  return columns.length === entity.expressions.length ? columns : undefined;
}

export function keysOf(table: Table, { ledger, tell }: Outline): { primary: Column[] | undefined; unique: Column[][] } {
  const keys = new Map<string, { columns: Column[]; isPrimary: boolean }>();
  for (const entity of table.entities.keys()) {
    const columns = columnsOf(table, entity);
    if (columns === undefined)
      tell('dropped', table, entity.name, 'The entity is an expression, and keys and joins can only be of columns.');
    else if (entity.type !== 'foreign' && !keys.get(spell(columns))?.isPrimary)
      keys.set(spell(columns), { columns, isPrimary: entity.type === 'primary' });
  }
  const { dataset } = table.offer;
  const primary = [...keys.values()].find(({ isPrimary }) => isPrimary)?.columns;
  if (primary && spell(primary) === spell(ledger.promisesOf(dataset).key))
    ledger.lose('approximated', dataset, 'key', 'is declared, and not enforced');
  return { primary, unique: [...keys.values()].map(({ columns }) => columns).filter((each) => each !== primary) };
}

/** A join of one row to one is given once. */
export function relationshipsOf({ tables, joins, ledger, tell }: Outline): Relationship[] {
  for (const table of tables) {
    for (const entity of table.entities.keys())
      if (entity.type === 'foreign' && !joins.some((join) => join.entity === entity))
        tell('dropped', table, entity.name, 'The entity joins to no dataset of this export.');
  }
  return joins.flatMap((join, index) => {
    const [columns, keys] = [columnsOf(join.from, join.entity), columnsOf(join.to, join.key)];
    const stated = ledger.promisesOf(join.from.offer.dataset).foreignKeys;
    for (const key of stated.filter((each) => columns && spell(each.columns) === spell(columns)))
      ledger.lose('approximated', key, 'whole', 'is declared, and not enforced');
    const isReversed = joins.slice(index).some(({ entity, key }) => entity === join.key && key === join.entity);
    return columns && keys && !isReversed ? [{ ...join, columns, keys }] : [];
  });
}

/** Reports how a query for a time differs where a dimension is only its expression. */
export function tellOfTimes({ tables, tell }: Outline): void {
  for (const table of tables) {
    for (const [dimension, value] of table.dimensions) {
      const grain = grainOf(dimension);
      if (grain && !(grain === 'day' && bareColumn(value)?.type.kind === 'date'))
        tell('approximated', table, dimension.name, `It has no grain there, so a query must cut it to the ${grain}.`);
    }
    const times = new Set(table.offer.semantics.measures.flatMap(({ timeDimension }) => timeDimension ?? []));
    for (const name of times)
      tell('dropped', table, name, 'It is not the time of its measures there: a query must name it, not metric_time.');
  }
}

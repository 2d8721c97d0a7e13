// A result on a server, in the types in which it lands there.

import { createFrame, type Delivery, type Frame } from '../checks/frame.js';
import { anySpot } from '../checks/reach.js';
import type { LandedColumn } from '../model/commit.js';
import type { Column, Dataset } from '../model/contract.js';
import type { Rule } from '../model/rule.js';
import { storageFor } from '../model/storage-for.js';
import type { SourceColumn } from '../sql/source.js';
import { cast, NULL, type Sql, sql } from '../sql/sql.js';
import { isSameStorage } from './landed-types.js';
import { impliedRule } from './shape.js';

export interface SiteColumn extends LandedColumn {
  readonly value: Sql;
  /** Whether the value is to be cast to the server's type for `storage`. If not, it keeps the type that it has. */
  readonly isCast: boolean;
}

/** The dataset's rules, with a blocking one on the type of each column: a value of another type would land as a null. */
export function typesBlocking(dataset: Dataset): Rule[] {
  const isHeld = (column: Column): boolean =>
    dataset.rules.some(
      ({ demand, columns, severity }) => demand.is === 'type' && columns[0] === column && severity === 'blocking',
    );
  const loose = dataset.columns.filter((column) => column.type.kind !== 'any' && !isHeld(column));
  return [...dataset.rules, ...loose.map((column) => impliedRule(dataset, column, 'type', 'type'))];
}

const asItIs = ({ name, storage, native, sql: value }: SourceColumn): SiteColumn => ({
  name,
  storage,
  value: native ?? value,
  isCast: false,
});

/** A type that leaves room, such as a bare number, takes the value as the server gave it. */
function landedColumn(frame: Frame, column: Column): SiteColumn {
  const { type, physicalName: name } = column;
  const cell = frame.source.columns.find((each) => each.name === name);
  const storage = storageFor(type, column.typeName, cell?.storage);
  if (cell === undefined) return { name, storage, value: cast(NULL, 'text'), isCast: true };
  const isOpen =
    ['any', 'object', 'array', 'map', 'json', 'binary'].includes(type.kind) ||
    (type.kind === 'number' && (type.digits ? type.digits.precision > 38 : !type.floatBits)) ||
    (type.kind === 'integer' && (type.width?.bits ?? 0) > 64) ||
    // A server's timestamp has no room for nanoseconds.
    (storage.kind === 'timestamp' && storage.nanoseconds);
  if (isOpen) return asItIs(cell);
  const isExact = ['integer', 'decimal', 'numeric'].includes(cell.storage.kind);
  const needsNoReading = isSameStorage(cell.storage, storage) || (isExact && ['number', 'integer'].includes(type.kind));
  return { name, storage, value: needsNoReading ? cell.sql : anySpot(frame.reach(column)).value().typed, isCast: true };
}

/** The declared columns and then the others, with the relation that their values come from. Every type must have been kept. */
export function landedInPlace(delivery: Delivery): { columns: SiteColumn[]; from: Sql } {
  const { dataset, source } = delivery;
  const sizes = dataset.columns.flatMap((column) =>
    column.type.kind === 'number' && column.type.digits ? [[column, column.type.digits] as const] : [],
  );
  const frame = createFrame(delivery, new Map(sizes));
  const declared = dataset.columns.map((column) => landedColumn(frame, column));
  const others = source.columns.filter((cell) => !declared.some(({ name }) => name === cell.name)).map(asItIs);
  const columns = [...declared, ...others];
  const values = columns.map(({ value }) => value);
  return { columns, from: sql`${frame.layers.over(source.relation, values)} AS result` };
}

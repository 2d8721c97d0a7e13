import type { Digits } from '../model/column-type.js';
import type { Column, Dataset } from '../model/contract.js';
import type { Link } from '../model/link.js';
import type { ReadSettings } from '../model/server.js';
import type { Dialect } from '../sql/dialect.js';
import { createLayers, type Layers } from '../sql/layers.js';
import type { Source } from '../sql/source.js';
import { cast, NULL, type Sql } from '../sql/sql.js';
import { type Reach, reachOf, reachOfChild } from './reach.js';
import { underSqlNames } from './sql-names.js';
import { inOwnType, typedValue } from './typed.js';
import { orUnrunnable, Unrunnable } from './unrunnable.js';
import { type Cell, cellText, type ReadContext, type Value } from './values/value.js';

/** A dataset and the data that was found for it. */
export interface Delivery {
  readonly dataset: Dataset;
  readonly source: Source;
  readonly settings: ReadSettings;
  /** Of the engine that holds it. */
  readonly dialect: Dialect;
  /** A SQL predicate that picks the rows to check. */
  readonly where?: string | undefined;
  /** The link by which SQL sees these rows, and whether they have been through its filter and query already. */
  readonly link?: Link | undefined;
  readonly isShaped?: boolean | undefined;
}

export type Sizes = ReadonlyMap<Column, Digits | 'double'>;

/** A delivery read through its contract: what every rule's SQL is built from. */
export interface Frame extends Delivery {
  readonly layers: Layers;
  reach(column: Column): Reach;
  /** Whether the data lacks this top-level column, which then reads as null. */
  lacks(column: Column): boolean;
  /** The columns as a contract's own SQL sees them: typed, under their physical and logical names. */
  namedColumns(): readonly NamedColumn[];
}

export interface NamedColumn {
  readonly name: string;
  readonly sql: Sql;
  readonly column?: Column;
}

const ABSENT: Cell = { sql: cast(NULL, 'text'), storage: { kind: 'text', origin: 'printed' } };

export function createFrame(delivery: Delivery, sizes: Sizes = new Map()): Frame {
  const { dataset, source, settings } = delivery;
  const layers = createLayers();
  const cells = new Map(source.columns.map((column) => [column.name, column]));
  const parents = new Map<Column, Column>();
  const adopt = (parent: Column): void => {
    for (const child of parent.children) parents.set(child, parent);
    parent.children.forEach(adopt);
  };
  dataset.columns.forEach(adopt);
  const reaches = new Map<Column, Reach>();
  const contextOf = (column: Column): ReadContext => ({ share: layers.share, settings, size: sizes.get(column) });

  function reach(column: Column): Reach {
    const known = reaches.get(column);
    if (known) return known;
    const context = contextOf(column);
    const parent = parents.get(column);
    const found = parent
      ? reachOfChild(reach(parent), column, context)
      : reachOf(column, cells.get(column.physicalName) ?? ABSENT, context);
    reaches.set(column, found);
    return found;
  }

  function typed(column: Column): Sql {
    const found = reach(column);
    const cell = cells.get(column.physicalName);
    const read = (value: Value): Sql => inOwnType(column, cell, value) ?? typedValue(column, value, contextOf);
    const value = found.many ? undefined : orUnrunnable(() => read(found.spot.value()));
    return value === undefined || value instanceof Unrunnable ? (cell?.native ?? cellText(cell ?? ABSENT)) : value;
  }

  function namedColumns(): NamedColumn[] {
    const declared = dataset.columns.map((column) => ({ column, sql: typed(column) }));
    const all = [
      ...declared.map((each) => ({ ...each, name: each.column.physicalName })),
      ...declared.map((each) => ({ ...each, name: each.column.name })),
      ...source.columns.map((cell) => ({
        name: cell.name,
        sql: cell.native ?? (cell.storage.kind === 'json' ? cellText(cell) : cell.sql),
      })),
    ];
    return underSqlNames(all, delivery.dialect);
  }

  return {
    ...delivery,
    layers,
    reach,
    lacks: (column) => !parents.has(column) && !cells.has(column.physicalName),
    namedColumns,
  };
}

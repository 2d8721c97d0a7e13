// The columns and rules with which one commit lands.
import { suggest } from '../diagnostics/closest.js';
import { FluidError } from '../diagnostics/errors.js';
import type { LandedColumn } from '../model/commit.js';
import { type Column, type Dataset, primaryKeyOf } from '../model/contract.js';
import { type CursorKind, cursorKind } from '../model/cursor.js';
import { findByName } from '../model/reference.js';
import type { Rule } from '../model/rule.js';
import type { Storage } from '../model/storage.js';
import { asLanding, landedColumn } from './landed-types.js';
import { plainColumn } from './landed-values.js';

export interface Slot {
  /** With a type that a value has only if it can land unchanged. */
  readonly column: Column;
  readonly landed: LandedColumn;
  readonly isPersonal: boolean;
  readonly index: number;
}

export interface Shape {
  /** The expose with the columns of `slots`, and with its rules and the build's gates on those. */
  readonly dataset: Dataset;
  readonly slots: readonly Slot[];
  readonly key: readonly Slot[];
  /** The column that says which stream a row came from. */
  readonly stream: Slot | undefined;
  readonly cursor: (Slot & { readonly kind: CursorKind }) | undefined;
}

export interface ShapeRequest {
  readonly dataset: Dataset;
  readonly personal: ReadonlySet<Column>;
  /** The source's columns, with how it holds those that have a type of their own. */
  readonly delivered: ReadonlyMap<string, Storage | undefined>;
  /** The columns of the rows that stay. */
  readonly held: readonly LandedColumn[];
  readonly cursorField: string | undefined;
  readonly streamColumn: Column | undefined;
  gates(dataset: Dataset): readonly Rule[];
}

/** A column that has landed is kept, even if it has left the contract and the source. */
export function shapeOf(request: ShapeRequest): Shape {
  const { dataset, personal, delivered, held, cursorField, streamColumn, gates } = request;
  const columns = new Map(dataset.columns.map((column) => [column.physicalName.toLowerCase(), column]));
  for (const name of [...held.map((column) => column.name), ...delivered.keys()])
    if (!columns.has(name.toLowerCase())) columns.set(name.toLowerCase(), plainColumn(name));
  const stated = [...columns.values()];
  const slots = stated.map((column, index): Slot => {
    const earlier = held.find(({ name }) => name.toLowerCase() === column.physicalName.toLowerCase());
    const landed = landedColumn(column, delivered.get(column.physicalName), earlier?.storage);
    return { column: asLanding(column, landed), landed, isPersonal: personal.has(column), index };
  });

  const landing = (column: Column): Column => slots[stated.indexOf(column)]?.column ?? column;
  const own = dataset.rules.map((rule): Rule => ({ ...rule, columns: rule.columns.map(landing) }));
  const untyped = slots.filter(
    ({ column }) =>
      column.type.kind !== 'any' &&
      !own.some((rule) => rule.demand.is === 'type' && rule.columns[0] === column && rule.severity === 'blocking'),
  );
  const shaped = {
    ...dataset,
    columns: slots.map(({ column }) => column),
    rules: [...own, ...untyped.map(({ column }) => impliedRule(dataset, column, 'type', 'type'))],
  };
  const keyColumns = primaryKeyOf({ rules: own });
  const cursor = cursorField === undefined ? undefined : cursorSlot(slots, cursorField, dataset);
  return {
    dataset: {
      ...shaped,
      rules: [
        ...shaped.rules,
        ...(cursor ? [impliedRule(dataset, cursor.column, 'cursor', 'required')] : []),
        ...gates(shaped),
      ],
    },
    slots,
    key: keyColumns.flatMap((column) => slots.filter((slot) => slot.column === column)),
    stream: streamColumn && slots[stated.indexOf(streamColumn)],
    cursor,
  };
}

/** A rule that no contract has to state, since a row that breaks it cannot land. */
export function impliedRule(dataset: Dataset, column: Column, kind: string, is: 'type' | 'required'): Rule {
  const id = `${dataset.name}.${column.label}.${kind}`;
  return { id, kind, severity: 'blocking', columns: [column], demand: { is }, at: dataset.at };
}

function cursorSlot(slots: readonly Slot[], field: string, dataset: Dataset): Shape['cursor'] {
  const columns = slots.map(({ column }) => column);
  const slot = slots.find(({ column }) => column === findByName(columns, field));
  const refuse = (problem: string): never => {
    throw new FluidError('invalid-contract', `The cursor_field "${field}" ${problem}`);
  };
  if (slot === undefined)
    return refuse(
      `is no column of ${dataset.name}. ${suggest(
        field,
        columns.map(({ name }) => name),
      )}`,
    );
  // As text, 10 would come before 9, and rows would be lost.
  if (slot.column.type.kind === 'any') refuse(`needs a type. Declare it in the schema of ${dataset.name}.`);
  return { ...slot, kind: cursorKind(slot.landed.storage) ?? refuse('must be a time, a number or a text.') };
}

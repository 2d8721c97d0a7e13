import { describeType } from '../model/column-type.js';
import type { Column } from '../model/contract.js';
import { foldName } from '../model/names.js';
import { pairBy } from './pairing.js';
import {
  BOTH,
  CONSUMER,
  type ColumnRule,
  type DatasetSide,
  type Difference,
  NOBODY,
  type Pair,
  PRODUCER,
} from './rule.js';
import { enumValues, otherConstraints } from './rules/allowed-values.js';
import { columnNotes } from './rules/column-notes.js';
import { columnType } from './rules/column-type.js';
import { ranges, sizes } from './rules/limits.js';
import { nullability } from './rules/nullability.js';

const COLUMN_RULES: readonly ColumnRule[] = [
  columnType,
  nullability,
  sizes,
  ranges,
  enumValues,
  otherConstraints,
  columnNotes,
];

export interface ColumnDifference extends Difference {
  /** As it was, if it was there before. */
  readonly column?: Column | undefined;
}

/** The differences at every depth, and what each old column has become. */
export function compareColumns(sides: Pair<DatasetSide>): {
  differences: ColumnDifference[];
  successors: Map<Column, Column>;
} {
  const differences: ColumnDifference[] = [];
  const successors = new Map<Column, Column>();

  function compareSiblings(old: readonly Column[], current: readonly Column[]): void {
    const places = new Map(
      [old, current].flatMap((columns) => columns.map((column, index) => [column, index] as const)),
    );
    const { pairs, removed, added } = pairBy(
      old,
      current,
      ({ id }) => id,
      ({ name }) => name,
      ({ physicalName }) => foldName(physicalName),
      // What takes a column's place and has its type is taken for that column under a new name.
      (column) => (column.role === 'field' ? `${places.get(column)} ${describeType(column.type)}` : undefined),
    );
    for (const column of removed)
      differences.push({
        column,
        kind: 'column_removed',
        description: 'removed',
        before: column.name,
        breaks: CONSUMER,
      });
    for (const column of added) {
      const { required } = sides.after.promises.of(column);
      // A type for the items of what had none narrows it, as a required field does.
      const narrows = required || (column.role !== 'field' && column.type.kind !== 'any');
      const description = required ? 'added, and required' : 'added';
      differences.push({
        column,
        kind: required ? 'required_column_added' : 'column_added',
        description,
        after: column.name,
        breaks: narrows ? PRODUCER : NOBODY,
      });
    }
    const order = pairs.map(({ after }) => places.get(after) ?? 0);
    if (order.some((place, index) => place < (order[index - 1] ?? 0))) {
      const [before, after] = [old, current].map((columns) => columns.map(({ label }) => label));
      differences.push({ kind: 'columns_reordered', description: 'has columns in another order', before, after });
    }
    for (const pair of pairs) comparePair(pair);
  }

  function comparePair({ before, after }: Pair<Column>): void {
    successors.set(before, after);
    const key = (['physicalName', 'name'] as const).find((each) => before[each] !== after[each]);
    // FLUID knows a column only by its name in the data.
    const isOnlyRelabelled = key === 'name' && sides.before.contract.format.name !== sides.after.contract.format.name;
    if (key && !isOnlyRelabelled) {
      const isCertain =
        key === 'name' || before.name === after.name || (before.id !== undefined && before.id === after.id);
      const description = isCertain ? `renamed to ${after[key]}` : `removed, and seemingly renamed to ${after[key]}`;
      differences.push({
        column: before,
        kind: 'column_renamed',
        description,
        before: before[key],
        after: after[key],
        breaks: key === 'name' ? CONSUMER : BOTH,
      });
    }
    const pair = {
      before: { column: before, promises: sides.before.promises.of(before) },
      after: { column: after, promises: sides.after.promises.of(after) },
    };
    for (const rule of COLUMN_RULES)
      for (const difference of rule(pair)) differences.push({ ...difference, column: before });
    if (before.type.kind === after.type.kind) compareSiblings(before.children, after.children);
  }

  compareSiblings(sides.before.dataset.columns, sides.after.dataset.columns);
  return { differences, successors };
}

// The digits that numbers in text need when a contract's SQL computes with them.
import type { Column } from '../model/contract.js';
import { join, type Sql, sql } from '../sql/sql.js';
import type { Frame, Sizes } from './frame.js';
import { orUnrunnable, Unrunnable } from './unrunnable.js';
import { fractionDigits, wholeDigits } from './values/plain-decimal.js';

const MAX_PRECISION = 38;

/** A longer fraction is a printed float, and the product of two would fit no decimal. */
const MAX_SCALE = 18;

/** A query for the digits of each column whose size was a guess, and the reading of its one row. */
export function sizesQuery(frame: Frame): { query: Sql; read(row: readonly unknown[]): Sizes } | undefined {
  const unsized = frame.dataset.columns.flatMap((column): { column: Column; plain: Sql }[] => {
    const reach = frame.reach(column);
    const value = reach.many ? undefined : orUnrunnable(() => reach.spot.value());
    return value === undefined || value instanceof Unrunnable || !value.isUnsized
      ? []
      : [{ column, plain: value.canonical }];
  });
  if (unsized.length === 0) return undefined;
  const lengths = unsized.flatMap(({ plain }) =>
    [wholeDigits(plain), fractionDigits(plain)].map((digits) => sql`max(length(${digits}))`),
  );
  return {
    query: sql`SELECT ${join(lengths)} FROM ${frame.layers.over(frame.source.relation, lengths)} AS delivered`,
    read: (row) =>
      new Map(
        unsized.map(({ column }, index) => {
          const scale = Number(row[2 * index + 1] ?? 0);
          const precision = Number(row[2 * index] ?? 1) + scale;
          return [column, precision <= MAX_PRECISION && scale <= MAX_SCALE ? { precision, scale } : 'double'];
        }),
      ),
  };
}

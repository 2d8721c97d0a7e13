// The digits that numbers in text need when a contract's SQL computes with them.
import { allColumns } from '../model/contract.js';
import { call, join, type Sql, sql } from '../sql/sql.js';
import type { Frame, Sizes } from './frame.js';
import { anySpot, collect } from './reach.js';
import { orUnrunnable } from './unrunnable.js';
import { fractionDigits, wholeDigits } from './values/plain-decimal.js';

const MAX_PRECISION = 38;

/** A longer fraction is a printed float, and the product of two would fit no decimal. */
const MAX_SCALE = 18;

/** A query for the digits of each column whose size was a guess, and the reading of its one row. */
export function sizesQuery(frame: Frame): { query: Sql; read(row: readonly unknown[]): Sizes } | undefined {
  const unsized = allColumns(frame.dataset.columns).filter(
    (column) => orUnrunnable(() => anySpot(frame.reach(column)).value().isUnsized) === true,
  );
  if (unsized.length === 0) return undefined;
  const lengths = unsized.flatMap((column) =>
    [wholeDigits, fractionDigits].map((digits) => {
      const reach = frame.reach(column);
      const length = collect(reach, (spot) => sql`length(${digits(spot.value().canonical)})`);
      return sql`max(${reach.many ? call('listMax', length) : length})`;
    }),
  );
  return {
    query: sql`SELECT ${join(lengths)} FROM ${frame.layers.over(frame.source.relation, lengths)} AS delivered`,
    read: (row) =>
      new Map(
        unsized.map((column, index) => {
          const scale = Number(row[2 * index + 1] ?? 0);
          const precision = Number(row[2 * index] ?? 1) + scale;
          return [column, precision <= MAX_PRECISION && scale <= MAX_SCALE ? { precision, scale } : 'double'];
        }),
      ),
  };
}

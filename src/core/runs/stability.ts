// The population stability index: how far a column's distribution is from what it was.

import { groupBy } from '../model/group-by.js';
import type { Spread } from '../model/history.js';
import { sum } from '../model/sum.js';

/** A column at one time. */
export interface Sampled {
  readonly rows: number;
  readonly nulls: number;
  readonly pairs: readonly Spread['pairs'][number][];
}

/** The share of the rows that something has now, and that it had. */
interface Shares {
  readonly now: number;
  readonly was: number;
}

const MOST_BINS = 10;

/** In smaller bins, chance alone would pass for drift. */
const ROWS_PER_BIN = 20;

/** An empty bin would make the index infinite. */
const LEAST_SHARE = 0.001;

const weight = ({ now, was }: Shares): number => (now + was) / 2;
const together = (parts: readonly Shares[]): Shares => ({
  now: sum(parts.map(({ now }) => now)),
  was: sum(parts.map(({ was }) => was)),
});

/** Ranges of about equal weight. A value that fills one by itself is kept apart from those below it. */
function ranges(values: readonly Shares[], least: number): Shares[] {
  const bins: Shares[] = [];
  for (const value of values) {
    const open = bins.at(-1);
    if (open === undefined || weight(open) >= least || weight(value) >= least) bins.push(value);
    else bins[bins.length - 1] = together([open, value]);
  }
  return bins;
}

/** Nulls are a bin, and so are all the values that are rare or of the wrong type. `earlier` are pooled. */
export function stabilityIndex(current: Sampled, earlier: readonly Sampled[], isOrdered: boolean): number {
  const pooled = sum(earlier.map(({ rows }) => rows));
  const fewest = Math.min(current.rows, pooled);
  const points = [
    ...current.pairs.map(([value, rows]) => ({ value, now: rows / current.rows, was: 0 })),
    ...earlier.flatMap(({ pairs }) => pairs.map(([value, rows]) => ({ value, now: 0, was: rows / pooled }))),
  ];
  const sorted = isOrdered ? points.sort((a, b) => Number(a.value) - Number(b.value)) : points;
  const values = [...groupBy(sorted, ({ value }) => value).values()].map(together);
  const least = Math.min(1 / 2, Math.max(1 / MOST_BINS, ROWS_PER_BIN / fewest));
  const named = [
    ...(isOrdered ? ranges(values, least) : values.filter((value) => weight(value) >= least / 4)),
    { now: current.nulls / current.rows, was: sum(earlier.map(({ nulls }) => nulls)) / pooled },
  ];
  const accounted = together(named);
  const floor = Math.max(LEAST_SHARE, 0.5 / fewest);
  return sum(
    [...named, { now: 1 - accounted.now, was: 1 - accounted.was }].map((bin) => {
      const [now, was] = [Math.max(bin.now, floor), Math.max(bin.was, floor)];
      return (now - was) * Math.log(now / was);
    }),
  );
}

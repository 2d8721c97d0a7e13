import { expect, it } from 'vitest';
import { startOfLast } from './ranges.js';

it.each([
  [9, [96n, 5n, 46n]],
  [2, [99n, 6n, 49n]],
  [1000, [0n, 5n, 10n]],
])('shares the last %i offsets among partitions, of which one is short', (count, from) => {
  expect(startOfLast({ starts: [0n, 5n, 10n], ends: [100n, 6n, 50n] }, count)).toEqual(from);
});

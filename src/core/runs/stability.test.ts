import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stabilityIndex } from './stability.js';

const sampled = (pairs, nulls = 0) => ({ pairs, nulls, rows: pairs.reduce((sum, [, rows]) => sum + rows, nulls) });
const index = (now, earlier, isOrdered = false) =>
  stabilityIndex(
    sampled(now),
    earlier.map((each) => sampled(each)),
    isOrdered,
  );

test('it is the sum of (now - before) × ln(now / before), against the pooled history', () => {
  const now = Object.entries({ a: 700, b: 300 });
  const earlier = [
    { a: 900, b: 100 },
    { a: 100, b: 900 },
  ].map(Object.entries);
  expect(index(now, earlier)).toBeCloseTo(0.2 * Math.log(0.7 / 0.5) - 0.2 * Math.log(0.3 / 0.5), 10);
});

test.each([1, 9])('a constant that gives way to %d in part has drifted', (other) => {
  expect(
    index(
      [
        [5, 24],
        [other, 16],
      ],
      [[[5, 40]]],
      true,
    ),
  ).toBeGreaterThan(1);
});

test('a new value counts, and so do nulls', () => {
  expect(
    index(
      [
        ['a', 700],
        ['b', 300],
      ],
      [[['a', 1000]]],
    ),
  ).toBeGreaterThan(1);
  expect(stabilityIndex(sampled([['a', 700]], 300), [sampled([['a', 1000]])], false)).toBeGreaterThan(1);
});

test('it is finite, the same both ways, and 0 for the same shares', () => {
  const pairs = fc.array(fc.tuple(fc.integer({ min: -9, max: 9 }), fc.integer({ min: 1, max: 500 })), { minLength: 1 });
  const property = fc.property(pairs, pairs, fc.boolean(), (one, other, isOrdered) => {
    expect(index(one, [one, one], isOrdered)).toBeCloseTo(0, 10);
    expect(index(one, [other], isOrdered)).toBeLessThan(Infinity);
    expect(index(one, [other], isOrdered)).toBeCloseTo(index(other, [one], isOrdered), 10);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

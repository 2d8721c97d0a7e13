import { expect, test } from 'vitest';
import { before, parseDuration } from './duration.js';

test.each([
  ['P1M', '2026-02-28T12:00:00.000Z'],
  ['P1Y2DT3H', '2025-03-29T09:00:00.000Z'],
  ['90 min', '2026-03-31T10:30:00.000Z'],
  ['1.5 d', '2026-03-30T00:00:00.000Z'],
  ['weekly', '2026-03-24T12:00:00.000Z'],
])('%s before noon on 31 March is %s', (text, moment) => {
  expect(before(new Date('2026-03-31T12:00:00Z'), parseDuration(text)).toISOString()).toBe(moment);
});

test.each(['P', 'PT', '4', '4 fortnights', '-1 d', '0.5 mo', '99999 y'])('%s is no duration', (text) => {
  expect(parseDuration(text)).toBeUndefined();
});

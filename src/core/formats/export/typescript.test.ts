import { expect, test } from 'vitest';
import { exported, ODDITIES, SHOP } from '../../../../test/support/exporting.js';
import { typeErrors } from '../../../../test/support/type-errors.js';

test('tsc compiles odd names, takes the good rows and refuses each wrong one', () => {
  const rows = (...values) =>
    [
      "import type { OrderLines, OrderLinesKey } from './shop';",
      ...values.map((each, index) => `export const r${index}: ${each};`),
    ].join('\n');
  const line = (more) => `OrderLines = { order_id: 'o1', ${more} }`;
  const wrong = [
    '',
    'line: null',
    "line: '1'",
    "line: 1, state: 'lost'",
    'line: 1, tags: [1]',
    'line: 1, colour: 1',
  ].map(line);
  const errors = typeErrors({
    'shop.ts': exported('typescript', SHOP).text,
    'odd.ts': exported('typescript', ODDITIES).text,
    'good.ts': rows(
      line('line: 1'),
      line("line: 1, state: null, tags: ['a', null]"),
      "OrderLinesKey = ['order_id', 'line']",
    ),
    'wrong.ts': rows(...wrong),
  });
  expect(errors.map((error) => error.split(' ')[0])).toEqual(wrong.map((_, index) => `wrong.ts:${index + 2}`));
});

test("a decimal's digits are documented, and a description starts no tag", () => {
  const { text } = exported('typescript', SHOP);
  expect(text).toContain('/** Type: decimal(12,2). */\n  price?: number | null;');
  expect(text).not.toMatch(/\* @deprecated/);
});

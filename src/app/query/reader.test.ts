import { expect, test } from 'vitest';
import { isVolatile } from './reader.js';

test('SQL is volatile by what it calls, and not by what its columns are named', () => {
  const volatile = [
    'at > NOW ()',
    'age("born")',
    'day = current_date',
    '"random"() < 1',
    'now/**/()',
    'localtimestamp',
  ];
  expect(volatile.filter((each) => !isVolatile(each))).toEqual([]);
  expect(['avg("age")', 'today > 1', '"uuid" IS NULL', 'coverage(x)'].filter(isVolatile)).toEqual([]);
});

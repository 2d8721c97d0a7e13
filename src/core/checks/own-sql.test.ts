import { expect, test } from 'vitest';
import { readsTable } from './own-sql.js';

const FAR = { name: 'far', physicalName: 'Far Away' };

test.each([
  'SELECT 1 FROM far',
  'SELECT 1 FROM a LEFT JOIN far USING (id)',
  'SELECT 1 FROM a, far',
  'SELECT 1 FROM a AS x,b y,"Far Away" z',
  'SELECT 1 FROM {object}, `far`',
  'SELECT 1 FROM a JOIN b ON a.id IN (1, 2), shop . FAR',
  'SELECT 1 FROM (SELECT x, y FROM a GROUP BY x, y) AS s, far',
  'SELECT 1 FROM unnest([1, 2]) WITH ORDINALITY AS u(x, n), far',
  'SELECT 1 FROM ((far CROSS JOIN a))',
  "SELECT 1 FROM /* it's */ a, -- and\n far",
  'SELECT 1 FROM"far"',
  'SELECT 1 FROM ONLY far',
  'id IN (TABLE far)',
])('%j reads the table', (source) => {
  expect(readsTable(source, FAR)).toBe(true);
});

test.each([
  'SELECT id, far FROM a',
  'SELECT 1 FROM a GROUP BY id, far ORDER BY id, far',
  'SELECT 1 FROM a WHERE coalesce(id, far) IN (1, far)',
  'SELECT (SELECT 1 FROM a), far FROM b',
  'SELECT 1 FROM (SELECT id, far FROM a) AS s(id, far)',
  'SELECT id IS DISTINCT FROM far, far FROM a',
  "SELECT 'from far' FROM a -- , far",
])('%j does not', (source) => {
  expect(readsTable(source, FAR)).toBe(false);
});

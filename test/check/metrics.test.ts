import { expect, test } from 'vitest';
import { query } from '../../src/index.js';
import { SHOP_ANSWERS, SHOP_ROWS, shop } from '../support/shop.js';
import { column, local, odcs, workspace } from '../support/workspace.js';

function ask(request, changed = {}) {
  const files = Object.entries({ ...SHOP_ROWS, ...changed }).map(([name, rows]) => [`${name}.csv`, rows]);
  return query('c.yaml', { cwd: workspace({ 'c.yaml': shop(), ...Object.fromEntries(files) }), ...request });
}

test.each(SHOP_ANSWERS)('%j has the right rows', async (request, rows) => {
  expect((await ask(request)).rows.map(Object.values)).toEqual(rows);
});

test.each([
  ['a dimension that would repeat its rows', { metrics: ['total_sum'], by: ['sku'] }, {}, 'unjoinable'],
  [
    'a key that the data repeats',
    { metrics: ['total_sum'], by: ['region'] },
    { customers: 'id,region\n1,a\n1,b\n' },
    'unsound-data',
  ],
  ['a value that is no number', { metrics: ['units'] }, { lines: 'order_id,sku,quantity\n1,a,1.5\n' }, 'unsound-data'],
  ['a malformed row', { metrics: ['units'] }, { lines: 'order_id,sku,quantity\n1,a,1\n1,a,1,1\n' }, 'unsound-data'],
  ['an absent column', { metrics: ['units'] }, { lines: 'order_id,sku\n1,a\n' }, 'unsound-data'],
  ['a filter of another type', { metrics: ['units'], filters: { quantity: '1 OR TRUE' } }, {}, 'usage'],
])('%s is refused', async (_, request, changed, code) => {
  await expect(ask(request, changed)).rejects.toMatchObject({ code });
});

test('an unknown name gets the nearest known one', async () => {
  await expect(ask({ metrics: ['unitz'] })).rejects.toThrow('"units"');
  await expect(ask({ metrics: ['units'], by: ['regoin'] })).rejects.toThrow('"region"');
});

test("ODCS's measures and dimensions are computed, with every digit of a long decimal", async () => {
  const contract = odcs(
    [
      column('at', 'timestamp'),
      column('amount', 'number'),
      column('month', 'date', { semanticType: 'dimension', transformLogic: "DATE_TRUNC('MONTH', at)" }),
      column('sum', 'number', { semanticType: 'measure', transformLogic: 'SUM(amount)' }),
      column('never', 'number', { semanticType: 'measure', transformLogic: 'sum / (COUNT(*) - 2)' }),
    ],
    {},
    local('d.csv'),
  );
  const cwd = workspace({
    'c.yaml': contract,
    'd.csv': 'at,amount\n2026-03-01 10:00:00,12345678901234567.1\n2026-03-09 10:00:00,0.2\n',
  });
  const { rows } = await query('c.yaml', { cwd, metrics: ['sum', 'never'], by: ['month'] });
  expect(rows).toEqual([{ month: '2026-03-01', sum: '12345678901234567.3', never: null }]);
});

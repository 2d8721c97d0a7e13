import { expect, test } from 'vitest';
import { lakehouse, lakelogic } from '../support/lakelogic.js';
import { counts } from '../support/landing.js';

const SALES = 'id,shop,kind,amount\n1,north,a,10\n2,north,b,5\n3,south,a,7\n4,north,a,1\n';
const SHOPS = 'code,city,size\nnorth,Oslo,3\nnorth,Oslo,3\nwest,Cork,1\n';
const links = [{ name: 'shops', path: 'shops.csv' }];
const joining = (type, more = {}) => ({
  join: { reference: 'shops', on: 'shop', key: 'code', fields: ['city'], type, ...more },
});

async function transformed(fields, transformations, rows = SALES, rest = {}) {
  const here = lakehouse(lakelogic(fields, { transformations, links, ...rest }), {
    'in.csv': rows,
    'shops.csv': SHOPS,
  });
  return { here, result: await here.apply() };
}

test.each([
  ['rename', { key: 'int' }, [{ phase: 'pre', rename: { from: 'id', to: 'key' } }], ['1', '2', '3', '4']],
  [
    'rename that swaps two names',
    { shop: 'string', kind: 'string' },
    [{ rename: { mappings: { shop: 'kind', kind: 'shop' } } }],
    ['a|north', 'a|north', 'a|south', 'b|north'],
  ],
  ['upper', { kind: 'string' }, [{ upper: { fields: ['kind'] } }], ['A', 'A', 'A', 'B']],
  [
    'map_values, which keeps what it does not list',
    { kind: 'string' },
    [{ map_values: { field: 'kind', mapping: { a: "it's" } } }],
    ['b', "it's", "it's", "it's"],
  ],
  [
    'map_values from numbers to numbers',
    { amount: 'int' },
    [{ map_values: { field: 'amount', mapping: { 10: 100 } } }],
    ['1', '5', '7', '100'],
  ],
  [
    'map_values with a default, whose numbers can be reckoned with',
    { score: 'int' },
    [
      { map_values: { field: 'kind', mapping: { a: 2 }, default: 0, output: 'score' } },
      { derive: { field: 'score', sql: 'score * 3' } },
    ],
    ['0', '6', '6', '6'],
  ],
  [
    'bucket',
    { id: 'int', band: 'string' },
    [
      {
        bucket: {
          field: 'band',
          source: 'amount',
          bins: [
            { lt: 5, label: 'low' },
            { gte: 5, lte: 7, label: 'mid' },
          ],
          default: 'top',
        },
      },
    ],
    ['1|top', '2|mid', '3|mid', '4|low'],
  ],
  [
    'rollup',
    { shop: 'string', total: 'long', _lakelogic_rollup_keys_count: 'long' },
    [{ rollup: { group_by: ['shop'], aggregations: { total: 'sum(amount)' }, keys: 'id' } }],
    ['north|16|3', 'south|7|1'],
  ],
  [
    'pivot',
    { shop: 'string', amount_a: 'long', amount_b: 'long' },
    [
      {
        pivot: {
          id_vars: ['shop'],
          pivot_col: 'kind',
          value_col: 'amount',
          values: ['a', 'b'],
          agg: 'sum',
          fill_value: 0,
        },
      },
    ],
    ['north|11|5', 'south|7|0'],
  ],
  [
    'unpivot',
    { id: 'int', key: 'string', value: 'string' },
    [{ filter: 'id = 3' }, { unpivot: { id_vars: ['id'], value_vars: ['shop', 'kind'] } }],
    ['3|kind|a', '3|shop|south'],
  ],
  ['deduplicate', { id: 'int' }, [{ deduplicate: { on: ['shop'], sort_by: ['amount'] } }], ['1', '3']],
  [
    'deduplicate upwards',
    { id: 'int' },
    [{ deduplicate: { on: ['shop'], sort_by: ['amount'], order: 'asc' } }],
    ['3', '4'],
  ],
  [
    'sql over a link',
    { id: 'int', city: 'string' },
    [{ sql: 'SELECT DISTINCT id, city FROM source JOIN shops ON shop = code WHERE id < 3;' }],
    ['1|Oslo', '2|Oslo'],
  ],
  ['an inner join', { id: 'int', city: 'string' }, [joining('inner')], ['1|Oslo', '2|Oslo', '4|Oslo']],
  ['a right join', { id: 'int', city: 'string' }, [joining('right')], ['1|Oslo', '2|Oslo', '4|Oslo', '|Cork']],
  [
    'a full join with a prefix and defaults',
    { id: 'int', at_city: 'string' },
    [joining('full', { prefix: 'at_', defaults: { city: '?' } })],
    ['1|Oslo', '2|Oslo', '3|?', '4|Oslo', '|Cork'],
  ],
])('%s', async (_, fields, transformations, expected) => {
  const { here, result } = await transformed(fields, transformations);
  expect([result.error, result.exitCode]).toEqual([null, 0]);
  expect(await here.rows()).toEqual(expected);
});

test('a step before the rules changes what they see, and one after does not', async () => {
  const quality = { row_rules: [{ name: 'small', sql: 'amount < 8' }] };
  const halved = (phase) => [{ phase, derive: { field: 'amount', sql: 'amount // 2' } }];
  const [before, after] = [
    await transformed({ amount: 'int' }, halved('pre'), SALES, { quality }),
    await transformed({ amount: 'int' }, halved('post'), SALES, { quality }),
  ];
  expect([await before.here.rows(), before.here.broken()]).toEqual([['0', '2', '3', '5'], []]);
  expect([await after.here.rows(), after.here.broken()]).toEqual([['0', '2', '3'], ['small']]);
});

test.each([
  ['x_cast', { cast: { columns: { x: 'int' } } }, '12', 'twelve'],
  ['y_json_extract', { json_extract: { field: 'y', source: 'x', path: '$.a' } }, '"{""a"": 1}"', '{broken'],
  ['y_date_diff', { date_diff: { field: 'y', from_col: 'x', to_col: 'x' } }, '2024-02-29', '2023-02-29'],
  [
    'y_date_range_explode',
    { date_range_explode: { output: 'y', start_col: 'since', end_col: 'x' } },
    '2024-01-01',
    '9999-12-31',
  ],
])('a value that a step would lose is quarantined by %s', async (rule, step, good, bad) => {
  const rows = `id,since,x\n1,2024-01-01,${good}\n2,2024-01-01,${bad}\n`;
  const { here, result } = await transformed({ id: 'int' }, [{ phase: 'pre', ...step }], rows);
  expect([counts(result), await here.rows(), here.broken()]).toEqual([[2, 1, 1, 0], ['1'], [rule]]);
});

test('an orphan keeps its row and is a violation, and a repeated key multiplies nothing', async () => {
  const { here, result } = await transformed({ id: 'int', city: 'string' }, [joining('left')]);
  expect(await here.rows()).toEqual(['1|Oslo', '2|Oslo', '3|', '4|Oslo']);
  expect(result.rules.find(({ id }) => id === 'shop_in_shops')).toMatchObject({
    status: 'failed',
    severity: 'degrading',
    violations: 1,
  });
  here.write('shops.csv', 'code,city\nnorth,Oslo\nnorth,Bergen\nsouth,Rome\n');
  const again = await here.apply();
  expect(await here.rows()).toEqual(['1|Oslo', '2|Oslo', '3|Rome', '4|Oslo']);
  expect(again.warnings.join()).toContain('several values for 1 key');
});

test('a step that fails is named, and the table stays as it was', async () => {
  const { here } = await transformed({ id: 'int' }, []);
  here.write(
    'c.yaml',
    lakelogic({ id: 'int' }, { transformations: [{ upper: { fields: ['kind'] } }, { select: { columns: ['idd'] } }] }),
  );
  const result = await here.apply();
  expect(result.error).toMatch(/transformations\[1\]\.select failed.*"idd".*"id"/);
  expect([result.exitCode > 0, await here.rows()]).toEqual([true, ['1', '2', '3', '4']]);
});

test.each([
  [{ deduplicate: { on: ['id'], sort_by: ['seq'] } }, ['1|10']],
  [{ filter: { sql: 'seq > 9' } }, ['1|10']],
  [{ rollup: { group_by: ['id'], aggregations: { seq: 'max(seq)' } } }, ['1|10']],
  [{ map_values: { field: 'seq', mapping: { x: 0 } } }, ['1|9', '1|10', '2|0']],
])('a faulty value is rejected before %j compares the others, unless the step mends it', async (step, rows) => {
  const { here, result } = await transformed(
    { id: 'int', seq: 'int' },
    [{ phase: 'pre', ...step }],
    'id,seq\n1,9\n1,10\n2,x\n',
  );
  expect([await here.rows(), result.records_rejected]).toEqual([rows, step.map_values ? 0 : 1]);
});

test('numbers that SQL gets as text are warned of', async () => {
  const { result } = await transformed(
    { most: 'int' },
    [{ sql: "SELECT max(v) AS most FROM source WHERE v <> '-'" }],
    'v\n9\n10\n-\n',
  );
  expect(result.warnings).toEqual([expect.stringContaining('gets v as text')]);
});

test.each([
  { rename: { from: 'z', to: 'code' } },
  { derive: { field: 'code', sql: 'z' } },
  { coalesce: { field: 'code', sources: ['z'] } },
  { sql: 'SELECT z AS code, amount FROM source' },
])('%j keeps the spelling of what it copies into a string', async (step) => {
  const steps = [step, { derive: { field: 'twice', sql: 'amount * 2' } }];
  const { here } = await transformed({ code: 'string', twice: 'int' }, steps, 'z,amount\n1.10,1.50\n1.1,2.00\n');
  expect(await here.rows()).toEqual(['1.1|4', '1.10|3']);
});

test('a rule on a column that a later step makes waits for it', async () => {
  const quality = { row_rules: [{ name: 'large', sql: 'twice > 10' }] };
  const { here } = await transformed({ twice: 'int' }, [{ derive: { field: 'twice', sql: 'amount * 2' } }], SALES, {
    quality,
  });
  expect([await here.rows(), here.broken()]).toEqual([
    ['14', '20'],
    ['large', 'large'],
  ]);
});

test('a row with nothing to explode is said to be left out', async () => {
  const { here, result } = await transformed(
    { id: 'int', c: 'string' },
    [{ split: { field: 'c', delimiter: '|' } }, { explode: { field: 'c' } }],
    'id,c\n1,a|b\n2,\n',
  );
  expect([await here.rows(), result.warnings]).toEqual([['1|a', '1|b'], [expect.stringContaining('left out 1 row')]]);
});

test.each([
  ['1mo', '2024-04-30', ['2024-01-31', '2024-02-29', '2024-03-31', '2024-04-30']],
  ['2w', '2024-02-28', ['2024-01-31', '2024-02-14', '2024-02-28']],
  ['1y', '2026-01-30', ['2024-01-31', '2025-01-31']],
])(
  'a range by %s keeps to its first day, and one that is reversed or has none is rejected',
  async (interval, end, days) => {
    const step = { date_range_explode: { output: 'd', start_col: 'a', end_col: 'b', interval } };
    const { here, result } = await transformed(
      { d: 'date' },
      [step],
      `a,b\n2024-01-31,${end}\n2024-03-01,2024-02-01\n,2024-02-01\n`,
    );
    expect([await here.rows('d::TEXT'), result.records_rejected]).toEqual([days, 2]);
  },
);

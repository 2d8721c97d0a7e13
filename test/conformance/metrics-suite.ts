// Metrics and the gateway on one engine, with the answers that files give. The answers are model-labelled.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { query } from '../../src/index.js';
import { product } from '../support/contracts.js';
import { KEYS } from '../support/people.js';
import { gatewayIn, SHOP_ANSWERS, SHOP_ROWS, schemaOf, shop } from '../support/shop.js';
import { column, odcs, workspace } from '../support/workspace.js';

const WIDE = '1234567890123456789.123456789012345678';

/** For each column, its stored type, the contract's, and its values. The row filter hides the last row. */
const SALES = {
  id: ['bigint', 'bigint', ['9007199254740993', '2', '3']],
  price: ['decimal(12,2)', 'decimal(12,2)', ['0.01', '0.02', '0.02']],
  wide: ['decimal(38,18)', 'decimal(38,18)', [WIDE, '0.000000000000000001', null]],
  weight: ['float', 'float', ['16777216', '0.5', '1']],
  sold: ['timestamp', 'timestamp', ['2026-01-04 23:59:59.999999', '2026-01-05 00:00:00', '1969-12-31 23:59:59.5']],
  paid: ['timestamptz', 'timestamptz', ['2026-01-01 00:30:00+02', '2026-06-30 23:30:00-05', null]],
  opens: ['text', 'time', ['09:15:00', '09:15:00.5', '09:15:00']],
  units: ['text', 'int', ['1', '02', 'MARK']],
  sizes: [{ list: 'int' }, 'array', [['1', null], [], null]],
  region: ['text', 'string', ["it's a\\b", "it's a\\b", 'far']],
  email: ['text', { type: 'string', sensitivity: 'pii' }, ['MARK@x.org', null, 'MARK']],
  card: ['text', 'string', ['MARK1', 'MARK1', 'MARK2']],
};

const eachColumn = (pick) => Object.entries(SALES).map(([name, each]) => [name, pick(each)]);

const SALES_TABLE = {
  name: 'sales',
  columns: eachColumn(([stored]) => stored),
  rows: [0, 1, 2].map((row) => Object.values(SALES).map(([, , values]) => values[row])),
};

function sales(binding) {
  const measures = [
    ...['id', 'price', 'wide', 'weight', 'units'].map((expr) => ({ name: `all_${expr}`, agg: 'sum', expr })),
    { name: 'sales', agg: 'count', expr: 'id' },
    { name: 'cards', agg: 'count_distinct', expr: 'card' },
    { name: 'median_price', agg: 'median', expr: 'price' },
  ];
  const policy = {
    privacy: { masking: [{ column: 'card', strategy: 'tokenize' }], rowLevelPolicy: { expression: "region <> 'far'" } },
  };
  const semantics = { measures, metrics: [{ name: 'rest', type: 'derived', expr: 'all_price - all_price' }] };
  const schema = schemaOf(Object.fromEntries(eachColumn(([, declared]) => declared)));
  return product({ schema, expose: { binding, mcp: {}, policy, semantics } });
}

function meanOn(server) {
  const mean = column('mean', 'number', { semanticType: 'measure', transformLogic: 'AVG(DISTINCT price)' });
  const top = { apiVersion: 'v3.2.0', servers: [{ server: 'db', ...server }] };
  return odcs([column('price', 'number'), mean], { physicalName: 'sales' }, top);
}

const SALES_ANSWERS = [
  [
    { metrics: ['all_id', 'all_wide', 'all_weight'] },
    [['9007199254740998', '1234567890123456789.123456789012345679', 16777217.5]],
  ],
  [
    {
      metrics: ['sales'],
      by: ['sold:minute', 'sold:hour', 'sold:day', 'sold:week', 'paid:quarter', 'opens'],
      filters: { opens: '09:15:00', region: ["it's a\\b", 'far'] },
    },
    [
      ['1969-12-31 23:59:00', '1969-12-31 23:00:00', '1969-12-31', '1969-12-29', null, '09:15:00', 1],
      ['2026-01-04 23:59:00', '2026-01-04 23:00:00', '2026-01-04', '2025-12-29', '2025-10-01', '09:15:00', 1],
    ],
  ],
  [
    { metrics: ['sales', 'all_price', 'median_price', 'rest'], filters: { wide: '0.0000000000000000005' } },
    [[0, null, null, '0.00']],
  ],
];

const shopTables = () =>
  shop().exposes.map(({ exposeId: name, contract }) => ({
    name,
    columns: contract.schema.map((each) => [each.name, each.type === 'string' ? 'text' : each.type]),
    rows: SHOP_ROWS[name]
      .trim()
      .split('\n')
      .slice(1)
      .map((line) => line.split(',').map((value) => value || null)),
  }));

/**
 * Declares the suite's tests for one engine.
 * - `load(tables)` stores tables in the form of `tables.ts`, and gives the ODCS `server` and the FLUID
 *   `bindingOf(name)` that hold them, with any `variables`.
 * - `only` picks the requests of `SHOP_ANSWERS` that ask for one of these metrics.
 * - `list` is how an answer shows the list of 1 and null.
 */
export function metricsConformance({ load, only, list = [1, null] }) {
  async function open(tables, contractOf) {
    const { server, bindingOf, variables = {} } = await load(tables);
    return { cwd: workspace({ 'c.yaml': contractOf(bindingOf), 'mean.yaml': meanOn(server) }), variables };
  }
  const openSales = (name) => open([{ ...SALES_TABLE, name }], (bindingOf) => sales(bindingOf(name)));

  async function expectAnswers(answers, options) {
    for (const [request, rows] of answers) {
      const answer = await query('c.yaml', { ...options, ...request });
      expect(answer.rows.map(Object.values), JSON.stringify(request)).toEqual(rows);
    }
  }

  test('metrics have the rows that they have on files', async () => {
    const picked = SHOP_ANSWERS.filter(([{ metrics }]) => only?.some((each) => metrics.includes(each)) ?? true);
    expect(picked).not.toEqual([]);
    await expectAnswers(picked, await open(shopTables(), shop));
  });

  test('numbers and times stay exact, and a value that is not of its type is not skipped', async () => {
    const options = await openSales('sales');
    await expectAnswers(SALES_ANSWERS, options);
    expect((await query('mean.yaml', { ...options, metrics: ['mean'] })).rows).toEqual([{ mean: 0.015 }]);
    await expect(query('c.yaml', { ...options, metrics: ['all_units'] })).rejects.toMatchObject({
      code: 'unsound-data',
    });
  });

  test('every tool sees only the governed rows, and a bad value in a hidden row stops none', async () => {
    const { cwd, variables } = await openSales('served');
    const call = await gatewayIn(cwd, {}, { ...variables, ...KEYS });
    const rowsOf = async (tool, args) => {
      const body = await call(tool, args);
      expect(body.error, body.message).toBeUndefined();
      expect(JSON.stringify(body)).not.toContain('MARK');
      return body.rows;
    };
    const sampled = await rowsOf('sample');
    const first = {
      id: '9007199254740993',
      price: '0.01',
      wide: WIDE,
      weight: 16777216,
      sold: '2026-01-04 23:59:59.999999',
      paid: '2025-12-31 22:30:00',
      opens: '09:15:00',
      units: 1,
      sizes: list,
      region: "it's a\\b",
      email: '[REDACTED-PII]',
      card: expect.stringMatching(/^[0-9a-f]{64}$/),
    };
    expect(sampled).toHaveLength(2);
    expect(sampled).toContainEqual(first);
    expect(await rowsOf('query', { metrics: ['all_units', 'all_price'] })).toEqual([
      { all_units: 3, all_price: '0.03' },
    ]);
    expect(await rowsOf('query', { metrics: ['sales', 'cards'], dimensions: ['card'] })).toEqual([
      { card: sampled[0].card, sales: 2, cards: 1 },
    ]);
    expect(await rowsOf('query_sql', { sql: 'SELECT *, count(*) OVER () AS n FROM t ORDER BY units LIMIT 1' })).toEqual(
      [{ ...first, n: 2 }],
    );

    const [expose] = JSON.parse(readFileSync(join(cwd, 'c.yaml'), 'utf8')).exposes;
    const policy = { privacy: { masking: [{ column: 'region', strategy: 'k_anonymity', params: { k: 2 } }] } };
    const anonymised = product({
      schema: schemaOf({ region: 'string' }),
      expose: { binding: expose.binding, mcp: {}, policy },
    });
    const { rows } = await (await gatewayIn(workspace({ 'c.yaml': anonymised }), {}, variables))('sample');
    expect(rows.map(({ region }) => region).sort()).toEqual([first.region, first.region, null]);
  });
}

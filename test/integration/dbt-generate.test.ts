import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { apply, check } from '../../src/index.js';
import { fluidCli } from '../support/command.js';
import { DBT, exposed, inDuckDb, productOf } from '../support/dbt.js';
import { localAt } from '../support/landing.js';
import { needsInstalled, QUIET } from '../support/servers/server.js';
import { needsShared, SHARED } from '../support/shared.js';
import { duckdb, workspace } from '../support/workspace.js';

needsShared();

const ODD = `it's {{ 1 + 1 }} {% if %} {# "x" #} $a \\n é`;
const ODD_FILE = "out/it's {{ 1 }} {% $a.csv";
const VARIABLES = { REGION: "o'hare" };
const ID = { name: 'id', type: 'bigint', tags: ['primary-key'] };

const query = (id, sql, parameters) => ({
  id,
  pattern: 'embedded-logic',
  engine: 'sql',
  properties: { sql, parameters },
  outputs: [id],
});
const stage = (name, sql, more = {}, parameters = undefined) => ({
  name,
  pattern: 'embedded-logic',
  properties: { sql, parameters },
  ...more,
});

const CRM = productOf([], [exposed('people', localAt('raw_customers.csv', 'csv'), [ID])], { id: 'crm.core' });

const SHOP = productOf(
  [
    query(
      'customers',
      `-- {{ not Jinja }}
       CREATE TEMP TABLE spent AS SELECT user_id, sum(cents) AS cents FROM orders GROUP BY 1;
       SELECT people.id, cents, {{ odd }} AS "odd {{ name", '\${REGION}' AS region, '{% raw %}' AS tag
       FROM "crm.core".people LEFT JOIN spent ON user_id = people.id; -- the end`,
      { odd: ODD },
    ),
    {
      id: 'sales',
      pattern: 'multi-stage',
      engine: 'sql',
      outputs: ['orders', 'events'],
      properties: {
        stages: [
          stage('paid', "SELECT order_id, sum(amount) AS cents FROM read_csv('raw_payments.csv') GROUP BY 1"),
          stage(
            'joined',
            'SELECT o.*, cents, cents / 100 AS dollars FROM raw AS o JOIN paid ON order_id = id WHERE order_date >= :since',
            { dependsOn: ['paid'], outputs: ['orders'] },
            { since: '2018-01-02', inputs: [{ name: 'raw', path: 'raw_orders.csv', schema: [ID] }] },
          ),
          stage('early', 'SELECT id FROM orders WHERE id < 4', { dependsOn: ['joined'], outputs: ['events'] }),
          stage('late', 'SELECT id FROM joined WHERE id > 97', { dependsOn: ['joined'], outputs: ['events'] }),
        ],
      },
    },
    query('nobody', `SELECT id FROM 'out/events.jsonl' WHERE id < 0`),
  ].map((build) => (build.id === 'nobody' ? { ...build, dependencies: [{ buildId: 'sales' }] } : build)),
  [
    exposed('customers', localAt(ODD_FILE, 'csv'), [
      ID,
      { name: 'cents', type: 'bigint' },
      { name: 'odd {{ name', type: 'string', required: true, description: ODD },
      { name: 'region', type: 'string', validationRules: [{ type: 'enum', constraint: "o'hare,{{ x }}" }] },
      { name: 'tag', type: 'string' },
      { name: 'absent', type: 'date' },
    ]),
    exposed('orders', inDuckDb('out/shop.duckdb', 'Order Book', { schema: 'gold' }), [
      ID,
      { name: 'order_date', type: 'date' },
      { name: 'dollars', type: 'decimal(12,2)', validationRules: [{ type: 'range', constraint: '>= 0' }] },
    ]),
    exposed('events', localAt('out/events.jsonl', 'json'), [ID]),
    exposed('nobody', localAt('out/nobody.parquet'), [ID]),
  ],
  { id: 'shop', consumes: [{ productId: 'crm.core', exposeId: 'people' }] },
);

const dq = (id, type, selector, more = {}) => ({ id, type, selector, severity: 'error', ...more });

/** Each pair of rules has one that the payments just keep, and one that they just break. */
const JUDGED = exposed(
  'judged',
  localAt('out/judged.parquet'),
  [
    ID,
    { name: 'order_id', type: 'bigint' },
    { name: 'coupon', type: 'bigint' },
    { name: 'amount', type: 'bigint', validationRules: [{ type: 'range', constraint: '> 0' }] },
    { name: 'method', type: 'string', validationRules: [{ type: 'regex', constraint: '^[a-z_]{6,13}$' }] },
    { name: 'seen', type: 'timestamp' },
  ],
  {
    dq: {
      rules: [
        dq('some_coupons', 'completeness', 'coupon', { threshold: 0.11 }),
        dq('more_coupons', 'completeness', 'coupon', { threshold: 0.12 }),
        dq('few_repeats', 'uniqueness', 'order_id', { threshold: 0.87 }),
        dq('fewer_repeats', 'uniqueness', 'order_id', { threshold: 0.88, severity: 'warn' }),
        dq('capped', 'accuracy', 'amount', { threshold: 3000, operator: '<=', severity: 'warn' }),
        dq('capped_lower', 'accuracy', 'amount', { threshold: 3000, operator: '<', severity: 'warn' }),
        dq('enough', 'anomaly_detection', '*', { threshold: 113 }),
        dq('too_few', 'anomaly_detection', '*', { threshold: 114 }),
        dq('recent', 'freshness', 'seen', { window: 'P2D' }),
        dq('very_recent', 'freshness', 'seen', { window: 'PT12H' }),
      ],
    },
    quality: [
      { rule: 'paid', expression: 'sum(amount) = 167200', severity: 'error' },
      { rule: 'couponed', expression: "coupon > 0 OR method = '{{ x }}'", severity: 'error' },
    ],
  },
);
const JUDGING = query(
  'judged',
  `SELECT id, order_id, amount, payment_method AS method, CASE WHEN method = 'coupon' THEN 1 END AS coupon,
   now() - INTERVAL 1 DAY AS seen FROM 'raw_payments.csv'`,
);

function shopWith(contract) {
  const cwd = workspace({ 'shop.fluid.yaml': contract, 'crm.fluid.yaml': CRM });
  cpSync(join(SHARED, 'corpus/jaffle-shop'), cwd, { recursive: true });
  return cwd;
}

async function rowsIn(cwd) {
  const sorted = (columns, from) => duckdb(`SELECT ${columns} FROM ${from} ORDER BY ALL`);
  await duckdb(`ATTACH '${cwd}/out/shop.duckdb' AS written (READ_ONLY)`);
  const orders = await sorted('id, order_date, dollars, typeof(dollars), status', 'written.gold."Order Book"');
  await duckdb('DETACH written');
  const customers = `read_csv('${join(cwd, ODD_FILE).replaceAll("'", "''")}')`;
  return {
    orders,
    customers: await sorted('id, cents, "odd {{ name", region, tag, absent', customers),
    events: await sorted('*', `'${cwd}/out/events.jsonl'`),
    nobody: await sorted('*', `'${cwd}/out/nobody.parquet'`),
  };
}

describe('a generated project on dbt-duckdb', () => {
  needsInstalled('metricflow');

  it('writes the rows that apply writes, and its tests give the verdicts of check', async () => {
    const cwd = shopWith({ ...SHOP, builds: [...SHOP.builds, JUDGING], exposes: [...SHOP.exposes, JUDGED] });
    const flags = ['-o', 'a/b', '--all-builds', '--json'];
    const generated = fluidCli(cwd, ['generate', 'transformation', 'shop.fluid.yaml', ...flags]);
    expect(generated.status, generated.stdout).toBe(0);
    const dbt = spawnSync(DBT, ['build'], { cwd: join(cwd, 'a/b'), env: { ...QUIET, ...VARIABLES }, encoding: 'utf8' });
    expect(dbt.stdout).toMatch(/Done\. PASS/);
    expect(dbt.stdout).not.toMatch(/deprecat/i);

    const { results } = JSON.parse(readFileSync(join(cwd, 'a/b/target/run_results.json'), 'utf8'));
    const unpassed = results.filter(({ status }) => !['success', 'pass'].includes(status));
    expect(unpassed.map(({ unique_id, status }) => `${unique_id} ${status}`).sort(), dbt.stdout).toEqual(
      [
        'amount fail',
        'capped_lower warn',
        'couponed fail',
        'fewer_repeats warn',
        'more_coupons fail',
        'too_few fail',
        'very_recent fail',
      ].map((each) => `test.shop.judged__${each}`),
    );
    expect(results.filter(({ unique_id }) => unique_id.includes('.judged__'))).toHaveLength(14);
    const { rules } = await check('shop.fluid.yaml', { cwd, variables: VARIABLES });
    expect(rules.flatMap(({ id, status }) => (status === 'passed' ? [] : [id])).sort()).toEqual([
      'capped_lower',
      'couponed',
      'fewer_repeats',
      'judged.amount.range',
      'more_coupons',
      'too_few',
      'very_recent',
    ]);

    const ours = shopWith(SHOP);
    expect((await apply('shop.fluid.yaml', { cwd: ours, variables: VARIABLES })).error).toBeNull();
    const rows = await rowsIn(cwd);
    expect(rows).toEqual(await rowsIn(ours));
    expect(Object.values(rows).map(({ length }) => length)).toEqual([98, 100, 4, 0]);
    expect(rows.customers[0]).toEqual(['1', '2300', ODD, "o'hare", '{% raw %}', null]);
  });
});

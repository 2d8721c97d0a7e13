import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { dbtBuild, dbtTests, exposed, inDuckDb, productOf, SHOP, WITH_DBT } from '../support/dbt.js';
import { project } from '../support/promoted.js';
import { needsInstalled } from '../support/servers/server.js';
import { needsShared, SHARED } from '../support/shared.js';
import { duckdb } from '../support/workspace.js';

needsShared();

const SALT = 'pepper-8841';
const ID = { name: 'id', type: 'bigint', required: true };
const warning = { arguments: { values: ['completed', 'placed', 'shipped', 'returned'] }, config: { severity: 'warn' } };

function jaffleShop(properties) {
  const seeds = ['customers', 'orders', 'payments'].map((name) => [
    `shop/seeds/raw_${name}.csv`,
    readFileSync(join(SHARED, `corpus/jaffle-shop/raw_${name}.csv`), 'utf8'),
  ]);
  const build = dbtBuild({ model: 'customers', target: 'prod', ...properties });
  const exposes = [
    exposed('orders', inDuckDb('shop/shop.duckdb', 'orders'), [ID, { name: 'cents', type: 'bigint' }]),
    exposed('customers', inDuckDb('shop/shop.duckdb', 'customers'), [ID, { name: 'cents', type: 'bigint' }]),
  ];
  return project(
    { p: productOf([build], exposes) },
    {
      ...SHOP,
      ...Object.fromEntries(seeds),
      'shop/models/orders.sql': `
        select o.id, user_id, status, sum(amount)::bigint as cents
        from {{ ref('raw_orders') }} as o join {{ ref('raw_payments') }} as p on p.order_id = o.id
        group by o.id, user_id, status, {{ var('grain', 'o.id') }}`,
      'shop/models/customers.sql': `{{ config(materialized='table') }}
        select c.id, length('{{ var('salt', '') }}') as salted, {{ var('big', 0) }} as big, sum(cents)::bigint as cents
        from {{ ref('raw_customers') }} as c left join {{ ref('orders') }} on user_id = c.id group by all`,
      'shop/models/unselected.sql': 'select no such thing',
      'shop/models/schema.yml': JSON.stringify({
        seeds: [{ name: 'raw_orders', columns: [{ name: 'id', data_tests: ['not_null'] }] }],
        models: [
          {
            name: 'orders',
            columns: [
              { name: 'id', data_tests: ['unique'] },
              { name: 'status', data_tests: [{ accepted_values: { name: 'known_status', ...warning } }] },
            ],
          },
          { name: 'customers', columns: [{ name: 'id', data_tests: ['unique'] }] },
        ],
      }),
    },
  );
}

describe('jaffle-shop on dbt-duckdb', () => {
  needsInstalled('metricflow');

  it('is blocked by a failed test until a run passes it, and fails where dbt builds elsewhere or nothing', async () => {
    const vars = { grain: `\${GRAIN}`, salt: { secretRef: 'env://SALT' }, big: '9007199254740993' };
    const shop = jaffleShop({ vars, target: `\${TARGET:-prod}`, select: [`\${SELECT:-+customers}`] });
    const apply = (variables) => shop.apply('p', { variables: { ...WITH_DBT, SALT, GRAIN: 'o.id', ...variables } });
    await shop.promote();

    const broken = await apply({ GRAIN: 'p.id' });
    expect(broken).toMatchObject({ state: 'failed', error_code: 'load-refused', exitCode: 1, attempts: 1 });
    expect(broken.error).toMatch(/^dbt.unique_orders_id of orders .* skipped customers/s);
    expect(dbtTests(broken)).toEqual([
      'dbt.known_status orders degrading failed 1',
      'dbt.not_null_raw_orders_id - blocking passed 0',
      'dbt.unique_customers_id customers blocking not_run 0',
      'dbt.unique_orders_id orders blocking failed 13',
    ]);
    expect((await shop.view('p')).status).toMatchObject({
      current: 'blocked',
      causes: expect.arrayContaining([expect.objectContaining({ status: 'blocked', rule: 'dbt.unique_orders_id' })]),
    });

    const mended = await apply();
    expect(mended).toMatchObject({ state: 'succeeded', records_total: 199, unenforced: [] });
    expect(await shop.status('p')).toBe('degraded rule-failed');
    expect(
      await duckdb(`ATTACH '${shop.cwd}/shop/shop.duckdb' AS built (READ_ONLY);
        SELECT count(*), sum(cents), max(salted), max(big) FROM built.customers`),
    ).toEqual([['100', '167200', String(SALT.length), '9007199254740993']]);
    await duckdb('DETACH built');
    expect(['logs/dbt.log', 'target'].filter((name) => existsSync(join(shop.cwd, 'shop', name)))).toEqual([]);

    // The tables of the last run are still there, and would pass the audit.
    const elsewhere = await apply({ TARGET: 'dev' });
    expect(elsewhere).toMatchObject({ state: 'failed', error: expect.stringMatching(/did not write .*shop.duckdb/) });
    const idle = await apply({ SELECT: 'custommers' });
    expect(idle).toMatchObject({
      state: 'failed',
      error: expect.stringMatching(/nothing for the selector custommers/),
    });
  });
});

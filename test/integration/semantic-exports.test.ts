import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { load } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { exportContract, query } from '../../src/index.js';
import { ODD_SEMANTICS, ODD_TEXT } from '../support/exporting.js';
import { duringSuite, installed, needsInstalled, QUIET } from '../support/servers/server.js';
import { needsShared, SHARED } from '../support/shared.js';
import { duckdb, workspace } from '../support/workspace.js';

needsShared();

const [FLUID, ODCS] = ['fluid', 'odcs'].map((format) => `jaffle-metrics.${format}.yaml`);
const DATA = join(SHARED, 'corpus/jaffle-shop');
const OF_PAYMENTS =
  'amount dollars mean least most middle p90 p25 p100 coupons coupon_share net net_per_payment large_net_per_payment card_mean';
const OF_ORDERS = 'order_count buyers returns return_rate orders_per_return not_odd';
const OF_SALES = 'sale_count per_buyer back_share spread upper_id';

/** Metrics, our dimensions, and MetricFlow's names for those. */
const QUERIES = [
  [FLUID, OF_PAYMENTS, '', ''],
  [FLUID, `${OF_PAYMENTS} net_per_order`, 'ordered:month', 'purchase__ordered__month'],
  [FLUID, OF_PAYMENTS, 'half status', 'purchase__customer__half purchase__status'],
  [FLUID, `${OF_ORDERS} early_orders last_ids first_ids last_completed_ids`, 'metric_time:month', 'metric_time__month'],
  [FLUID, `${OF_ORDERS} last_ids first_ids`, 'ordered:week', 'purchase__ordered__week'],
  [FLUID, `${OF_ORDERS} orders_per_customer`, 'half', 'customer__half'],
  [FLUID, 'last_ids last_completed_ids early_orders amount_per_customer', '', ''],
  [ODCS, OF_SALES, 'metric_time:month', 'metric_time__month'],
  [ODCS, OF_SALES, 'is_early', 'people__is_early'],
].map(([file, ...lists]) => {
  const [metrics, by, groups] = lists.map((each) => each.split(' ').filter(Boolean));
  return { file, metrics, by, groups };
});

const PROJECT = {
  'dbt_project.yml': '{name: shop, profile: shop, flags: {send_anonymous_usage_stats: false}}',
  'profiles.yml':
    'shop: {target: dev, outputs: {dev: {type: duckdb, path: shop.duckdb, config_options: {autoinstall_known_extensions: false}}}}',
  'queries.json': JSON.stringify([
    ...QUERIES,
    { metrics: ['metric_1st_total', 'select_metric'], groups: ['to_to_2__month_dimension'] },
  ]),
  'odd.json': JSON.stringify(ODD_SEMANTICS),
  'models/a_b.sql': 'select 1 as "order", 2 as "a-b", 3 as "from", 1 as "to", 2 as "To-2"',
  'models/places.sql': `select 1 as id, 2 as "Id-2", 'May' as "month"`,
  ...Object.fromEntries(
    ['customers', 'orders', 'payments'].flatMap((name) =>
      [name, `raw_${name}`].map((model) => [`models/${model}.sql`, `select * from 'raw_${name}.csv'`]),
    ),
  ),
};

/** Each row's numbers to ten digits, by its group. A time is given by its day. */
function byGroup(rows, dimensions, metrics) {
  const key = (row) => dimensions.map((each) => String(row[each]).replace(/[ T]00:00:00.*/, '')).join();
  const number = (value) => (value === null ? null : Number(value).toPrecision(10));
  const numbers = (row) => Object.fromEntries(metrics.map((each) => [each, number(row[each])]));
  return rows.map((row) => [key(row), numbers(row)]).sort(([a], [b]) => a.localeCompare(b));
}

describe('MetricFlow', () => {
  const ran = duringSuite(needsInstalled('metricflow'), async (cwd) => {
    const write = (name, text) => writeFileSync(join(cwd, name), text);
    mkdirSync(join(cwd, 'models'));
    cpSync(DATA, cwd, { recursive: true });
    for (const file of [FLUID, ODCS]) cpSync(join('test/integration', file), join(cwd, file));
    for (const [name, text] of Object.entries(PROJECT)) write(name, text);
    for (const file of [FLUID, ODCS, 'odd.json']) {
      const { text } = await exportContract(file, { cwd, to: 'metricflow' });
      write(`models/${file}.yml`, text);
      for (const [, name, lines] of text.matchAll(/^# (models\/\S+)\n((?:# {3}.*\n)+)/gm))
        write(name, lines.replace(/^# {3}/gm, ''));
    }
    const env = { ...QUIET, HOME: cwd, DBT_PROFILES_DIR: cwd, DBT_SEND_ANONYMOUS_USAGE_STATS: 'false' };
    const script = resolve('test/support/servers/metricflow-user.py');
    await promisify(execFile)(installed('metricflow', 'bin/python'), [script], { cwd, env }).catch((error) => {
      throw new Error(error.stdout + error.stderr);
    });
    return { cwd, ...JSON.parse(readFileSync(join(cwd, 'result.json'), 'utf8')) };
  });

  test("finds no fault in the exports, and reads users' text as text", () => {
    expect(ran.errors).toEqual([]);
    expect(ran.descriptions).toMatchObject({ not_odd: `It's "{{ 1 + 1 }}"\n{% raw %}`, select_metric: ODD_TEXT });
    expect(ran.answers.at(-1)).toEqual([{ to_to_2__month_dimension: 'May', metric_1st_total: 2, select_metric: 1 }]);
  });

  test.each(QUERIES)('returns our numbers for $file by $by', async (asked) => {
    const { file, metrics, by, groups } = asked;
    const ours = await query(file, { cwd: ran.cwd, metrics, by });
    expect(ours.rows.length).toBeGreaterThan(by.length);
    expect(byGroup(ran.answers[QUERIES.indexOf(asked)], groups, metrics)).toEqual(
      byGroup(ours.rows, ours.columns.slice(0, by.length), metrics),
    );
  });
});

test.each([
  [FLUID, OF_PAYMENTS, 'payments'],
  [FLUID, `${OF_ORDERS} early_orders`, 'orders LEFT JOIN customers ON orders.user_id = customers.id'],
  [ODCS, OF_SALES, 'sales'],
])("OSI's expressions for %s give our numbers in DuckDB", async (file, names, from) => {
  const cwd = workspace({ [file]: readFileSync(join('test/integration', file)) });
  cpSync(DATA, cwd, { recursive: true });
  const [model] = load((await exportContract(file, { cwd, to: 'osi' })).text).semantic_model;
  const selected = (all) => all.map(({ name, expression }) => `${expression.dialects[0].expression} AS "${name}"`);
  const views = model.datasets.map(
    ({ name, source, fields }) =>
      `${name} AS (SELECT ${selected(fields)} FROM '${cwd}/raw_${source.replace('raw_', '')}.csv')`,
  );
  const metrics = names.split(' ');
  const rows = await duckdb(
    `WITH ${views} SELECT ${selected(metrics.map((name) => model.metrics.find((each) => each.name === name)))} FROM ${from}`,
  );
  const theirs = Object.fromEntries(metrics.map((name, index) => [name, rows[0][index]]));
  expect(byGroup([theirs], [], metrics)).toEqual(byGroup((await query(file, { cwd, metrics })).rows, [], metrics));
});

test("OSI's schema accepts the export of every contract with semantics", async () => {
  const validate = new Ajv2020().compile(JSON.parse(readFileSync(join(SHARED, 'specs/osi/osi-schema.json'), 'utf8')));
  const published = ['corpus/odcs/examples', 'corpus/fluid', 'cases/fluid'].flatMap((folder) =>
    readdirSync(join(SHARED, folder), { recursive: true })
      .map((path) => join(SHARED, folder, path))
      .filter(
        (path) => /\.ya?ml$/.test(path) && /^ +(measures:|semanticType: measure)/m.test(readFileSync(path, 'utf8')),
      ),
  );
  const odd = join(workspace({ 'odd.json': ODD_SEMANTICS }), 'odd.json');
  expect(published.length).toBeGreaterThan(1);
  for (const path of [...published, odd, ...[FLUID, ODCS].map((file) => resolve('test/integration', file))]) {
    const document = load((await exportContract(path, { to: 'osi' })).text);
    expect(validate(document) || validate.errors, path).toBe(true);
    expect(document.semantic_model[0].metrics.length, path).toBeGreaterThan(0);
  }
});

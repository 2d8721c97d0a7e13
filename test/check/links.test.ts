import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { check, validate } from '../../src/index.js';
import { outcomes, ruleOf } from '../support/checking.js';
import { COUNTRIES, countries, ORDERS, orders, orphansIn } from '../support/links.js';
import { column, duckdb, local, odcs, workspace } from '../support/workspace.js';

const REFERENCE = 'shared/silver_ref_countries_v1.yaml';
const tree = (contract, more = {}) =>
  workspace({
    'c.yaml': contract,
    'orders.csv': ORDERS,
    [REFERENCE]: countries(),
    'shared/countries.csv': COUNTRIES,
    ...more,
  });
const run = (cwd, options) => check('c.yaml', { cwd, variables: {}, ...options });

test('a link is found by contract, table or file, and shaped by its filter, query and columns', async () => {
  const path = 'shared/countries.csv';
  const links = [
    { name: 'by_id', contract: 'ref.geo', broadcast: true },
    { name: 'by_table', table: 'main.shared.silver_ref_countries', filter: 'people > 0' },
    { name: 'by_file', path, filter: 'people > 6', columns: ['code'] },
    { name: 'by_query', path, query: "SELECT upper(code) AS code FROM source WHERE people < 6 AND code <> 'IS'" },
    { name: 'unread', path: 'absent.csv' },
  ];
  const names = links.slice(0, 4).map(({ name }) => name);
  const sql = {
    ...Object.fromEntries(names.map((name) => [name, orphansIn(name)])),
    hidden: 'SELECT sum(people) FROM by_file',
    outside: "SELECT count(*) FROM read_csv('other.csv')",
  };
  const to = [...names.map((name) => `${name}.code`), 'by_file.people'];
  const result = await run(tree(orders({ links, to, sql }), { 'other.csv': 'a\n' }));
  expect(outcomes(result)).toEqual({
    ...{ 'by_id.code': 1, 'by_table.code': 2, 'by_file.code': 3, 'by_query.code': 3, 'by_file.people': 'errored' },
    ...{ by_id: 1, by_table: 1, by_file: 1, by_query: 1, hidden: 'errored', outside: 'errored' },
  });
  expect(names.map((name) => /\d+/.exec(ruleOf(result, name).reason)[0])).toEqual(['1', '2', '3', '3']);
  expect(ruleOf(result, 'by_id.code').samples).toMatchObject([{ row: 3, value: 'XX' }]);
  expect(result.rows).toBe(5);
});

test('a relationship names its target by path, id or table, and validate resolves it too', async () => {
  const to = [
    `${REFERENCE}#/schema/countries/properties/code`,
    'silver_ref_countries.code',
    'ref.geo.countries.code',
    'countries.code',
  ];
  const withPlainIds = (targets) =>
    odcs(
      [column('country', 'string', { relationships: targets.map((each, at) => ({ id: `fk${at}`, to: each })) })],
      {},
      local('orders.csv'),
    );
  const cwd = tree(withPlainIds(to), {
    'bad.yaml': { ...withPlainIds(['countries.kode', 'nowhere.code']), id: 'bad' },
  });
  expect(outcomes(await run(cwd))).toEqual({ fk0: 1, fk1: 1, fk2: 1, fk3: 1 });
  const faults = async (file) =>
    JSON.stringify(await validate([file], { cwd })).match(/"unknown-relationship-target"/g);
  expect([await faults('c.yaml'), (await faults('bad.yaml')).length]).toEqual([null, 2]);
});

test('no rule passes on a reference that breaks a blocking rule, while a lesser fault leaves the true count', async () => {
  const contract = orders({
    links: [{ name: 'geo', contract: 'ref.geo' }],
    to: ['geo.code', 'countries.code'],
    sql: { joined: orphansIn('geo'), own: 'SELECT count(*) - 5 FROM t' },
  });
  const broken = await run(tree(contract, { [REFERENCE]: countries({ unique: true }) }), { allowNotRun: true });
  expect([broken.exitCode, outcomes(broken)]).toEqual([
    2,
    { 'geo.code': 'errored', 'countries.code': 'errored', joined: 'errored' },
  ]);
  expect(ruleOf(broken, 'joined').reason).toMatch(/geo .*silver_ref_countries_v1.yaml.*countries.code.unique/);

  const quality = [{ id: 'once', metric: 'duplicateValues', mustBe: 0, severity: 'warning' }];
  const doubted = await run(tree(contract, { [REFERENCE]: countries({ quality }) }));
  expect(outcomes(doubted)).toEqual({ 'geo.code': 1, 'countries.code': 1, joined: 1 });
  expect(doubted.warnings.map(({ message }) => message)).toEqual([expect.stringContaining('once')]);
});

test('contracts that look into each other are each checked once', async () => {
  const back = countries({ relationships: [{ id: 'back', to: 'c.t.country' }] });
  const cwd = tree(orders({ to: ['countries.code'] }), { [REFERENCE]: back });
  expect(outcomes(await run(cwd))).toEqual({ 'countries.code': 1 });
  writeFileSync(join(cwd, 'shared/countries.csv'), `${COUNTRIES}DK,6\n`);
  expect(ruleOf(await run(cwd), 'countries.code').reason).toContain('back');
});

test('a table without a contract lies beside the checked one, and schemas tell namesakes apart', async () => {
  const links = ['sales', 'hr', 'none'].map((schema) => ({ name: `of_${schema}`, table: `main.${schema}.geo` }));
  const inDatabase = (schema) => ({ servers: [{ server: 'db', type: 'duckdb', database: 'd.duckdb', schema }] });
  const to = links.map(({ name }) => `${name}.code`);
  const cwd = workspace({
    'c.yaml': orders({ links, to, sql: { joined: orphansIn('of_hr') }, top: inDatabase('main') }),
  });
  await duckdb(`ATTACH '${join(cwd, 'd.duckdb')}' AS linked; CREATE SCHEMA linked.sales; CREATE SCHEMA linked.hr;
    CREATE TABLE linked.t AS FROM (VALUES (1, 'NO'), (2, 'SE'), (3, 'XX')) AS v(id, country);
    CREATE TABLE linked.sales.geo AS FROM (VALUES ('NO'), ('NO'), ('SE')) AS v(code);
    CREATE TABLE linked.hr.geo AS SELECT 'NO' AS code; DETACH linked`);
  const found = { 'of_hr.code': 2, 'of_none.code': 'not_run', joined: 1 };
  expect(outcomes(await run(cwd))).toEqual({ ...found, 'of_sales.code': 1 });

  const ofSales = odcs(
    [column('code', 'string', { unique: true })],
    { name: 'geo' },
    { id: 'geo', ...inDatabase('sales') },
  );
  writeFileSync(join(cwd, 'geo.yaml'), JSON.stringify(ofSales));
  expect(outcomes(await run(cwd))).toEqual({ ...found, 'of_sales.code': 'errored' });
});

test("a link's text is read in the child's type, and a row that cannot be read spoils what looks into it", async () => {
  const contract = odcs(
    [column('id', 'integer', { relationships: [{ id: 'fk', to: 'ids.n' }] })],
    { quality: [{ id: 'sum', type: 'sql', query: 'SELECT count(*) FROM t JOIN ids ON id = m + 1', mustBe: 2 }] },
    { ...local('orders.csv'), customProperties: [{ property: 'links', value: [{ name: 'ids', path: 'ids.csv' }] }] },
  );
  const withIds = async (text) => outcomes(await run(tree(contract, { 'ids.csv': text })));
  expect(await withIds('\ufeffn,m\r\n01,1\r\n2,2\r\n')).toEqual({ fk: 3 });
  expect(await withIds('n,m\n1,1\n2,2,2\n')).toEqual({ fk: 'errored', sum: 'errored' });
});

import { expect, test } from 'vitest';
import { check } from '../../src/index.js';
import { outcomes, ruleOf } from '../support/checking.js';
import { counts, site, transformation } from '../support/landing.js';
import { COUNTRIES, countries, ORDERS, orders, orphansIn } from '../support/links.js';
import { needsPostgres } from '../support/servers/postgres.js';
import { column, odcs, workspace } from '../support/workspace.js';

const postgres = needsPostgres();
const login = () => ({ host: '127.0.0.1', port: postgres.port, database: 'postgres' });
const inSchema = (schema, more = {}) => ({
  servers: [{ server: 'db', type: 'postgres', ...login(), schema, ...more }],
});
const variables = { PGUSER: 'tests' };
const run = (files, options) => check('c.yaml', { cwd: workspace(files), variables, ...options });
const tables = () =>
  postgres.psql(`SET client_min_messages = error; DROP SCHEMA IF EXISTS shop, reference CASCADE;
    CREATE SCHEMA shop; CREATE SCHEMA reference;
    CREATE TABLE shop.t AS SELECT * FROM (VALUES (1, 'NO'), (2, 'SE'), (3, 'XX'), (4, NULL), (5, 'IS')) AS v(id, country);
    CREATE TABLE reference.countries AS SELECT * FROM (VALUES ('NO', 5), ('NO', 5), ('SE', 10), ('IS', 0)) AS v(code, people);
    CREATE TABLE reference.dim AS SELECT code, people AS "People" FROM reference.countries`);

test('on PostgreSQL a link is a table beside the checked one, or a contract, or a file whose keys are carried over', async () => {
  await tables();
  const links = [
    { name: 'plain', table: 'main.reference.dim', filter: 'People > 0', columns: ['code', 'People'] },
    { name: 'queried', table: 'reference.dim', query: 'SELECT code AS Code FROM queried WHERE people > 6' },
    { name: 'held', contract: 'ref.geo', broadcast: true },
    { name: 'file', path: 'countries.csv', filter: 'people > 6' },
  ];
  const to = ['plain.code', 'queried.Code', 'held.code', 'file.code'];
  const sql = Object.fromEntries(links.map(({ name }) => [name, orphansIn(name)]));
  const files = { 'geo.yaml': countries({}, inSchema('reference')), 'countries.csv': COUNTRIES };
  const expected = {
    ...{ 'plain.code': 2, 'queried.Code': 3, 'held.code': 1, 'file.code': 3 },
    ...{ plain: 1, queried: 1, held: 1, file: 'not_run' },
  };
  const contract = orders({ links, to, sql, top: inSchema('shop') });
  expect(outcomes(await run({ ...files, 'c.yaml': contract }))).toEqual(expected);
  const data = [`postgres://tests@127.0.0.1:${postgres.port}/postgres?table=shop.t`];
  expect(outcomes(await run({ ...files, 'c.yaml': contract }, { data }))).toEqual(expected);
});

test('files look into a table on a server, and a server that is down spoils only that rule', async () => {
  await tables();
  const files = { 'c.yaml': orders({ to: ['countries.code'] }), 'orders.csv': ORDERS };
  const result = await run({ ...files, 'geo.yaml': countries({}, inSchema('reference')) });
  expect(ruleOf(result, 'countries.code')).toMatchObject({ violations: 1, samples: [{ row: 3, value: 'XX' }] });
  const away = await run({ ...files, 'geo.yaml': countries({}, inSchema('reference', { database: 'absent' })) }, {});
  expect([away.exitCode > 1, Object.keys(outcomes(away))]).toEqual([true, ['countries.code']]);
});

test('100,000 keys are carried over, and no more', async () => {
  await tables();
  const contract = odcs(
    [column('id', 'integer', { relationships: [{ id: 'fk', to: 'ids.n' }] })],
    {},
    { ...inSchema('shop'), customProperties: [{ property: 'links', value: [{ name: 'ids', path: 'ids.csv' }] }] },
  );
  const withKeys = (length) => ({
    'c.yaml': contract,
    'ids.csv': `n\n${Array.from({ length }, (_, at) => `${at + 2}\n`).join('')}`,
  });
  expect(outcomes(await run(withKeys(100_000)))).toEqual({ fk: 1 });
  expect(outcomes(await run(withKeys(100_001)))).toEqual({ fk: 'not_run' });
  expect(outcomes(await run(withKeys(0)))).toEqual({ fk: 5 });
});

test('a build reads links to tables of PostgreSQL, and one that runs there is audited against them', async () => {
  await tables();
  const { database, ...properties } = login();
  const binding = {
    platform: 'postgres',
    format: 'postgres_table',
    location: { database, schema: 'shop', table: 'out' },
    properties,
  };
  const top = {
    extensions: {
      links: [
        { name: 'dim', table: 'main.reference.dim' },
        { name: 'geo', contract: 'ref.geo' },
      ],
    },
  };
  const quality = [{ rule: 'known', severity: 'error', expression: 'id IN (SELECT people FROM dim)' }];
  const applied = async (sql) => {
    const files = { 'geo.yaml': countries({}, inSchema('reference')) };
    const here = site(transformation(sql, { binding, top, contract: { quality } }), files, variables);
    return (await here.apply({ allowDataLoss: true })).runs.map(counts);
  };
  expect(await applied('SELECT DISTINCT dim.people AS id FROM dim JOIN geo USING (code)')).toEqual([[3, 3, 0, 0]]);
  expect(await applied('SELECT 5 AS id')).toEqual([[1, 1, 0, 0]]);
  expect(await applied('SELECT 6 AS id')).toEqual([expect.stringContaining('known')]);
});

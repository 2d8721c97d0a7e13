import { expect, onTestFinished, test } from 'vitest';
import { openLink } from '../../src/adapters/engines/postgres/link.js';
import { openTable, tableSuite } from '../conformance/table-suite.js';
import { needsPostgres } from '../support/servers/postgres.js';

const postgres = needsPostgres();
const TWO = "FROM (VALUES (1, 'a'), (2, 'b')) AS v(id, v)";
let schemas = 0;

function fresh(table = 't', login = { user: 'tests' }) {
  const schema = `s${schemas++}`;
  const address = { engine: 'postgres', host: '127.0.0.1', port: `${postgres.port}`, database: 'postgres', login };
  const run = async (script) =>
    postgres.psql(
      `SET client_min_messages = error; CREATE SCHEMA IF NOT EXISTS ${schema}; SET search_path = ${schema}; ${script}`,
    );
  return {
    target: { kind: 'postgres', address, candidates: [{ schema, table }] },
    schema,
    table: `${schema}.${table}`,
    run,
  };
}

tableSuite(fresh);

test('a reader whose snapshot is older than a replace sees the old rows', async () => {
  const { target, table } = fresh();
  const { land } = await openTable(target);
  await land('replace', TWO);
  const reader = await openLink(target.address, {}, undefined);
  onTestFinished(() => reader.close());
  await reader.begin('snapshot');
  await reader.run('SELECT 1');
  await land('replace', "SELECT 3 AS id, 'c' AS v");
  expect((await reader.run(`SELECT id FROM ${table} ORDER BY 1`)).rows).toEqual([['1'], ['2']]);
});

test('rows that others refer to are updated, and never deleted to be inserted again', async () => {
  const { target, run } = fresh();
  const { land, held } = await openTable(target);
  await land('replace', TWO, { key: ['id'] });
  await run('CREATE TABLE child (id int REFERENCES t ON DELETE CASCADE); INSERT INTO child VALUES (2)');
  await land('replace', "FROM (VALUES (2, 'B'), (3, 'c'), (4, 'd')) AS v(id, v)", { key: ['id'] });
  await land('merge', "SELECT 2 AS id, 'BB' AS v", { key: ['id'], removes: 'SELECT unnest([2, 3]) AS id' });
  await expect(land('replace', TWO)).rejects.toMatchObject({ code: 'write-failed' });
  expect([await held(), await run('TABLE child')]).toEqual([['2|BB', '4|d'], '2']);
});

test('a role that does not own the table needs only rights on its rows, and the grants stay', async () => {
  const { target, schema, run } = fresh('t', { user: 'loader', password: 'pw' });
  await run(`CREATE ROLE loader LOGIN PASSWORD 'pw'; CREATE TABLE t (id int, v varchar(9));
    GRANT USAGE, CREATE ON SCHEMA ${schema} TO loader; GRANT SELECT, INSERT ON t TO loader`);
  const { land, held } = await openTable(target);
  await land('append', TWO);
  await expect(land('replace', TWO)).rejects.toMatchObject({ code: 'access-denied' });
  await run('GRANT DELETE ON t TO loader');
  await land('replace', TWO);
  expect(await held()).toEqual(['1|a', '2|b']);
  await run('ALTER TABLE t ENABLE ROW LEVEL SECURITY');
  await expect(land('replace', TWO)).rejects.toMatchObject({ code: 'access-denied' });
});

test('a long name of a column is found again, and names that the server would confuse are refused', async () => {
  const long = `${'é'.repeat(31)}ée`;
  const { land, sink } = await openTable(fresh().target);
  await land('replace', `SELECT 1 AS "${long}"`, { key: [long] });
  await land('merge', `SELECT 1 AS "${long}"`, { key: [long], removes: `SELECT 1 AS "${long}"` });
  expect((await sink.inspect()).columns.map(({ name }) => name)).toEqual([long]);
  await expect(land('replace', `SELECT 1 AS "${long}", 2 AS "${long}2"`)).rejects.toMatchObject({ code: 'usage' });
  await expect(openTable(fresh(long).target)).rejects.toMatchObject({ code: 'usage' });
});

test.each([
  ["'private' || chr(0)", 'write-failed'],
  ["TIMESTAMP_NS '2026-01-01 00:00:00.000000001'", 'load-refused'],
])('%s, which PostgreSQL cannot hold, is refused', async (value, code) => {
  const { land, sink } = await openTable(fresh().target);
  await expect(land('replace', `SELECT ${value} AS v`)).rejects.toMatchObject({
    code,
    message: expect.not.stringContaining('private'),
  });
  expect((await sink.inspect()).exists).toBe(false);
});

test('nested values land as jsonb, with all their digits', async () => {
  const { target, run } = fresh();
  await (await openTable(target)).land('replace', 'SELECT {a: [12345678901234567890.123]} AS s, [[1], [2, 3]] AS l');
  expect(await run('TABLE t')).toBe('{"a": [12345678901234567890.123]}|[[1], [2, 3]]');
});

test('a trigger that drops rows fails the load', async () => {
  const { target, run } = fresh();
  await run(`CREATE TABLE t (id int, v text); CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
    CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW WHEN (NEW.id = 2) EXECUTE FUNCTION f()`);
  await expect((await openTable(target)).land('append', TWO)).rejects.toMatchObject({ code: 'write-failed' });
  expect(await run('TABLE t')).toBe('');
});

test('a record survives a dump and its restoring', async () => {
  const { target, schema } = fresh();
  const { land, sink } = await openTable(target);
  const { id } = await land('replace', TWO);
  postgres.psql(`DROP SCHEMA ${schema} CASCADE;\n${postgres.dump(schema)}`);
  expect((await sink.inspect()).commit.id).toBe(id);
});

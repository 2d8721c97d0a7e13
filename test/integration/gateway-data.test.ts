import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { metricsConformance } from '../conformance/metrics-suite.js';
import { csv, KEYS, people, TYPES } from '../support/people.js';
import { needsPostgres } from '../support/servers/postgres.js';
import { postgresScript } from '../support/servers/postgres-tables.js';
import { gatewayIn } from '../support/shop.js';
import { workspace } from '../support/workspace.js';

const RUNS = Number(process.env.PROPERTY_RUNS ?? 2000);
const SEED = Number(process.env.PROPERTY_SEED ?? 20_260_628);

test('no marker in a hidden column or row comes back, and changing hidden values changes no answer', async () => {
  const policy = {
    privacy: { masking: [{ column: 'card', strategy: 'hash' }], rowLevelPolicy: { expression: "region = 'eu'" } },
    authz: { columnRestrictions: [{ columns: ['salary', 'phone'], access: 'deny' }] },
  };
  const [call, other] = await Promise.all(
    [
      csv('1,eu,MARK1@MARK2,7070701,MARK3,MARK4', '2,eu,MARK5,1,MARK3,', '7070702,MARK6,MARK7,3,MARK8,MARK9'),
      csv('1,eu,,2,MARK3,x', '2,eu,z@y,no number,MARK3,y', 'no id,us,a,3,b,c', '9,,,,,'),
    ].map((rows) => gatewayIn(workspace({ 'c.yaml': people(policy), 'd.csv': rows }), {}, KEYS)),
  );
  const column = fc.constantFrom(...Object.keys(TYPES), 'domain', 'emai', 't.email', '_fluid_c2');
  const value = fc.constantFrom('a', 'z@y', 1, 2, null, { gt: 'L' }, { lt: 5 }, { ne: null });
  const metric = fc.constantFrom('heads', 'heads', 'heads', 'pay', 'top', 'cards', 'rich', 'nothing');
  const sql = fc
    .tuple(column, column, fc.nat(7))
    .map(
      ([a, b, shape]) =>
        [
          `SELECT ${a} FROM t ORDER BY ${b}, id`,
          `SELECT CAST(${a} AS INT) AS n FROM t WHERE ${b} IS NOT NULL`,
          `SELECT ${a}, count(DISTINCT ${b}) AS n FROM t GROUP BY 1 ORDER BY 1`,
          `SELECT x.id FROM t x JOIN t y ON x.${a} = y.${b} ORDER BY 1`,
          `SELECT error(CAST(max(${a}) AS VARCHAR)) FROM t`,
          `SELECT t, (SELECT min(${b}) FROM t) AS n FROM t`,
          `SELECT ${a} FROM 'd.csv'`,
          `SELECT ${a} FROM _fluid_source0, t`,
        ][shape],
    );
  const filters = fc.dictionary(column, value, { maxKeys: 1, noNullPrototype: true });
  const request = fc.oneof(
    fc.tuple(
      fc.constant('query'),
      fc.record({ metric, dimensions: fc.uniqueArray(column, { maxLength: 2 }), filters }, { noNullPrototype: true }),
    ),
    sql.map((each) => ['query_sql', { sql: each }]),
    column.map((match) => ['describe', { match }]),
    fc.constantFrom(['sample', {}], ['search', {}], ['describe', {}]),
  );
  const answered = new Set();
  for (const [tool, args] of fc.sample(request, { seed: SEED, numRuns: RUNS })) {
    const [body, again] = await Promise.all([call(tool, args), other(tool, args)]);
    expect(JSON.stringify(body), JSON.stringify(args)).not.toMatch(/MARK|707070/);
    expect(again, JSON.stringify(args)).toEqual(body);
    if (body.error === undefined) answered.add(tool);
  }
  expect(answered.size).toBe(5);
});

describe('on PostgreSQL', () => {
  const server = needsPostgres();
  const bindingOf = (table) => ({
    platform: 'postgres',
    format: 'postgres_table',
    location: { database: 'postgres', schema: 'public', table },
    properties: { host: '127.0.0.1', port: server.port, user: 'tests' },
  });
  function load(table, schema, rows) {
    const columns = schema.map(({ name, type }) => `${name} ${type === 'string' ? 'text' : type}`);
    server.psql(`CREATE TABLE ${table} (${columns});\nCOPY ${table} FROM STDIN (FORMAT csv, HEADER);\n${rows}\\.\n`);
  }

  metricsConformance({
    list: '{1,NULL}',
    load(tables) {
      for (const table of tables) server.psql(postgresScript(table, 'public'));
      const address = {
        type: 'postgres',
        host: '127.0.0.1',
        port: server.port,
        database: 'postgres',
        schema: 'public',
      };
      return { server: address, bindingOf, variables: { PGUSER: 'tests' } };
    },
  });

  test('every tool sees only the governed rows, and no key reaches the server', async () => {
    const contract = people({
      privacy: { masking: [{ column: 'card', strategy: 'tokenize' }], rowLevelPolicy: { expression: "region = 'eu'" } },
    });
    const [expose] = contract.exposes;
    expose.binding = bindingOf('t');
    load('t', expose.contract.schema, csv('1,eu,a@x.org,1,c1,', '2,eu,b@x.org,9,c1,', '3,us,c@x.org,9,c2,'));
    server.psql("ALTER SYSTEM SET log_statement = 'all'; SELECT pg_reload_conf();");
    const call = await gatewayIn(workspace({ 'c.yaml': contract }), {}, KEYS);
    const row = { email: '[REDACTED-PII]', card: expect.stringMatching(/^[0-9a-f]{64}$/) };
    expect((await call('sample')).rows).toMatchObject([row, row]);
    expect((await call('query', { metrics: ['pay', 'cards'] })).rows).toEqual([{ pay: 10, cards: 1 }]);
    expect((await call('query_sql', { sql: 'SELECT max(email) AS email, max(card) AS card FROM t' })).rows).toEqual([
      row,
    ]);
    expect(server.log()).toContain('_fluid_seen');
    expect(server.log()).not.toContain(KEYS.FLUID_PII_TOKENIZATION_KEY);
  });
});

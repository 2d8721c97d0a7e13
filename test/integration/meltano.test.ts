import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { minimalFixture, runnerConformance } from '../../src/conformance/index.js';
import { runsLogs } from '../../src/index.js';
import { createServices } from '../../src/wiring.js';
import { AT, counts, KEY, NOTE, site } from '../support/landing.js';
import { needsPostgres } from '../support/servers/postgres.js';
import { installed, needsInstalled, QUIET } from '../support/servers/server.js';
import { entry, record, schemaOf, state, TAP, tapping, WITH_NODE } from '../support/singer.js';

const runner = await createServices({ cwd: '.', variables: {} }).openRunner('meltano');

describe('on a scripted tap', () => {
  const output = schemaOf('rows', { id: { type: 'integer' }, name: { type: 'string' } });
  const rows = minimalFixture.rows.map((row) => record(row, 'rows')).join('');
  const fixture = {
    ...minimalFixture,
    source: { kind: 'shop', mode: 'incremental_append', cursor_field: 'id' },
    options: { tap: TAP },
    files: { 'tap.json': JSON.stringify({ streams: [entry('rows')], output: output + rows + state({}) }) },
    variables: WITH_NODE,
  };
  for (const { name, run } of runnerConformance(runner, fixture)) it(name, run);
});

describe('on tap-postgres', () => {
  needsInstalled('tap_postgres', 'meltano');
  const server = needsPostgres();
  const PASSWORD = 'quiet-Horse-42';
  const schema = [KEY, NOTE, { name: 'price', type: 'decimal(30,10)' }, AT];
  const BIG = ['9007199254740993', 'é "x"', '12345678901234567890.0123456789', '2024-01-02 03:04:05.123456'];

  function shop(name) {
    server.psql(`CREATE ROLE ${name} LOGIN PASSWORD '${PASSWORD}'; CREATE SCHEMA ${name} AUTHORIZATION ${name}; SET ROLE ${name};
      ALTER ROLE ${name} SET datestyle = ISO;
      CREATE TABLE ${name}.orders (id bigint PRIMARY KEY, note text, price numeric(30,10), at timestamptz, card text);
      INSERT INTO ${name}.orders VALUES (1, 'a', 1.5, '2024-01-01Z', '4111'), (${BIG[0]}, '${BIG[1]}', ${BIG[2]}, '${BIG[3]}Z', '4222');`);
    return { host: '127.0.0.1', port: server.port, user: name, database: 'postgres' };
  }
  const variables = (name, more) => ({ ...QUIET, PATH: `${installed(name, 'bin')}:${QUIET.PATH}`, ...more });
  const lastRun = async (place, options) => (await place.apply(options)).runs.at(-1);
  const landed = (place) => place.rows('out.parquet', 'id, note, price, CAST("at" AS TIMESTAMP)');

  it('finds the usual tap on PATH, lands exact values, resumes, and keeps a wrong password to itself', async () => {
    const connection = { ...shop('own'), schema: 'own', secretRef: 'env://SHOP' };
    const source = { kind: 'postgres', connection, streams: ['orders'] };
    const contract = tapping({
      mode: 'incremental_merge',
      schema,
      source,
      meltano: { tap: undefined },
      contract: { schemaPolicy: 'evolve_all' },
    });
    const place = site(contract, {}, variables('tap_postgres', { SHOP: PASSWORD }));
    expect(counts(await lastRun(place))).toEqual([2, 2, 0, 0]);
    server.psql(
      "UPDATE own.orders SET note = 'b', at = '2024-02-01Z' WHERE id = 1; INSERT INTO own.orders VALUES (0, 'early', 0, '2020-01-01Z')",
    );
    expect(counts(await lastRun(place))).toEqual([2, 1, 0, 1]);
    expect(await landed(place)).toEqual([['1', 'b', '1.5000000000', '2024-02-01 00:00:00'], BIG]);

    const failed = await lastRun(place, { variables: variables('tap_postgres', { SHOP: 'wrong-Horse-43' }) });
    expect(failed.error).toMatch(/password authentication failed/);
    expect(JSON.stringify([failed, await runsLogs('c.yaml', place.context)])).not.toContain('Horse');
  });

  it("takes a Meltano project's settings and selection, and not its state", async () => {
    const { port, ...config } = shop('planned');
    const extractor = {
      name: 'tap-shop',
      namespace: 'tap_shop',
      executable: installed('tap_postgres', 'bin', 'tap-postgres'),
      capabilities: ['catalog', 'discover', 'state'],
      settings: [
        { name: 'port', kind: 'integer' },
        { name: 'password', sensitive: true },
      ],
      config: { ...config, filter_schemas: ['planned'] },
      select: ['planned-orders.*', '!planned-orders.card'],
    };
    const later = { replication_key: 'at', replication_key_value: '2030-01-01T00:00:00Z' };
    const files = {
      'elt/meltano.yml': {
        default_environment: 'dev',
        environments: [{ name: 'dev' }],
        plugins: { extractors: [extractor] },
      },
      'elt/.env': `TAP_SHOP_PASSWORD=${PASSWORD}\n`,
      'elt/.meltano/run/tap-shop/state.json': { bookmarks: { 'planned-orders': later } },
    };
    const source = { kind: 'postgres', connection: { port }, streams: ['planned.orders'] };
    const meltano = { tap: 'tap-shop', project_dir: 'elt' };
    const contract = tapping({
      mode: 'incremental_append',
      schema,
      source,
      meltano,
      contract: { schemaPolicy: 'evolve_all' },
    });
    const place = site(contract, files, variables('meltano'));
    expect(counts(await lastRun(place))).toEqual([2, 2, 0, 0]);
    expect(await landed(place)).toEqual([['1', 'a', '1.5000000000', '2024-01-01 00:00:00'], BIG]);
    expect((await place.rows())[0]).toHaveLength(schema.length);
    const left = join(place.cwd, 'elt/.meltano/run/tap-shop');
    for (const name of readdirSync(left)) expect(readFileSync(join(left, name), 'utf8')).not.toContain(PASSWORD);
  });
});

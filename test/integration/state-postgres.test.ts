import { randomUUID } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runsStatus } from '../../src/index.js';
import { ledgerSuite } from '../conformance/ledger-suite.js';
import { lockSuite } from '../conformance/lock-suite.js';
import { stateSuite } from '../conformance/state-suite.js';
import { statusSuite } from '../conformance/status-suite.js';
import { AT, acquisition, counts, ID, site } from '../support/landing.js';
import { landed, project } from '../support/promoted.js';
import { needsPostgres } from '../support/servers/postgres.js';
import { KEY, openStore, run } from '../support/state-records.js';
import { workspace } from '../support/workspace.js';

describe('state on PostgreSQL', () => {
  const server = needsPostgres();
  const at = (user, path) => ({
    folder: join(workspace(), '.fluid'),
    url: `postgres://${user}@127.0.0.1:${server.port}/postgres${path}`,
  });
  function newAddress() {
    const schema = `State ${randomUUID()}`;
    server.psql(`CREATE SCHEMA "${schema}"`);
    return { ...at('tests', `?schema=${schema}`), schema };
  }
  const cutConnections = () =>
    server.psql("SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity WHERE application_name = 'fluid'");
  const LOCK = { scope: 'product', build: 'b', run: 'r', onContended: 'abort', waitMilliseconds: 0 };

  describe('the store', () =>
    stateSuite(newAddress, ({ schema }, sql) => server.psql(`SET search_path = "${schema}"; ${sql}`)));
  describe('the lock', () => lockSuite(newAddress));
  describe('the ledger', () => ledgerSuite(newAddress));
  describe('promotions and facts', () => statusSuite(newAddress));

  test("a schema's store is its own, and a schema that is not there is refused", async () => {
    const shared = at('tests', '');
    await (await openStore(shared)).saveRun(KEY, run('a', '2026-06-01'));
    expect(readdirSync(shared.folder)).toEqual(['.gitignore']);
    expect(await openStore(newAddress(), { creates: false })).toBeUndefined();
    expect(await (await openStore(at('tests', '/public'))).countRuns(KEY)).toBe(1);
    await expect(openStore(at('tests', '?schema=absent'))).rejects.toMatchObject({ code: 'access-denied' });
  });

  test('applies that queue on it land each row once, and every machine sees their runs', async () => {
    const variables = { FLUID_STATE_URL: newAddress().url };
    const concurrency = { lock: { onContended: 'queue' } };
    const contract = acquisition({ schema: [ID, AT], mode: 'incremental_append', concurrency });
    const here = site(contract, { 'in.csv': 'id,at\n1,2026-01-01T00:00:00Z\n' }, variables);
    const results = await Promise.all([here.apply(), here.apply()]);
    expect(results.map(counts).sort()).toEqual([
      [0, 0, 0, 0],
      [1, 1, 0, 0],
    ]);
    expect(await here.rows()).toHaveLength(1);
    expect((await runsStatus('p', { cwd: workspace(), variables })).runs).toHaveLength(2);
    expect(readdirSync(join(here.cwd, '.fluid'))).not.toContain('state.db');
  });

  test('a table is probed where it lives, and one that is gone was not reached', async () => {
    const { schema, url } = newAddress();
    const binding = {
      platform: 'postgres',
      format: 'postgres_table',
      location: { database: 'postgres', schema, table: 't' },
      properties: { host: '127.0.0.1', port: server.port, user: 'tests' },
    };
    const here = project({ a: landed('a', { binding, expose: { qos: { availability: '99%' } } }) });
    here.context.variables.FLUID_STATE_URL = url;
    await here.promote();
    server.psql(
      `CREATE TABLE "${schema}".t AS SELECT 1::bigint AS id, 'a' AS note, '{}'::json AS more, point(1, 2) AS at`,
    );
    await here.check('a');
    expect(await here.status('a')).toBe('healthy');
    server.psql(`DROP TABLE "${schema}".t`);
    await here.check('a');
    expect((await here.view('a')).tests.current.find(({ id }) => id === 't.availability')).toMatchObject({
      status: 'failed',
      reason: expect.stringContaining('50% of 2 probes'),
    });
  });

  test('a role that may only read can read, and is refused a write without its password in the message', async () => {
    const { schema, ...address } = newAddress();
    await openStore(address);
    server.psql(`CREATE ROLE reader LOGIN PASSWORD 'hunter2'; GRANT USAGE ON SCHEMA "${schema}" TO reader;
      GRANT SELECT ON ALL TABLES IN SCHEMA "${schema}" TO reader`);
    const store = await openStore(at('reader:hunter2', `?schema=${schema}`), { creates: false });
    expect(await store.runs(KEY)).toEqual([]);
    const refusals = [store.saveRun(KEY, run('a', '2026-06-01')), openStore(at('reader:hunter3', ''))];
    for (const { reason } of await Promise.allSettled(refusals))
      expect([reason.code, reason.message]).toEqual(['access-denied', expect.not.stringContaining('hunter')]);
  });

  test('a lock outlives a connection, and a publication is not disowned when one is cut', async () => {
    const address = newAddress();
    const store = await openStore(address);
    const lock = await store.lock(KEY, LOCK);
    cutConnections();
    expect(await lock.guard(async () => cutConnections() && 'published')).toBe('published');
    await store.saveRun(KEY, run('a', '2026-06-01'));
    await expect((await openStore(address)).lock(KEY, LOCK)).rejects.toMatchObject({ code: 'lock-held' });
  });
});

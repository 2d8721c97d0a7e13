import { existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { landed, project } from '../support/promoted.js';
import { serveForTest } from '../support/servers/loopback.js';
import { needsPostgres } from '../support/servers/postgres.js';
import { eventually } from '../support/servers/server.js';
import { startServer } from '../support/serving.js';
import { workspace } from '../support/workspace.js';

const HOOKS = { FLUID_WEBHOOK_ALLOW: '127.0.0.1' };
const unbuilt = (id, more?) => ({ ...landed(id, more), builds: undefined });
const told = (url, more = {}) => ({ expose: { observability: { onBreach: [{ type: 'webhook', url }] }, ...more } });
const heard = (requests) =>
  requests.map(({ body }) => JSON.parse(body)).map(({ product_id, status }) => `${product_id} ${status}`);

test('the promoted text is checked again and again, so broken data blocks and mended data recovers', async () => {
  const { url, requests } = await serveForTest(() => [200, 'ok']);
  const here = project({ a: unbuilt('a', told(url)) }, { 'a.csv': 'id,note\n,x\n' });
  await here.promote();
  here.write('a.fluid.yaml', 'not: [a contract');
  const server = await startServer(here.cwd, ['serve', '--check-every', '1s'], HOOKS);
  await eventually(() => server.logged('check').length >= 2 && requests.length > 0);
  expect([await server.statuses(), heard(requests)]).toEqual([{ a: 'blocked' }, ['a blocked']]);
  here.write('mended.csv', 'id,note\n1,x\n');
  renameSync(join(here.cwd, 'mended.csv'), join(here.cwd, 'a.csv'));
  await eventually(() => requests.length > 1);
  expect([await server.statuses(), heard(requests)]).toEqual([{ a: 'healthy' }, ['a blocked', 'a healthy']]);
  expect(await server.stop()).toBe(0);
});

test('data that turns stale is told with no job running', async () => {
  const { url, requests } = await serveForTest(() => [200, 'ok']);
  const here = project({ a: landed('a', told(url, { qos: { freshnessSLO: 'PT1H' } })) });
  await here.promote();
  await here.apply('a', { now: new Date(Date.now() - 3_596_000) });
  const server = await startServer(here.cwd, undefined, HOOKS);
  await eventually(() => requests.length > 0);
  expect([await server.statuses(), heard(requests)]).toEqual([{ a: 'degraded' }, ['a degraded']]);
});

test("data that lies in another machine's checkout is not taken for gone", async () => {
  const here = project({ a: unbuilt('a') }, { 'a.csv': 'id,note\n1,x\n' });
  const elsewhere = workspace();
  await here.promote({ stateRoot: join(elsewhere, 'state') });
  renameSync(here.cwd, join(elsewhere, 'checkout'));
  const lost = await startServer(elsewhere, ['serve', '--state-root', 'state']);
  expect(await eventually(() => lost.logged('check')[0])).toMatchObject({
    outcome: 'not_run',
    error: expect.stringContaining('--checkout'),
  });
  expect([await lost.statuses(), existsSync(here.cwd)]).toEqual([{ a: 'unknown' }, false]);
  const placed = await startServer(elsewhere, ['serve', '--state-root', 'state', '--checkout', 'checkout']);
  await eventually(() => placed.logged('check')[0]);
  expect(await lost.statuses()).toEqual({ a: 'healthy' });
});

describe('servers that share PostgreSQL', () => {
  const postgres = needsPostgres();

  test('each check runs on one of them, each alert goes once, and they outlive their connections', async () => {
    const { url, requests } = await serveForTest(() => [200, 'ok']);
    const ids = Array.from({ length: 12 }, (_, at) => `p${at}`);
    const here = project(
      Object.fromEntries(ids.map((id) => [id, unbuilt(id, told(url))])),
      Object.fromEntries(ids.map((id) => [`${id}.csv`, 'id,note\n,x\n'])),
    );
    const env = { ...HOOKS, FLUID_STATE_URL: `postgres://tests@127.0.0.1:${postgres.port}/postgres` };
    Object.assign(here.context.variables, env);
    const servers = await Promise.all([1, 2, 3].map(() => startServer(workspace(), ['serve'], env)));
    await here.promote();
    const checked = () => servers.flatMap((server) => server.logged('check').map(({ product }) => product));
    await eventually(() => checked().length >= ids.length && requests.length >= ids.length);

    postgres.psql("SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity WHERE application_name = 'fluid'");
    for (const server of servers) expect(Object.values(await server.statuses())).toEqual(ids.map(() => 'blocked'));
    expect(await Promise.all(servers.map((server) => server.stop()))).toEqual([0, 0, 0]);
    expect(checked().sort()).toEqual(ids.toSorted());
    expect(postgres.psql('SELECT count(*) FROM fluid_state_checks')).toBe('12');
    expect(heard(requests).sort()).toEqual(ids.map((id) => `${id} blocked`).sort());
  });
});

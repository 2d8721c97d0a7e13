import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openLink } from '../../src/adapters/engines/postgres/link.js';
import { sqlStateOf } from '../../src/api/postgres.js';
import { postgresAddressAt } from '../../src/app/connect/addresses.js';
import { sql } from '../../src/core/sql/sql.js';
import { needsPostgres } from '../support/servers/postgres.js';
import { eventually } from '../support/servers/server.js';
import { workspace } from '../support/workspace.js';

const postgres = needsPostgres();

async function open(signal) {
  const link = await openLink(postgresAddressAt(`postgres://tests@127.0.0.1:${postgres.port}/postgres`), {}, signal);
  onTestFinished(() => link.close());
  return link;
}

test('rows go in and out by files, and the engine sees them before anyone else does', async () => {
  const lines = Array.from({ length: 300_000 }, (_, index) => `${index}\n`).join('');
  const folder = workspace({ in: lines });
  const link = await open();
  await link.run('CREATE TABLE copied (id int)');
  await link.begin('write');
  expect(await link.copyFrom('COPY copied FROM STDIN', join(folder, 'in'))).toBe(300_000);
  await expect(link.engine.rows(sql`DELETE FROM copied`)).rejects.toMatchObject({ code: 'query-failed' });
  expect(await link.engine.rows(sql`SELECT count(*) FROM copied`)).toEqual([['300000']]);
  expect(await link.copyTo('COPY (TABLE copied ORDER BY 1) TO STDOUT', join(folder, 'out'))).toBe(300_000);
  expect(readFileSync(join(folder, 'out'), 'utf8')).toBe(lines);
  expect((await link.run('DELETE FROM copied WHERE id >= $1', [2])).count).toBe(299_998);
  expect(postgres.psql('SELECT count(*) FROM copied')).toBe('0');
  await link.run('COMMIT');
  expect(postgres.psql('SELECT count(*) FROM copied')).toBe('2');
});

test('a COPY that the server refuses leaves the link usable, and one whose file fails ends it', async () => {
  const folder = workspace({ bad: `x\n${'1\n'.repeat(3_000_000)}` });
  const link = await open();
  await link.run('CREATE TABLE refusing (id int)');
  const stateOf = (work) => work.then(() => 'none', sqlStateOf);
  expect(await stateOf(link.copyFrom('COPY refusing FROM STDIN', join(folder, 'bad')))).toBe('22P02');
  expect(await stateOf(link.copyFrom('COPY absent FROM STDIN', join(folder, 'bad')))).toBe('42P01');
  const late = 'COPY (SELECT 1 / (90000 - n) FROM generate_series(1, 99999) AS n) TO STDOUT';
  expect(await stateOf(link.copyTo(late, join(folder, 'out')))).toBe('22012');
  expect(await link.copyTo('COPY refusing TO STDOUT', join(folder, 'out'))).toBe(0);
  await expect(link.copyFrom('COPY refusing FROM STDIN', join(folder, 'none'))).rejects.toMatchObject({
    code: 'file-not-found',
  });
  await expect(link.run('SELECT 1')).rejects.toMatchObject({ code: 'connection-failed' });
  await expect((await open()).copyTo(late, join(folder, 'no/out'))).rejects.toMatchObject({ code: 'unwritable-file' });
});

test.each([
  ['interrupted', (stop) => stop.abort()],
  ['connection-failed', (_, pid) => postgres.psql(`SELECT pg_terminate_backend(${pid})`)],
])('a COPY that is cut off ends as %s, on the server too', async (code, cut) => {
  const stop = new AbortController();
  const link = await open(stop.signal);
  const [[pid]] = (await link.run('SELECT pg_backend_pid()')).rows;
  const waits = () => postgres.psql(`SELECT wait_event FROM pg_stat_activity WHERE pid = ${pid}`);
  const copying = link.copyTo('COPY (SELECT pg_sleep(600)) TO STDOUT', join(workspace({}), 'out')).catch((e) => e);
  await eventually(() => waits() === 'PgSleep');
  cut(stop, pid);
  expect(await copying).toMatchObject({ code });
  await eventually(() => waits() === '');
});

test('a connection that is lost while it idles says so', async () => {
  const link = await open();
  const [[pid]] = (await link.run('SELECT pg_backend_pid()')).rows;
  expect(link.lost.aborted).toBe(false);
  postgres.psql(`SELECT pg_terminate_backend(${pid})`);
  await eventually(() => link.lost.aborted);
});

import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { apply, check, plan } from '../../src/index.js';
import { AT, acquisition, ID, NOTE, site, transformation } from '../support/landing.js';

const FILES = { 'in.csv': 'id,at\n1,2026-01-01\n' };
const appending = (schema = [ID, AT]) => acquisition({ schema, mode: 'incremental_append' });
const STALE = { code: 'stale-plan' };

test('a plan says what will be read, created, altered and written, and changes nothing', async () => {
  const here = site(appending(), FILES);
  const first = await plan('c.yaml', here.context);
  expect(first.actions).toMatchObject([
    {
      action_id: 'provision_t',
      params: {
        effect: 'create',
        columns: [
          { name: 'id', type: 'BIGINT' },
          { name: 'at', type: 'TIMESTAMP' },
        ],
      },
    },
    {
      action_id: 'schedule_b',
      depends_on: ['provision_t'],
      params: { reads: [{ from: 'in.csv', since: null }], writes: [{ exposeId: 't', how: 'append' }] },
    },
  ]);
  expect([(await plan('c.yaml', here.context)).planDigest, readdirSync(here.cwd)]).toEqual([
    first.planDigest,
    ['c.yaml', 'in.csv'],
  ]);
  expect((await apply(first, here.context)).records_total).toBe(1);
  here.write('c.yaml', appending([ID, AT, NOTE]));
  expect((await plan('c.yaml', here.context)).actions).toMatchObject([
    { params: { effect: 'alter', alterations: ['add note VARCHAR'] } },
    { params: { reads: [{ since: '2026-01-01T00:00:00Z' }] } },
  ]);
});

test('a plan that is edited, of another mode, of an older contract or of older data is refused', async () => {
  const here = site(appending(), FILES);
  const made = await plan('c.yaml', here.context);
  here.write('edited.json', JSON.stringify(made).replace('"append"', '"replace"'));
  await expect(apply('edited.json', here.context)).rejects.toMatchObject(STALE);
  await expect(apply(made, { ...here.context, mode: 'replace' })).rejects.toMatchObject(STALE);
  here.write('c.yaml', appending([ID, AT, NOTE]));
  await expect(apply(made, here.context)).rejects.toMatchObject(STALE);
  here.write('c.yaml', appending());
  here.write('plan.json', `\ufeff${JSON.stringify(made, null, 4).replaceAll('\n', '\r\n')}`);
  expect((await apply('plan.json', here.context)).exitCode).toBe(0);
  await expect(apply('plan.json', here.context)).rejects.toMatchObject(STALE);
});

test("a plan runs none of the contract's SQL or plugins, holds no secret, and names what would stop apply", async () => {
  const files = { 'fluid.config.yaml': 'plugins: [./p.mjs]', 'p.mjs': 'throw new Error("loaded")' };
  const sql = `COPY (SELECT '\${TOKEN}') TO 'leak.csv'; SELECT 1 AS id`;
  const binding = {
    platform: 'postgres',
    format: 'postgres_table',
    location: { table: 't' },
    properties: { host: '127.0.0.1', port: 1, password: 'hunter2hunter2' },
  };
  const here = site(transformation(sql, { binding }), files, { TOKEN: 'hunter3' });
  const made = await plan('c.yaml', here.context);
  expect([made.obstacles, made.actions[0].params.effect, readdirSync(here.cwd).length]).toEqual([[], 'unknown', 3]);
  expect(JSON.stringify(made)).not.toContain('hunter');
  here.write(
    'c.yaml',
    transformation('SELECT 1', { binding: { platform: 'gcp', format: 'bigquery_table', location: { table: 't' } } }),
  );
  expect((await plan('c.yaml', here.context)).obstacles).toMatchObject([
    { action_id: 'provision_t', code: 'unsupported-source' },
  ]);
});

test('create-only makes an empty expose with its types, and reads no source', async () => {
  const here = site(appending());
  expect((await here.apply({ mode: 'create-only' })).exitCode).toBe(0);
  expect(await check('c.yaml', here.context)).toMatchObject({
    exitCode: 0,
    rows: 0,
    datasets: [{ columns: ['id', 'at'] }],
  });
});

import type { ChildProcess } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { describe, expect, it } from 'vitest';
import { openS3Shelf } from '../../src/adapters/stores/s3/s3-shelf.js';
import { check } from '../../src/index.js';
import { sinkSuite } from '../conformance/sink-suite.js';
import { confinedCli } from '../support/confined.js';
import { AT, acquisition, counts, ID, KEY, NOTE, site, transformation } from '../support/landing.js';
import { inFrontOf, needsSeaweedFs } from '../support/servers/seaweedfs.js';
import { duckdb, workspace } from '../support/workspace.js';

const store = needsSeaweedFs();

const passOn = () => false;
const csv = (...lines) => ['id,note,at', ...lines, ''].join('\n');
const FIRST = ['1,a b,2026-01-01 10:00:00', '2,é/+,2026-01-02 10:00:00'];
const SECOND = [...FIRST, '3,a b,2026-01-03 10:00:00'];

/** A product that lands under a new prefix, in an object or else in a folder that is partitioned by `note`. */
function lake({
  format = 'parquet',
  isFolder = false,
  prefix = randomUUID(),
  env = store.env,
  contractOf,
  ...more
} = {}) {
  const path = isFolder ? `${prefix}/t/` : `${prefix}/t.${format}`;
  const binding = {
    platform: 'aws',
    format,
    location: { bucket: 'lake', path, ...(isFolder && { partitionBy: ['note'] }) },
  };
  const contract =
    contractOf?.(binding) ?? acquisition({ schema: [ID, NOTE, AT], mode: 'incremental_append', binding, ...more });
  const shop = site(contract, {}, env);
  const login = { user: env.AWS_ACCESS_KEY_ID, password: env.AWS_SECRET_ACCESS_KEY };
  const shelf = openS3Shelf({ endpointUrl: store.url, login }, {}, undefined);
  const keys = async () =>
    (await (await shelf).list(`s3://lake/${prefix}`)).filter((key) => !/[._]fluid\/commit-\d+$/.test(key));

  const bytesOf = async (key) => buffer((await (await shelf).store.read(`s3://lake/${prefix}/${key}`)).bytes);

  /** The objects as a reader that takes every one of the format sees them. */
  async function relation() {
    const files = {};
    for (const [index, key] of (await keys()).filter((each) => /^t\b/.test(each)).entries())
      files[`${index}.${format}`] = await bytesOf(key);
    return `read_${format}('${workspace(files)}/*', union_by_name = true)`;
  }
  const ids = async () => (await duckdb(`SELECT id::INT FROM ${await relation()} ORDER BY 1`)).flat();
  return { ...shop, prefix, path, binding, relation, keys, ids, check: () => check('c.yaml', shop.context) };
}

/** Runs the command, and kills it at the first request that `isFatal` picks: before the store has it, or just after. */
async function killed(shop, isFatal, moment) {
  let child: ChildProcess | undefined;
  const kill = (request) => isFatal(request) && !request.url.includes('.tmp') && child.kill('SIGKILL');
  const env = await (moment === 'before' ? inFrontOf(store, passOn, kill) : inFrontOf(store, kill));
  const { status } = await confinedCli(shop.cwd, ['apply', 'c.yaml'], env, (started) => (child = started));
  expect(status).toBeNull();
}

const isPut = (pattern) => (request) => request.method === 'PUT' && pattern.test(request.url);

describe('a folder on S3, as any sink', () => {
  sinkSuite(() => {
    const { binding, relation } = lake({ isFolder: true });
    return { binding, relation, variables: store.env };
  });
});

describe.each([
  ['an object', false],
  ['a partitioned folder', true],
])('%s on S3', (_, isFolder) => {
  it.each(['parquet', 'csv', 'json'])(
    'takes merges as %s from a source on S3, and then keeps its contract',
    async (format) => {
      const prefix = randomUUID();
      const source = { connection: { uri: `s3://lake/in-${prefix}/` } };
      const shop = lake({ format, isFolder, prefix, source, schema: [KEY, NOTE, AT], mode: 'incremental_merge' });
      await store.put({ [`in-${prefix}/1.csv`]: csv(...FIRST) });
      expect(counts(await shop.apply())).toEqual([2, 2, 0, 0]);
      await store.put({ [`in-${prefix}/2.csv`]: csv('1,new,2026-01-03 10:00:00', '3,new,2026-01-03 10:00:00') });
      expect(await shop.apply()).toMatchObject({ state: 'succeeded', records_total: 2 });
      expect(await shop.ids()).toEqual([1, 2, 3]);
      const folders = (await shop.keys()).map((key) => key.replace(/part-.*/, ''));
      expect(folders).toEqual(isFolder ? ['t/note=%C3%A9%2F%2B/', 't/note=new/'] : [`t.${format}`]);
      expect(await shop.check()).toMatchObject({ status: 'passed', rows: 3, warnings: [] });
    },
  );

  it('lets one of two runs that share no state commit, and the other then finds nothing new', async () => {
    const first = lake({ isFolder });
    first.write('in.csv', csv(...FIRST));
    await first.apply();
    const waiting = [];
    const env = await inFrontOf(store, passOn, async (request) => {
      if (!isPut(/commit-\d+$/)(request) || waiting.length === 2) return;
      await new Promise((go) => waiting.push(go) === 2 && waiting.map((each) => each()));
    });
    const rivals = [1, 2].map(() => lake({ isFolder, prefix: first.prefix, env }));
    for (const rival of rivals) rival.write('in.csv', csv(...SECOND));
    const runs = await Promise.all(rivals.map((rival) => rival.apply()));
    expect(runs.map(({ state, error_code }) => error_code ?? state).sort()).toEqual(['succeeded', 'write-conflict']);
    expect(await first.ids()).toEqual([1, 2, 3]);
    for (const rival of rivals) expect(await rival.apply()).toMatchObject({ state: 'succeeded', records_total: 0 });
    expect(await first.ids()).toEqual([1, 2, 3]);
  });

  it.each([
    ['before', 2],
    ['after', 3],
  ])('has each row once after a run that is killed just %s its commit', async (moment, committed) => {
    const shop = lake({ isFolder });
    shop.write('in.csv', csv(...FIRST));
    await shop.apply();
    shop.write('in.csv', csv(...SECOND));
    await killed(shop, isPut(/commit-\d+$/), moment);
    expect(await shop.check()).toMatchObject({ rows: isFolder ? committed : 2 });
    expect(await shop.apply()).toMatchObject({ state: 'succeeded', records_total: 3 - committed });
    expect([await shop.ids(), (await shop.keys()).length]).toEqual([[1, 2, 3], isFolder ? 3 : 1]);
  });

  it("aborts a killed run's upload", async () => {
    const query = "SELECT range AS id, 'a' AS note, repeat(md5(range::VARCHAR), 9) AS filler FROM range(30000)";
    const schema = [ID, NOTE, { name: 'filler', type: 'string' }];
    const shop = lake({ format: 'csv', isFolder, contractOf: (binding) => transformation(query, { schema, binding }) });
    await killed(shop, isPut(/partNumber=2/), 'before');
    expect(await store.uploads(shop.prefix)).toHaveLength(1);
    expect(await shop.apply()).toMatchObject({ state: 'succeeded', records_total: 30000 });
    expect([await store.uploads(shop.prefix), (await shop.keys()).length, (await shop.ids()).length]).toEqual([
      [],
      1,
      30000,
    ]);
  });
});

it('does not say that it has landed when another writes the object first, and does not stay stuck', async () => {
  let isArmed = false;
  const env = await inFrontOf(store, passOn, async (request) => {
    if (isArmed && isPut(/t\.csv$/)(request)) await store.put({ [shop.path]: csv('7,x,2026-01-01 10:00:00') });
  });
  const shop = lake({ format: 'csv', mode: 'full_refresh', env });
  shop.write('in.csv', csv(...FIRST));
  await shop.apply();
  isArmed = true;
  expect([(await shop.apply()).error_code, await shop.ids()]).toEqual(['write-conflict', [7]]);
  isArmed = false;
  expect([counts(await shop.apply()), await shop.ids()]).toEqual([
    [2, 2, 0, 0],
    [1, 2],
  ]);
});

it.each(['ndjson', 'parquet'])(
  'keeps rejected rows on S3 as %s, and lists and replays them from there',
  async (format) => {
    const prefix = randomUUID();
    const dlq = { enabled: true, sink: { format, location: `s3://lake/${prefix}/dlq/` } };
    const shop = lake({ prefix, quality: { onError: 'route_to_dlq' }, delivery: { dlq } });
    shop.write('in.csv', csv(...FIRST, 'x,bad,2026-01-02 10:00:00'));
    const run = await shop.apply();
    expect([counts(run), await shop.keys()]).toEqual([
      [3, 2, 1, 0],
      [expect.stringMatching(`^dlq/${run.run_id}/.*${format}$`), 't.parquet'],
    ]);
    const dlqCommand = (...args) => confinedCli(shop.cwd, ['dlq', ...args, 'c.yaml', '--json'], store.env);
    const entries = (await dlqCommand('list')).json();
    expect(entries).toMatchObject([{ run_id: run.run_id, record: { id: 'x', note: 'bad' } }]);
    shop.write(
      'mended.ndjson',
      entries.map((entry) => JSON.stringify({ ...entry, record: { ...entry.record, id: '9' } })).join('\n'),
    );
    expect((await dlqCommand('replay', '--from', 'mended.ndjson')).json()).toMatchObject({ records_total: 1 });
    expect([await shop.ids(), (await dlqCommand('list')).json()]).toEqual([[1, 2, 9], []]);
  },
);

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readdirSync, readFileSync, realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { gzipSync } from 'node:zlib';
import ExcelJS from 'exceljs';
import { beforeEach, describe, expect, it, vi } from 'vitest';
import { check } from '../../src/index.js';
import { metricsConformance } from '../conformance/metrics-suite.js';
import { conformance } from '../conformance/suite.js';
import { duckdbQuery } from '../conformance/tables.js';
import { outcomes, ruleOf } from '../support/checking.js';
import { BIN } from '../support/command.js';
import { confinedCli, confinedNode } from '../support/confined.js';
import { certificateIn, serveForTest } from '../support/servers/loopback.js';
import { inFrontOf, needsSeaweedFs } from '../support/servers/seaweedfs.js';
import { freePort, QUIET } from '../support/servers/server.js';
import { column, fluid, odcs, workspace, writeParquet } from '../support/workspace.js';

const store = needsSeaweedFs();
beforeEach(() => void vi.stubEnv('AWS_EC2_METADATA_DISABLED', 'true'));

/** A hook's own limit is too short for a store on a busy machine. */
const PATIENCE = 120_000;
const ID = column('id', 'integer', { required: true, unique: true });
const CONTRACT = odcs([ID]);
const at = (location, more = {}) => ({ servers: [{ server: 'lake', type: 's3', location, ...more }] });
const noKeys = ({ AWS_ACCESS_KEY_ID: _, AWS_SECRET_ACCESS_KEY: __, ...rest }) => rest;
const refusal = (code, message = '') => `<Error><Code>${code}</Code><Message>${message}</Message></Error>`;

async function parquet(query) {
  const folder = workspace();
  await writeParquet(folder, 'p', query);
  return readFileSync(join(folder, 'p'));
}

function run(path, { contract = CONTRACT, env = store.env, ...options } = {}) {
  const cwd = workspace({ 'c.yaml': contract });
  return check('c.yaml', { cwd, data: path && [path], variables: { HOME: cwd, ...env }, ...options });
}

const command = (args, env, files = {}) =>
  confinedCli(workspace({ 'c.yaml': CONTRACT, ...files }), ['check', 'c.yaml', ...args], env);

describe('Parquet on S3 has the meaning of any other data', () => {
  conformance({
    async load(tables) {
      for (const table of tables)
        await store.put({ [`suite/${table.name}.parquet`]: await parquet(duckdbQuery(table)) });
      const [server] = at('s3://lake/suite/{object}.parquet', { format: 'parquet' }).servers;
      return { server, options: { variables: store.env } };
    },
  });

  metricsConformance({
    only: ['per_buyer', 'total_count'],
    async load(tables) {
      for (const table of tables)
        await store.put({ [`shop/${table.name}.parquet`]: await parquet(duckdbQuery(table)) });
      const [server] = at('s3://lake/shop/{object}.parquet', { format: 'parquet' }).servers;
      const bindingOf = (table) => ({
        platform: 'aws',
        format: 'parquet',
        location: { bucket: 'lake', path: `shop/${table}.parquet` },
      });
      return { server, bindingOf, variables: store.env };
    },
  });
});

it.each(['fluid', 'odcs'])('init --from writes a contract in %s that leads back to the objects', async (format) => {
  await store.put({ [`first ${format}é/day=1/a.csv`]: 'id;price\n1;1,50\n2;2,25\n' });
  const cwd = workspace();
  const made = await confinedCli(
    cwd,
    ['init', '--from', `s3://lake/first ${format}é/`, '--as', format, '-o', 'c.yaml'],
    store.env,
  );
  expect(made.status, made.output).toBe(0);
  expect((await confinedCli(cwd, ['validate', 'c.yaml', '--strict'])).status).toBe(0);
  const { AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY } = store.env;
  const checked = await confinedCli(cwd, ['check', 'c.yaml', '--strict', '--json'], {
    AWS_ACCESS_KEY_ID,
    AWS_SECRET_ACCESS_KEY,
  });
  expect(checked.json()).toMatchObject({ exitCode: 0, rows: 2 });
});

describe('finding data on S3', () => {
  const TREE = {
    'tree/day=2026-01-01/a.csv': 'id\n1\n',
    'tree/day=2026-01-01/_SUCCESS': '',
    'tree/day=2026-01-01/.a.csv.crc': 'x',
    'tree/day=a%2Fb/b.csv.gz': gzipSync('id\n1\n2\n'),
    'tree/day=a%2Fb/deep/c.jsonl': '{"id": 3}\n{"id"\n',
    'tree/_temporary/0/d.csv': 'id\n4\n',
    'tree/_old/e.csv': 'id\n5\n',
    'tree/_old/f.csv': 'id\n6\n',
    'tree/_late.csv': 'id\n7\n',
    'tree/(g).csv': 'id\n8\n',
    'tree/empty.csv': '',
    'tree/README.md': 'Hello',
    'tree-2/h.csv': 'id\n9\n',
  };

  it.each([
    ...['tree', 'tree/', 'tree/_late.csv', 'tree/empty.csv', 'tree/_old', 'tree/*.csv', 'tree/*', 'tree/**'],
    ...['tree/**/*.csv', 'tree/day=*', 'tree/day=*/', 'tr?e*/{h,_late}.csv', 'tree/(g)*', 'tree/*/[!b].csv'],
  ])('reads %s as it would on a disk', async (path) => {
    await store.put(TREE);
    const contract = odcs([ID, column('day', 'date')]);
    const onDisk = await run(path, { cwd: workspace({ 'c.yaml': contract, ...TREE }) });
    const onS3 = await run(`s3://lake/${path}`, { contract });
    const gist = ({ rows, rules, datasets, warnings }) => JSON.stringify({ rows, rules, datasets, warnings }, null, 1);
    expect(gist(onS3).replaceAll('s3://lake/', '')).toBe(gist(onDisk));
  });

  it('reads Parquet with and without its extension, gzipped Parquet and a workbook as one dataset', async () => {
    const book = new ExcelJS.Workbook();
    book.addWorksheet('t').addRows([['id'], [1]]);
    const rows = await parquet('SELECT * FROM (VALUES (2), (NULL)) v(id)');
    await store.put({ 'mix/a': rows, 'mix/b.parquet.gz': gzipSync(rows), 'mix/c.xlsx': await book.xlsx.writeBuffer() });
    const result = await run('s3://lake/mix/*');
    expect([result.rows, outcomes(result)]).toEqual([5, { 't.id.required': 2, 't.id.unique': 1 }]);
    expect(ruleOf(result, 't.id.required').samples[0]).toMatchObject({ file: 's3://lake/mix/a', row: 2 });
  });

  it('lists past 1,000 keys', async () => {
    await store.put(Object.fromEntries(Array.from({ length: 1100 }, (_, id) => [`many/${id}.csv`, `id\n${id}\n`])));
    expect(await run('s3://lake/many')).toMatchObject({ rows: 1100, status: 'passed' });
  });

  it('reads keys with odd characters, each alone and all in their folder', async () => {
    const names = ['a b', 'a+b', 'a%20b', '100%', 'a*', 'a?b=c', '[ab]', 'é日本𠮷', `it's <&> "#1"`];
    for (const [id, name] of names.entries()) {
      await store.put({
        [`odd +%é/${name}.parquet`]: await parquet(`SELECT ${id} AS id`),
        [`odd +%é/${name}.csv`]: `id\n${100 + id}\n`,
      });
    }
    expect(await run('s3://lake/odd +%é')).toMatchObject({ rows: 2 * names.length, status: 'passed' });
    for (const path of names.map((name) => `s3://lake/odd +%é/${name}.parquet`))
      expect((await run(path)).datasets[0].files).toEqual([{ path, format: 'parquet' }]);
  });

  it.each([
    ['s3://lake/nothing/', 'file-not-found'],
    ['s3://lake/nothing.csv', 'file-not-found'],
    ['s3://lake/nothing/*.csv', 'file-not-found'],
    ['s3://no-such-bucket/a.csv', 'file-not-found'],
    ['s3://no-such-bucket', 'file-not-found'],
    ['s3://lake/delta', 'unsupported-source'],
    ['s3://lake/cut.parquet', 'unreadable-file'],
  ])('refuses %s, by its name', async (path, code) => {
    const whole = await parquet('SELECT 1 AS id');
    await store.put({
      'delta/_delta_log/0.json': '{}',
      'delta/a.parquet': whole,
      'cut.parquet': whole.subarray(0, 99),
    });
    const error = await run(path).catch((thrown) => thrown);
    expect(error).toMatchObject({ code, fault: 'request', message: expect.stringMatching(/s3:\/\/lake\/|no-such/) });
    expect(error.message).not.toContain('-objects');
  });
});

describe('logging in to S3', () => {
  const CSV = 's3://lake/one/a.csv';
  const PARQUET = 's3://lake/one/a.parquet';
  beforeEach(
    async () => store.put({ 'one/a.csv': 'id\n1\n', 'one/a.parquet': await parquet('SELECT 2 AS id') }),
    PATIENCE,
  );

  it("takes an ODCS server's endpoint, and datacontract-cli's variables before AWS's", async () => {
    const env = {
      ...store.env,
      AWS_ENDPOINT_URL: `http://127.0.0.1:${await freePort()}`,
      AWS_SECRET_ACCESS_KEY: 'other',
      DATACONTRACT_S3_ACCESS_KEY_ID: store.env.AWS_ACCESS_KEY_ID,
      DATACONTRACT_S3_SECRET_ACCESS_KEY: store.env.AWS_SECRET_ACCESS_KEY,
    };
    const contract = odcs([ID], {}, at('s3a://lake/one/', { endpointUrl: store.url, format: 'parquet' }));
    expect(await run(undefined, { contract, env })).toMatchObject({ rows: 1, status: 'passed' });
  });

  it("takes a FLUID binding's bucket and secretRef", async () => {
    const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = store.env;
    const location = { bucket: 'lake', path: 'one/', region: 'eu-west-1' };
    const binding = { platform: 'aws', format: 'parquet', location, properties: { secretRef: 'env://KEYS' } };
    const contract = fluid([{ name: 'id', type: 'integer' }], {}, { binding });
    const env = { ...noKeys(store.env), KEYS: JSON.stringify({ accessKeyId, secretAccessKey }) };
    expect(await run(undefined, { contract, env })).toMatchObject({ rows: 1, status: 'passed' });
  });

  it('reads an open bucket without credentials, and says that a closed one needs some', async () => {
    await store.put({ 'a/b.parquet': await parquet('SELECT 1 AS id') }, 'open');
    const env = noKeys(store.env);
    expect((await run('s3://open/a', { env })).rows).toBe(1);
    await expect(run(CSV, { env })).rejects.toMatchObject({
      code: 'access-denied',
      message: expect.stringContaining('No credentials'),
    });
  });

  it("takes a profile through AWS's package, and needs no package for keys", async () => {
    const { AWS_ACCESS_KEY_ID: id, AWS_SECRET_ACCESS_KEY: secret } = store.env;
    const files = { '.aws/credentials': `[shop]\naws_access_key_id=${id}\naws_secret_access_key=${secret}\n` };
    const profile = (AWS_PROFILE) => ({ ...noKeys(store.env), AWS_PROFILE });
    expect((await command([PARQUET], profile('shop'), files)).status).toBe(0);
    expect(await command([PARQUET], profile('other'), files)).toMatchObject({
      status: 3,
      stderr: expect.stringContaining('AWS_PROFILE'),
    });

    const bare = workspace({ 'c.yaml': CONTRACT, ...files });
    cpSync('dist', join(bare, 'dist'), { recursive: true, filter: (path) => !/dist\/(types|cache)/.test(path) });
    mkdirSync(join(bare, 'node_modules'));
    symlinkSync(realpathSync('node_modules/@duckdb'), join(bare, 'node_modules/@duckdb'));
    const alone = (env) => confinedNode(bare, ['dist/fluid.cjs', 'check', 'c.yaml', PARQUET], env);
    expect((await alone(store.env)).status).toBe(0);
    expect(await alone(profile('shop'))).toMatchObject({
      status: 3,
      stderr: expect.stringContaining('npm install @aws-sdk/credential-provider-node'),
    });
  });

  it('signs a session token, and keeps it out of an error that repeats it', async () => {
    const { url, requests } = await serveForTest(() => [400, refusal('ExpiredToken', 'Too old: a-session')]);
    const env = { ...store.env, AWS_ENDPOINT_URL: url, AWS_SESSION_TOKEN: 'a-session' };
    const error = await run(CSV, { env }).catch((thrown) => thrown);
    expect(requests[0].headers).toMatchObject({
      'x-amz-security-token': 'a-session',
      authorization: expect.stringContaining(';x-amz-security-token,'),
    });
    expect(error).toMatchObject({ code: 'access-denied', message: expect.stringContaining('ExpiredToken') });
    expect(inspect(error)).not.toContain('a-session');
  });

  it("goes on in the bucket's own region", async () => {
    let misses = 0;
    const env = await inFrontOf(store, ({ headers }, response) => {
      if (headers.authorization.includes('/ap-south-1/')) return false;
      misses++;
      return response.writeHead(301, { 'x-amz-bucket-region': 'ap-south-1' }).end(refusal('PermanentRedirect'));
    });
    expect([(await run('s3://lake/one', { env })).rows, misses]).toEqual([2, 1]);
  });

  it('needs no right to list for an object, and none outside a folder for that folder', async () => {
    const denying = (isDenied) =>
      inFrontOf(store, ({ url }, response) => isDenied(url) && response.writeHead(403).end(refusal('AccessDenied')));
    expect((await run(PARQUET, { env: await denying((url) => url.includes('list-type')) })).rows).toBe(1);
    expect((await run('s3://lake/one', { env: await denying((url) => url === '/lake/one') })).rows).toBe(2);
    const env = await denying((url) => url.endsWith('.csv'));
    for (const path of [CSV, 's3://lake/one'])
      await expect(run(path, { env })).rejects.toMatchObject({ code: 'access-denied' });
  });

  it('exits 3 on a wrong key, half a key or a closed port, with the cause and no secret', async () => {
    const faults = [
      [{ AWS_SECRET_ACCESS_KEY: 'wrong-secret' }, 'SignatureDoesNotMatch'],
      [{ AWS_ACCESS_KEY_ID: 'unknown' }, 'InvalidAccessKeyId'],
      [{ AWS_ACCESS_KEY_ID: '' }, 'both'],
      [{ AWS_ENDPOINT_URL: `http://127.0.0.1:${await freePort()}` }, 'ECONNREFUSED'],
    ];
    for (const [change, cause] of faults) {
      const env = { ...store.env, ...change };
      const { status, output } = await command([PARQUET, '--debug'], env);
      expect([status, output]).toEqual([3, expect.stringContaining(cause)]);
      expect(output).not.toContain(env.AWS_SECRET_ACCESS_KEY);
    }
  });

  it('verifies TLS, and trusts the authority that Node is given', async () => {
    const tls = certificateIn(workspace());
    const bytes = await parquet('SELECT 1 AS id');
    // This store serves no ranges either.
    const { url } = await serveForTest(() => [200, bytes, { 'content-length': bytes.length }], tls);
    const env = { ...store.env, AWS_ENDPOINT_URL: url };
    expect(await command([PARQUET], env)).toMatchObject({ status: 3, stderr: expect.stringContaining('certificate') });
    expect((await command([PARQUET], { ...env, NODE_EXTRA_CA_CERTS: tls.cert })).status).toBe(0);
  });

  it("keeps a contract's SQL from other objects and from the credentials", async () => {
    const seen = (query) => `SELECT count(*) FROM (${query}) AS q(text) WHERE contains(text::VARCHAR, 'lake-reader')
      OR contains(text::VARCHAR, 'only+key')`;
    const queries = {
      other: `SELECT count(*) FROM 's3://lake/one/a.csv'`,
      web: `SELECT count(*) FROM read_text('${store.url}/open/a')`,
      secrets: seen('SELECT secret_string FROM duckdb_secrets()'),
      settings: seen('SELECT value FROM duckdb_settings()'),
      setting: seen(`SELECT current_setting('s3_secret_access_key')`),
      logging: `SELECT count(*) FROM enable_logging('HTTP', storage = 'memory')`,
      reading: 'SELECT min(id) - 2 FROM t',
      log: seen('SELECT message FROM duckdb_logs'),
    };
    const quality = Object.entries(queries).map(([id, query]) => ({ id, type: 'sql', query, mustBe: 0 }));
    const { json } = await command([PARQUET, '--json'], store.env, { 'c.yaml': odcs([ID], { quality }) });
    expect(outcomes(json())).toEqual({ other: 'errored', web: 'errored' });
    expect(ruleOf(json(), 'other').reason).toContain("only that contract's datasets");
  });

  it('needs httpfs for Parquet alone, and no way through a proxy', async () => {
    const env = { ...store.env, FLUID_EXTENSION_DIR: 'none' };
    expect((await run(CSV, { env })).status).toBe('passed');
    await expect(run(PARQUET, { env })).rejects.toMatchObject({
      code: 'missing-extension',
      message: expect.stringContaining('fluid doctor --install'),
    });
    const proxy = `http://127.0.0.1:${await freePort()}`;
    expect((await command([PARQUET], { ...store.env, http_proxy: proxy, HTTP_PROXY: proxy })).status).toBe(0);
  });
});

describe.each(['csv', 'parquet'])('a store that fails while %s is read', (format) => {
  const path = `s3://lake/long.${format}`;
  const ROWS = 100_000;
  const isLong = ({ body }) => body.length > 50_000;
  const cutOff = (response, { status, headers, body }) =>
    response.writeHead(status, headers).write(body.subarray(0, 1000), () => response.destroy()) || true;
  const content = (rows) =>
    format === 'csv'
      ? `id\n${Array.from({ length: rows }, (_, id) => `${id}\n`).join('')}`
      : parquet(`FROM range(${rows}) r(id)`);
  beforeEach(async () => store.put({ [`long.${format}`]: await content(ROWS) }), PATIENCE);

  it('is asked again after it was busy, and after a download broke off', async () => {
    const faults = [(response) => response.writeHead(503).end(refusal('SlowDown')), cutOff, cutOff];
    const env = await inFrontOf(store, (_, response, reply) => isLong(reply) && faults.shift()?.(response, reply));
    expect(await run(path, { env })).toMatchObject({ rows: ROWS, status: 'passed' });
    expect(faults).toEqual([]);
  });

  it('is an error when every download breaks off', async () => {
    const env = await inFrontOf(store, (_, response, reply) => isLong(reply) && cutOff(response, reply));
    await expect(run(path, { env })).rejects.toMatchObject({ code: 'connection-failed' });
  });

  it('is an error when the object is replaced meanwhile', async () => {
    const env = await inFrontOf(store, async (_, response, reply) => {
      if (!isLong(reply)) return false;
      await store.put({ [`long.${format}`]: await content(ROWS + 1) });
      return format === 'csv' && cutOff(response, reply);
    });
    const contract = odcs([ID], { quality: [{ type: 'sql', query: 'SELECT min(id + 1) FROM t', mustBe: 1 }] });
    await expect(run(path, { env, contract })).rejects.toThrow(/changed while it was read/);
  });

  it('is given up at the timeout, and at Ctrl-C, with nothing left behind', async () => {
    let onSilence = () => {};
    const env = await inFrontOf(store, (_, __, reply) => isLong(reply) && (onSilence() ?? true));
    const late = await command([path, '--timeout', '3', '--json'], env);
    expect([late.status, late.json().error.code]).toEqual([3, 'timeout']);

    const [cwd, TMPDIR] = [workspace({ 'c.yaml': CONTRACT }), workspace()];
    const child = spawn(process.execPath, [BIN, 'check', 'c.yaml', path], { cwd, env: { ...QUIET, ...env, TMPDIR } });
    onSilence = () => {
      onSilence = () => {};
      child.kill('SIGINT');
    };
    expect(await once(child, 'exit')).toEqual([null, 'SIGINT']);
    expect(readdirSync(TMPDIR)).toEqual([]);
  });

  it('serves more checks at once than Node has threads', async () => {
    const results = await Promise.all(Array.from({ length: 6 }, () => run(path)));
    expect(results.map(({ rows }) => rows)).toEqual(Array(6).fill(ROWS));
  });
});

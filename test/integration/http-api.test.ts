import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import Ajv from 'ajv';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { describe, expect, test } from 'vitest';
import { fluidCli } from '../support/command.js';
import { connect, overHttp, post } from '../support/mcp.js';
import { faultsAsView, landed, project, reading } from '../support/promoted.js';
import { serveForTest } from '../support/servers/loopback.js';
import { eventually } from '../support/servers/server.js';
import { startServer } from '../support/serving.js';
import { workspace } from '../support/workspace.js';

const NO_CHECKS = ['serve', '--check-every', 'never'];
const DOTS = { apiVersion: 'v3.1.0', kind: 'DataContract', id: '..', version: '1.0.0', status: 'active' };
const refs = ({ products }) => products.map(({ ref }) => ref);

async function served(contracts, files = {}, args = NO_CHECKS, env = {}) {
  const here = project(contracts, files);
  expect((await here.promote()).exitCode).toBe(0);
  for (const name of Object.keys(contracts)) expect((await here.apply(name)).error).toBeNull();
  return { ...here, ...(await startServer(here.cwd, args, env)) };
}

function owned(id, domain, layer, team, ...inputs) {
  const consumes = inputs.map((productId) => ({ productId, exposeId: 't' }));
  return landed(id, { top: { domain, metadata: { layer, owner: { team } }, consumes, description: `Café of ${id}` } });
}

const MESH = {
  a: owned('a', 'sales', 'Bronze', 'north'),
  b: owned('b', 'sales', 'Silver', 'south', 'a'),
  c: owned('c', 'stock', 'Gold', 'south', 'b'),
  d: owned('d', 'stock', 'Silver', 'north', 'a'),
  e: owned('e', 'stock', 'Bronze', 'north'),
};

test('products are searched, filtered, counted and paged, and their lineage is walked', async () => {
  const { ask, write, check } = await served(MESH);
  write('b.csv', 'id,note\n,x\n');
  await check('b');
  const found = async (query) => refs(await ask(`products?${query}`)).join('');
  expect(await found('sort=status')).toBe('bcade');
  expect(await found('domain=STOCK&owner=north')).toBe('de');
  expect(await found('status=blocked&status=degraded')).toBe('bc');
  expect(await found('q=gold+CAFE+note')).toBe('c');
  expect(await found('q=.*')).toBe('');
  expect((await ask('products?domain=stock&status=healthy')).facets).toMatchObject({
    domain: [
      { value: 'sales', count: 1 },
      { value: 'stock', count: 2 },
    ],
    status: [
      { value: 'degraded', count: 1 },
      { value: 'healthy', count: 2 },
    ],
  });
  const pages = [await ask('products?limit=2&layer=bronze&layer=silver')];
  pages.push(await ask(pages[0].next));
  expect(pages.map((page) => [refs(page).join(''), page.total, page.next === null])).toEqual([
    ['ab', 4, false],
    ['de', 4, true],
  ]);

  async function graph(route) {
    const { nodes, edges, is_cut } = await ask(route);
    return [
      nodes
        .map(({ ref }) => ref)
        .sort()
        .join(''),
      edges.map(({ from, to }) => from + to).sort(),
      is_cut,
    ];
  }
  expect(await graph('products/c/lineage')).toEqual(['abc', ['ab', 'bc'], false]);
  expect(await graph('products/a/lineage?depth=1')).toEqual(['abd', ['ab', 'ad'], true]);
  expect(await graph('products/b/lineage?direction=up')).toEqual(['ab', ['ab'], false]);
  expect(await graph('lineage')).toEqual(['abcde', ['ab', 'ad', 'bc'], false]);
  expect(await graph('lineage?limit=2')).toEqual(['bc', ['bc'], true]);
});

test("the view is the command's, needs no data, has links that work, and keeps its ETag until something changes", async () => {
  const here = await served({
    a: landed('a', { expose: { qos: { freshnessSLO: 'P1D' } } }),
    b: landed('b', reading('a')),
  });
  rmSync(join(here.cwd, 'a.csv'));
  const view = await here.ask('products/a/contract-view');
  const timeless = (each) => ({ ...each, served_at: '', freshness: { ...each.freshness.current, age: '' } });
  expect(faultsAsView(view)).toEqual([]);
  expect(timeless(view)).toEqual(timeless(await here.view('a')));
  expect(view.status.current).toBe('healthy');
  for (const link of ['self', 'lineage', 'runs', 'policies', 'tests'])
    expect((await here.ask(view.links[link])).code).toBeUndefined();
  await eventually(async () => (await here.ask(view.links.self)).freshness.current.age !== view.freshness.current.age);

  const get = (id, tag = '') =>
    fetch(`${here.url}/api/v0/products/${id}/contract-view`, { headers: { 'if-none-match': tag } });
  const tag = (await get('b')).headers.get('etag');
  expect((await get('b', `"other", ${tag}`)).status).toBe(304);
  await expect(here.check('a')).rejects.toMatchObject({ code: 'file-not-found' });
  expect((await (await get('b', tag)).json()).status.current).toBe('degraded');
});

test('a wrong request is a problem that says what is wrong', async () => {
  const { ask, url } = await served({ a: landed('a') });
  for (const [route, body, status, detail] of [
    ['products/nobody/runs', undefined, 404, 'nobody'],
    ['products/a@2/tests', undefined, 404, 'a@2'],
    ['products/%E0%A4%A/tests', undefined, 404, 'promoted'],
    ['products/a/revisions/7', undefined, 404, '7'],
    ['nothing', undefined, 404, 'openapi.json'],
    ['products?limit=1001', undefined, 400, 'limit'],
    ['products?offset=1.5', undefined, 400, 'offset'],
    ['products?status=green', undefined, 400, 'healthy'],
    ['products?domian=sales', undefined, 400, 'domian'],
    ['products/a/runs?build=%00', undefined, 400, 'NUL'],
    ['products?q=a%00', undefined, 400, 'NUL'],
    ['products/a%00/runs', undefined, 400, 'NUL'],
    ['products/a/decide', { principals: ['a\0'] }, 400, 'NUL'],
    ['products?tag=%20', undefined, 400, 'blank'],
    ['products/a/decide', { use_case: ' ' }, 400, 'blank'],
    ['products', {}, 405, 'GET'],
    ['products/a/decide', undefined, 405, 'POST'],
    ['products/a/decide', '{', 400, 'JSON'],
    ['products/a/decide', { principals: 'user:a' }, 400, 'principals'],
    ['products/a/decide', { asset: 'tt' }, 404, '"t"'],
    ['products/a/decide', { model: 'm'.repeat(70_000) }, 413, '65536'],
  ])
    expect([route, await ask(route, { body })]).toMatchObject([
      route,
      { status, detail: expect.stringContaining(detail) },
    ]);
  expect((await post(`${url}/api/v0/products/a/decide`, {}, { host: 'elsewhere.example' })).status).toBe(403);
  expect((await post(`${url}/api/v0/products/a/decide`, {}, { origin: 'http://127.0.0.1:1' })).status).toBe(403);
  expect((await post(`${url}/healthz`, '', { method: 'GET', host: 'pod.example' })).status).toBe(200);
});

test('OpenAPI allows the names that the server takes, and an id of dots has links that work', async () => {
  const { ask, url } = await served({ a: landed('a') }, { 'dots.odcs.yaml': JSON.stringify(DOTS) });
  const { paths } = await (await fetch(`${url}/api/v0/openapi.json`)).json();
  const { schema } = paths['/api/v0/products/{id}/decide'].post.requestBody.content['application/json'];
  const allows = new Ajv().compile(schema);
  for (const use_case of [' ', '\t\n', '', 'a\0', ' a b ', 'a'.repeat(256), ` ${'a'.repeat(256)}`]) {
    const { code } = await ask('products/a/decide', { body: { use_case } });
    expect([use_case, allows({ use_case })]).toEqual([use_case, code === undefined]);
  }
  const [{ ref, links }] = (await ask('products')).products;
  expect([ref, (await ask(links.self)).product.id]).toEqual(['..@1', '..']);
});

test('a scheduled check that finds the data gone has failed, and one that cannot reach it has errored', async () => {
  const closed = { platform: 'postgres', format: 'postgres_table', location: { table: 't' } };
  const unbuilt = (id, more) => ({ ...landed(id, more), builds: undefined });
  const here = project({ gone: unbuilt('gone'), far: unbuilt('far', { binding: closed }) });
  expect((await here.promote()).exitCode).toBe(0);
  const { logged, statuses } = await startServer(here.cwd, ['serve'], { PGHOST: here.cwd });
  await eventually(() => logged('check').length === 2);
  expect(Object.fromEntries(logged('check').map(({ product, outcome }) => [product, outcome]))).toEqual({
    gone: 'failed',
    far: 'errored',
  });
  expect(await statuses()).toEqual({ gone: 'blocked', far: 'degraded' });
});

test('runs, rules, rejected rows and revisions come with their history, and without a sensitive value', async () => {
  const schema = [
    { name: 'id', type: 'bigint', required: true, validationRules: [{ type: 'range', constraint: '> 0' }] },
    { name: 'note', type: 'string', sensitivity: 'pii' },
  ];
  const here = await served({ a: landed('a', { schema, contract: { schemaPolicy: 'evolve_all' } }) });
  here.write('in.csv', 'id,note,renamed\n1,secret,secret\n-2,secret,secret\n3,secret,secret,secret\n');
  await here.apply('a');
  here.write('a.csv', 'id,note\n-1,secret\n-2,secret\n');
  await here.check('a');
  await here.check('a', { where: 'id > 0' });
  await here.check('a', { data: ['in.csv'] });

  const { runs, total, next } = await here.ask('products/a/runs?limit=1');
  expect([total, runs, (await here.ask(next)).runs]).toMatchObject([
    2,
    [{ records_rejected: 2 }],
    [{ records_rejected: 0 }],
  ]);
  const rule = (await here.ask('products/a/tests')).tests.find(({ id }) => id === 't.id.range');
  expect(rule.history.map(({ violations, run_id }) => [violations, run_id !== null])).toEqual([
    [0, true],
    [1, true],
    [2, false],
  ]);
  expect(rule.samples.map(({ value }) => value)).toEqual(['-1', '-2']);
  const rejected = await here.ask('products/a/rejected');
  expect(rejected.total).toBe(2);
  expect(rejected.rows.map(({ record }) => record)).toContainEqual(
    expect.objectContaining({ id: '-2', note: '[masked]' }),
  );
  for (const route of ['tests', 'rejected'])
    expect((await fetch(`${here.url}/api/v0/products/a/${route}`)).headers.get('cache-control')).toBe('no-store');
  expect(JSON.stringify(rejected)).not.toContain('secret');
  expect((await here.ask('products/a/rejected?limit=1')).rows).toHaveLength(1);
  expect((await here.ask('products/a/revisions')).revisions).toMatchObject([{ number: 1, is_served: true }]);
  expect(JSON.parse((await here.ask('products/a/revisions/1')).text).id).toBe('a');
});

describe('who sees what', () => {
  const schema = [
    { name: 'id', type: 'bigint', required: true },
    { name: 'hidden_pay', type: 'int', validationRules: [{ type: 'range', constraint: '>= 0' }] },
  ];
  const authz = { columnRestrictions: [{ principal: '*', columns: ['hidden_pay'], access: 'deny' }] };
  const contracts = {
    a: landed('a', { schema, expose: { policy: { authz } } }),
    closed: landed('closed', { schema, expose: { mcp: undefined } }),
    secret: landed('secret', {
      schema,
      expose: { policy: { authz: { readers: ['group:board'] }, agentPolicy: { allowedModels: ['m'] } } },
    }),
  };
  const files = { 'in.csv': 'id,hidden_pay\n1,1\n2,-1\n' };

  test("the agents' token shows no more than the gateway would, and the operators' all", async () => {
    const env = { FLUID_MCP_AUTH_TOKEN: 'of-agents', FLUID_OPERATOR_TOKEN: 'of-operators' };
    const { ask, url, write, check, stderr } = await served(contracts, files, NO_CHECKS, env);
    const [agent, operator] = [{ token: 'of-agents' }, { token: 'of-operators' }];
    write('closed.csv', files['in.csv']);
    await check('closed');
    expect([await ask('products'), await ask('products', { token: 'guess' })]).toMatchObject([
      { status: 401 },
      { status: 401 },
    ]);
    expect(refs(await ask('products', operator))).toEqual(['a', 'closed', 'secret']);
    expect(refs(await ask('products?q=hidden_pay', operator))).toHaveLength(3);
    expect(refs(await ask('products?q=hidden_pay', agent))).toEqual([]);

    const seen = [await ask('products', agent), await ask('lineage', agent)];
    for (const id of ['a', 'closed']) {
      for (const route of ['contract-view', 'lineage', 'runs', 'policies', 'tests'])
        seen.push(await ask(`products/${id}/${route}`, agent));
      seen.push(await ask(`products/${id}/decide`, { ...agent, body: {} }));
    }
    expect(seen.filter(({ code }) => code)).toEqual([]);
    expect(seen[0].products.map(({ status }) => status)).toEqual(['healthy', 'blocked']);
    expect(JSON.stringify(seen)).not.toMatch(/hidden|secret|\.csv/);
    expect((await ask('products/secret/contract-view', agent)).status).toBe(404);
    for (const route of ['revisions', 'revisions/1', 'rejected', 'accesses'])
      expect([
        (await ask(`products/a/${route}`, agent)).status,
        (await ask(`products/a/${route}`, operator)).code,
      ]).toEqual([403, undefined]);
    expect((await ask('/metrics', agent)).status).toBe(403);
    for (const body of [{ principals: ['group:board'] }, { accept_degraded: true }, { approved_actions: [] }])
      expect((await ask('products/a/decide', { ...agent, body })).status).toBe(403);

    expect((await post(`${url}/mcp`, {})).status).toBe(401);
    const gateway = await connect(overHttp(`${url}/mcp`, agent.token));
    expect((await gateway.ask('sample', { expose: 'a/t' })).rows).toEqual([{ id: 1 }]);
    expect((await ask('products/a/accesses', operator)).accesses).toMatchObject([
      { payload: { tool: 'sample', rows: 1 } },
    ]);
    expect(stderr()).not.toMatch(/of-agents|of-operators|guess/);
  });

  test('an agent learns nothing of a denied column, a closed asset or a product beyond its neighbours', async () => {
    const [open] = contracts.a.exposes;
    const board = { authz: { readers: ['group:board'] } };
    const exposes = [{ ...open, exposeId: 'hidden_asset', policy: board }, open];
    const here = project(
      {
        hidden_far: landed('hidden_far', { schema, expose: { policy: board } }),
        near: { ...landed('near', reading('hidden_far')), builds: undefined, exposes: exposes.slice(0, 1) },
        b: landed('b', reading('near', { exposeId: 'hidden_asset' })),
        a: { ...contracts.a, builds: undefined, exposes },
      },
      { 'a.csv': files['in.csv'], 'hidden_far.csv': files['in.csv'] },
    );
    expect((await here.promote()).exitCode).toBe(0);
    for (const id of ['a', 'hidden_far']) await here.check(id);
    const { ask } = await startServer(here.cwd, NO_CHECKS, { FLUID_OPERATOR_TOKEN: 'of-operators' });
    const seen = [await ask('products'), await ask('lineage')];
    for (const id of ['a', 'b']) {
      for (const route of ['contract-view', 'lineage', 'tests']) seen.push(await ask(`products/${id}/${route}`));
      seen.push(await ask(`products/${id}/decide`, { body: {} }));
    }
    expect(JSON.stringify(seen)).not.toContain('hidden');
    expect(seen[0].products.map(({ reason }) => reason)).toEqual([
      'A blocking rule failed.',
      'The upstream near is degraded.',
    ]);
    expect(seen[5].reasons.map(({ reason }) => reason)).toEqual(['product-blocked']);
    const about = async (asset, token) =>
      JSON.stringify(await ask('products/a/decide', { body: { asset }, token })).replaceAll(asset, '');
    expect(await about('hidden_asset')).toBe(await about('absent_asset'));
    expect(await about('hidden_asset', 'of-operators')).toContain('missing-principal');
  });

  test("with JWTs an operator is named by a group, and decide gives the gateway's answer and every reason", async () => {
    const { publicKey, privateKey } = await generateKeyPair('ES256');
    const issuer = await serveForTest(async () => [200, { keys: [await exportJWK(publicKey)] }]);
    const env = {
      FLUID_MCP_AUTH_MODE: 'jwt',
      FLUID_MCP_JWT_ISSUER: 'issuer',
      FLUID_MCP_JWT_AUDIENCE: 'us',
      FLUID_MCP_JWT_JWKS_URL: issuer.url,
    };
    const { ask, url } = await served(contracts, files, [...NO_CHECKS, '--operators', 'group:Platform'], env);
    const sign = (claims) =>
      new SignJWT({ iss: 'issuer', aud: 'us', exp: 4e9, sub: 'x', ...claims })
        .setProtectedHeader({ alg: 'ES256' })
        .sign(privateKey);
    const token = await sign({ groups: ['platform'] });
    expect((await ask('server', { token })).is_operator).toBe(true);
    expect((await ask('server', { token: await sign({ sub: 'group:platform' }) })).is_operator).toBe(false);

    for (const [model, groups, reasons] of [
      ['m', ['board'], []],
      ['other', ['board'], ['not-in-allowedModels']],
      ['other', ['staff'], ['not-in-allowedModels', 'not-in-readers']],
    ]) {
      const body = { model, principals: ['user:x', `group:${groups}`] };
      const decided = await ask('products/secret/decide', { token, body });
      const gateway = await connect(overHttp(`${url}/mcp`, await sign({ model, groups })));
      expect(decided.reasons.map(({ reason }) => reason)).toEqual(reasons);
      expect(decided.decision).toBe(reasons.length > 0 ? 'deny' : 'allow');
      expect((await gateway.ask('sample', { expose: 'secret/t' })).reason).toBe(reasons[0]);
    }
    const own = await ask('products/secret/decide', {
      token: await sign({ groups: ['board'], model: 'other' }),
      body: { model: 'm' },
    });
    expect(own).toMatchObject({ decision: 'deny', caller: { model: 'other' } });
  });

  test.each([
    [['--host', '0.0.0.0'], {}, 'authenticate'],
    [['--operators', 'group:a'], {}, 'jwt'],
    [[], { FLUID_OPERATOR_TOKEN: '' }, 'FLUID_OPERATOR_TOKEN'],
    [['--check-every', 'often'], {}, '--check-every'],
    [['--checkout', 'absent'], {}, 'absent'],
  ])('%j with %j does not start', (args, env, word) => {
    const { status, stderr } = fluidCli(workspace(), ['serve', '--port', '0', ...args], { env, timeout: 60_000 });
    expect([status, stderr]).toEqual([2, expect.stringContaining(word)]);
  });
});

test('a server that starts before any state finds it, and says when it cannot be read', async () => {
  const here = project({ a: landed('a') });
  const { ask, url, statuses, logged } = await startServer(here.cwd);
  const gateway = await connect(overHttp(`${url}/mcp`));
  const metrics = async () => (await fetch(`${url}/metrics`)).text();
  expect([await statuses(), (await gateway.ask('sample')).reason]).toEqual([{}, 'not-served']);
  await here.promote();
  await here.apply('a');
  expect([await statuses(), (await gateway.ask('sample')).rowCount]).toEqual([{ a: 'healthy' }, 1]);
  expect(await metrics()).toContain('fluid_product_status{product="a",status="healthy"} 1');
  expect(await metrics()).toContain(
    'fluid_http_request_duration_seconds_count{route="/api/v0/products",status="200"} 2',
  );

  rmSync(join(here.cwd, '.fluid/state.db'));
  writeFileSync(join(here.cwd, '.fluid/state.db'), 'This is no database. '.repeat(999));
  for (const name of ['wal', 'shm']) rmSync(join(here.cwd, `.fluid/state.db-${name}`), { force: true });
  expect([await ask('products/a/contract-view'), await ask('/readyz')]).toMatchObject([
    { status: 503 },
    { status: 503 },
  ]);
  expect((await gateway.ask('sample')).rows).toBeUndefined();
  expect(await metrics()).toMatch(/^fluid_state_up 0$/m);
  expect(await metrics()).not.toContain('healthy');
  expect((await fetch(`${url}/healthz`)).status).toBe(200);
  await eventually(() => logged('request').some(({ level, error }) => level === 'error' && error.includes('damaged')));
});

test('on SIGTERM it takes no new connection, answers the request in hand, and ends with 0', async () => {
  const { url, stop, logged } = await served({ a: landed('a') }, {}, [...NO_CHECKS, '--grace-seconds', '600']);
  await connect(overHttp(`${url}/mcp`));
  const sent = request(`${url}/api/v0/products/a/decide`, { method: 'POST', headers: { expect: '100-continue' } });
  await once(sent, 'continue');
  const stopped = stop();
  await eventually(() =>
    post(`${url}/healthz`, '', { method: 'GET' }).then(
      () => false,
      () => true,
    ),
  );
  const [response] = await once(sent.end('{}'), 'response');
  expect(JSON.parse(await text(response)).decision).toBe('allow');
  expect([await stopped, logged('stopped').length]).toEqual([0, 1]);
  expect(logged('request')).toContainEqual(
    expect.objectContaining({ id: response.headers['x-request-id'], status: 200 }),
  );
});

// The transports by themselves. Their gateway answers with what it was asked and by whom, which the real one never tells.
import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as pause } from 'node:timers/promises';
import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from 'jose';
import { describe, expect, onTestFinished, test } from 'vitest';
import { planListening } from '../../src/app/serve/serving.js';
import { serveMcp } from '../../src/servers.js';
import { ANALYST, connect, initialize, NEW, OLD, overHttp, overSse, post, toolCall } from '../support/mcp.js';
import { serveForTest } from '../support/servers/loopback.js';
import { eventually } from '../support/servers/server.js';

function serve(listening, identity) {
  const events = [];
  const notices = [];
  const gateway = {
    tools: [],
    async call(tool, args, caller, signal) {
      if (tool === 'bug') throw new Error('ana@example.com');
      if (tool === 'slow') await pause(50);
      if (tool === 'endless') {
        events.push('started');
        if (!signal.aborted) await once(signal, 'abort');
        await pause(10);
        events.push('cancelled');
      }
      const body = { tool, args, ...caller };
      return { isError: false, body, text: JSON.stringify(body) };
    },
    refuse: async (reason) => void events.push(reason),
  };
  const [input, output, stopper] = [new PassThrough(), new PassThrough(), new AbortController()];
  const serving = { gateway, identity, listening, notice: (line) => notices.push(line) };
  const ended = serveMcp(serving, '1', { input, output, signal: stopper.signal });
  const stop = () => {
    stopper.abort();
    return ended;
  };
  onTestFinished(() => stop().catch(() => {}));
  return { input, output, events, notices, ended, stop };
}

async function listening(variables = {}, options = {}, fixed = {}) {
  const identity = { principals: [], ...fixed };
  const usual = {
    host: '127.0.0.1',
    port: 0,
    allowHosts: [],
    allowOrigins: [],
    maxSessions: 99,
    sessionIdleSeconds: 999,
  };
  const server = serve(
    planListening({ ...usual, ...options }, identity, variables, () => {}),
    identity,
  );
  const [url] = await Promise.race([server.ended, eventually(() => /http:\S+/.exec(server.notices[0]))]);
  return { ...server, url };
}

const lines = (...messages) => messages.map((message) => JSON.stringify(message)).join('\n');
const cancel = (requestId) => ({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId } });
const openSession = async (url, headers?) => (await post(url, initialize(), headers)).headers['mcp-session-id'];
const statusIn = async (url, id, headers?) =>
  (await post(url, toolCall(1, 'who'), { 'mcp-session-id': id, ...headers })).status;

describe('stdio', () => {
  test('what was asked before the input ended is answered, but for what was cancelled', async () => {
    const { input, output, events, ended } = serve(undefined, { principals: [] });
    const calls = [toolCall(1, 'endless'), toolCall(2, 'slow', 'no object'), cancel(1), toolCall(3, 'bug')];
    input.end(`no JSON\n${lines(initialize({ experimental: { fluid: ANALYST } }), ...calls)}`);
    await ended;
    const answers = (await text(output.end())).trim().split('\n').map(JSON.parse);
    const answer = (id) => answers.find((each) => each.id === id);

    expect(answers.map(({ id }) => id).sort()).toEqual([0, 2, 3]);
    expect(answer(2).result.structuredContent).toMatchObject({ args: 'no object', ...ANALYST });
    expect(answer(3).error).toEqual({ code: -32603, message: expect.not.stringContaining('ana@') });
    expect(events).toEqual(['started', 'cancelled']);
  });

  test.each(['the signal', 'a broken output'])('%s cancels the work in hand, and waits for its end', async (cause) => {
    const { input, output, events, ended, stop } = serve(undefined, { principals: [] });
    input.end(lines(initialize(), toolCall(1, 'endless')));
    await eventually(() => events.length > 0);
    if (cause === 'the signal') stop();
    else output.destroy(new Error('EPIPE'));
    await ended;
    expect(events).toEqual(['started', 'cancelled']);
  });

  test('a line without end is an error', async () => {
    const { input, ended } = serve(undefined, { principals: [] });
    input.write('x'.repeat(11 * 2 ** 20));
    await expect(ended).rejects.toMatchObject({ code: 'limit-exceeded' });
  });
});

describe.each([
  ['2025-03-26', overHttp],
  ['2025-06-18', overHttp],
  [OLD, overHttp],
  [NEW, overHttp],
  ['2024-11-05', overSse],
])('a client of %s', (version, over) => {
  test('keeps its own claim, which never names a principal nor beats a flag', async () => {
    const { url } = await listening({}, {}, { useCase: 'qa' });
    const claims = [
      { model: 'a', useCase: 'training', principal: 'user:ana', principals: ['user:ana'] },
      { model: 'b' },
    ];
    const clients = [
      await connect(over(url), { version, claim: claims[0] }),
      await connect(over(url), { version, claim: claims[1], under: 'experimental' }),
      await connect(over(url), { version }),
    ];
    expect(clients[0].client.getNegotiatedProtocolVersion()).toBe(version);
    expect(await Promise.all([...clients, ...clients].map(({ ask }) => ask('who')))).toEqual(
      ['a', 'b', undefined, 'a', 'b', undefined].map((model) => ({
        tool: 'who',
        args: {},
        model,
        useCase: 'qa',
        principals: [],
        authKind: 'none',
      })),
    );
  });

  test('cancels a call, and the server cancels the rest as it stops', async () => {
    const { url, events, stop } = await listening();
    const { ask } = await connect(over(url), { version });
    const canceller = new AbortController();
    const asked = ask('endless', {}, { signal: canceller.signal });
    await eventually(() => events.length === 1);
    canceller.abort();
    await expect(asked).rejects.toThrow();
    await eventually(() => events.length === 2);

    ask('endless').catch(() => {});
    await eventually(() => events.length === 3);
    await stop();
    expect(events).toEqual(['started', 'cancelled', 'started', 'cancelled']);
  });

  test('needs the shared token', async () => {
    const { url, events } = await listening({ FLUID_MCP_AUTH_TOKEN: 'secret' }, {}, { principals: ['group:bots'] });
    await expect(connect(over(url), { version })).rejects.toThrow();
    await expect(connect(over(url, 'secre'), { version })).rejects.toThrow();
    expect([...new Set(events)]).toEqual(['missing-bearer-token', 'invalid-bearer-token']);
    const { ask } = await connect(over(url, 'secret'), { version, claim: ANALYST });
    expect(await ask('who')).toMatchObject({ ...ANALYST, principals: ['group:bots'], authKind: 'shared-token' });
  });
});

describe('HTTP', () => {
  test('only the hosts and origins that are allowed are answered', async () => {
    const page = 'https://app.example.com';
    const { url, events } = await listening({}, { allowHosts: ['data.example.com'], allowOrigins: [page] });
    const status = async (headers) => (await post(url, initialize(), headers)).status;
    for (const headers of [{}, { host: 'DATA.example.com:443' }, { origin: page }, { origin: new URL(url).origin }])
      expect(await status(headers)).toBe(200);
    for (const origin of ['http://app.example.com', 'http://127.0.0.1:1', 'null'])
      expect(await status({ origin })).toBe(403);
    expect(await status({ host: 'other.example.com', origin: 'http://other.example.com' })).toBe(403);
    expect(events).toEqual([...Array(3).fill('origin-not-allowed'), 'host-not-allowed']);
    expect(await post(url, '', { method: 'OPTIONS', origin: page })).toMatchObject({
      status: 204,
      headers: { 'access-control-allow-origin': page },
    });
  });

  test('a request that is malformed or too large gets its status', async () => {
    const { url } = await listening();
    expect((await post(url, '{')).status).toBe(400);
    expect((await post(url, toolCall(1, 'who'))).status).toBe(400);
    expect((await post(url, initialize(), { 'content-type': 'text/plain' })).status).toBe(415);
    expect((await post(url, '', { 'content-length': 2 ** 20 + 1 })).status).toBe(413);
    expect((await post(url, ' '.repeat(2 ** 20 + 1), { 'transfer-encoding': 'chunked' })).status).toBe(413);
    expect((await post(new URL('/', url), initialize())).status).toBe(404);
    expect(await statusIn(url, 'no-such-session')).toBe(404);
    expect((await post(new URL('/sse', url), initialize())).status).toBe(200);
  });

  test('the longest idle session makes way for a new one, and one that is in use never does', async () => {
    const { url, events } = await listening({}, { maxSessions: 2 });
    const [first, second] = [await openSession(url), await openSession(url)];
    await statusIn(url, first);
    const third = await openSession(url);
    expect(await Promise.all([first, second, third].map((id) => statusIn(url, id)))).toEqual([200, 404, 200]);

    const busy = [first, third].map((id) => post(url, toolCall(2, 'endless'), { 'mcp-session-id': id }));
    await eventually(() => events.length === 2);
    expect((await post(url, initialize())).status).toBe(503);
    await post(url, cancel(2), { 'mcp-session-id': first });
    await post(url, '', { method: 'DELETE', 'mcp-session-id': third });
    await Promise.all(busy);
    expect(await Promise.all([first, third].map((id) => statusIn(url, id)))).toEqual([200, 404]);
  });

  test('an idle session ends', async () => {
    const { url } = await listening({}, { sessionIdleSeconds: 0.01 });
    const id = await openSession(url);
    expect(await eventually(async () => (await statusIn(url, id)) === 404)).toBe(true);
  });

  test('a port that is taken is a failure of the environment', async () => {
    const port = Number(new URL((await serveForTest(() => [200])).url).port);
    const failure = { code: 'connection-failed' };
    const planned = planListening({ host: '127.0.0.1', port, allowHosts: [], allowOrigins: [] }, {}, {}, () => {});
    await expect(serve(planned, { principals: [] }).ended).rejects.toMatchObject(failure);
  });
});

describe('JWTs', async () => {
  const [ours, others] = await Promise.all([generateKeyPair('ES256'), generateKeyPair('ES256')]);
  const keys = { keys: [{ ...(await exportJWK(ours.publicKey)), kid: 'one' }] };
  const usual = { iss: 'issuer', aud: 'gateway', exp: 4e9, sub: 'ana@example.com' };
  const sign = (claims = {}, key = ours.privateKey, header = {}) =>
    new SignJWT({ ...usual, ...claims }).setProtectedHeader({ alg: 'ES256', kid: 'one', ...header }).sign(key);

  async function withIssuer(variables = {}, fixed = {}, answer = () => [200, keys]) {
    const issuer = await serveForTest(answer);
    const settings = {
      FLUID_MCP_AUTH_MODE: 'jwt',
      FLUID_MCP_JWT_ISSUER: 'issuer',
      FLUID_MCP_JWT_AUDIENCE: 'gateway',
      FLUID_MCP_JWT_JWKS_URL: issuer.url,
    };
    return { issuer, ...(await listening({ ...settings, ...variables }, {}, fixed)) };
  }
  const callerOf = async (url, claims, version = OLD) =>
    (await connect(overHttp(url, await sign(claims)), { version, claim: ANALYST })).ask('who');

  test.each([OLD, NEW])('a token wins over the claim of a client of %s, field by field', async (version) => {
    const { url, issuer } = await withIssuer();
    expect(
      await callerOf(url, { model: 'model-x', groups: ['finance@example.com', 'group:eu'] }, version),
    ).toMatchObject({
      model: 'model-x',
      useCase: 'analysis',
      principals: ['user:ana@example.com', 'group:finance@example.com', 'group:eu'],
      authKind: 'jwt',
    });
    expect(issuer.requests).toHaveLength(1);
  });

  test('a name cannot pass for one of another kind', async () => {
    const { url } = await withIssuer();
    const principalsOf = async (claims) => (await callerOf(url, claims)).principals;
    expect(await principalsOf({ sub: 'group:finance', groups: 'user:bo' })).toEqual([
      'user:group:finance',
      'group:user:bo',
    ]);
    expect(await principalsOf({ sub: 'serviceAccount:loader' })).toEqual(['serviceAccount:loader']);
  });

  test("a token can carry a person's word, and only `true` accepts a risk", async () => {
    const { url } = await withIssuer();
    expect(await callerOf(url, { accept_degraded: true, approved_actions: ['query'] })).toMatchObject({
      acceptsDegraded: true,
      approvals: ['query'],
    });
    expect(await callerOf(url, { accept_degraded: 'false' })).not.toHaveProperty('acceptsDegraded');
  });

  test('claims can be mapped, and a flag fills what a token leaves out', async () => {
    const mapping = { FLUID_MCP_JWT_CLAIM_MAPPING: 'email=sub,realm.roles=roles,llm=model' };
    const { url } = await withIssuer(mapping, { model: 'fixed', useCase: 'qa' });
    expect(await callerOf(url, { email: 'bo@example.com', realm: { roles: ['analyst'] }, llm: 'own' })).toMatchObject({
      model: 'own',
      useCase: 'qa',
      principals: ['user:bo@example.com', 'role:analyst'],
    });
  });

  test('a token that is wrong in any one way is refused and audited', async () => {
    const { url, events } = await withIssuer();
    const cases = [
      ['expired-token', sign({ exp: 1 })],
      ...[{ exp: undefined }, { iss: 'other' }, { iss: undefined }, { aud: 'other' }, { aud: undefined }, { nbf: 3e9 }]
        .concat({ model: 7 }, { sub: ['a', 'b'] }, { groups: [{}] })
        .map((claims) => ['invalid-token-claims', sign(claims)]),
      ['invalid-bearer-token', sign({}, others.privateKey)],
      ['invalid-bearer-token', sign({}, ours.privateKey, { kid: 'two' })],
      ['invalid-bearer-token', sign({}, Buffer.from(JSON.stringify(keys)), { alg: 'HS256' })],
      ['invalid-bearer-token', new UnsecuredJWT(usual).encode()],
      ['invalid-bearer-token', 'a.b.c'],
    ];
    for (const [, token] of cases)
      expect(await post(url, initialize(), { token: await token })).toMatchObject({
        status: 401,
        headers: { 'www-authenticate': expect.stringMatching(/^Bearer/) },
      });
    expect(events).toEqual(cases.map(([reason]) => reason));
  });

  test('a session outlives its token, and serves no other identity', async () => {
    const { url } = await withIssuer();
    const id = await openSession(url, { token: await sign() });
    expect(await statusIn(url, id, { token: await sign({ exp: 5e9 }) })).toBe(200);
    expect(await statusIn(url, id, { token: await sign({ sub: 'bo@example.com' }) })).toBe(404);
    expect(await statusIn(url, id, { token: await sign({ exp: 1 }) })).toBe(401);
    expect(await statusIn(url, id)).toBe(401);
  });

  test('nobody is served while the keys cannot be fetched', async () => {
    const answers = [[500], [200, keys]];
    const { url, events } = await withIssuer({}, {}, () => answers.shift());
    const status = async () => (await post(url, initialize(), { token: await sign() })).status;
    expect([await status(), await status(), events]).toEqual([503, 200, ['jwks-unavailable']]);
  });
});

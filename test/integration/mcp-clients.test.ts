// The built gateway, before other makers' clients and before many at once.
import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { createServices } from '../../src/wiring.js';
import { BIN } from '../support/command.js';
import {
  ANALYST,
  connect,
  copyOfCase,
  initialize,
  NEW,
  OLD,
  overHttp,
  post,
  SERVE,
  startGateway,
} from '../support/mcp.js';
import { installed, needsInstalled, QUIET } from '../support/servers/server.js';

const CONTRACT = 'contract.fluid.yaml';
const run = (program, ...args) => promisify(execFile)(program, args, { env: QUIET });

describe('the Python client', () => {
  needsInstalled('mcp_python');

  test.each(['stdio', 'http'])('gets the answers of both cases over %s', async (transport) => {
    const [policed, metered] = await Promise.all(
      ['05-mcp-agent-policy', '06-semantics']
        .map(copyOfCase)
        .map(async (cwd) =>
          transport === 'http'
            ? (await startGateway(cwd, [CONTRACT])).url
            : { command: process.execPath, args: [BIN, ...SERVE, CONTRACT], cwd },
        ),
    );
    const sample = (mode, claim) => ({ server: policed, mode, claim, tool: 'sample', arguments: { limit: 10 } });
    const metrics = ['takings', 'member_takings', 'casual_takings', 'fare_per_ride'];
    const jobs = [
      sample('legacy', ANALYST),
      sample('auto', ANALYST),
      sample('legacy', { ...ANALYST, model: 'model-x' }),
      sample('auto', { ...ANALYST, useCase: 'training' }),
      { server: metered, mode: 'auto', claim: {}, tool: 'query', arguments: { metrics } },
    ];
    const python = installed('mcp_python', 'bin/python');
    const { stdout } = await run(python, 'test/support/servers/mcp-client.py', JSON.stringify(jobs));
    const rows = Array(3).fill({ rider_email: '[REDACTED-PII]' });
    expect(JSON.parse(stdout)).toMatchObject([
      { version: OLD, rows },
      { version: NEW, rows },
      { reason: 'in-deniedModels' },
      { reason: 'in-deniedUseCases' },
      { rows: [{ takings: 23, member_takings: 4.25, casual_takings: 18.75, fare_per_ride: 23 / 6 }] },
    ]);
  });
});

describe('the conformance suite', () => {
  needsInstalled('mcp_conformance');

  test('passes each scenario that applies', async () => {
    const { url } = await startGateway(copyOfCase('06-semantics'), [CONTRACT]);
    const suite = installed('mcp_conformance', 'node_modules/.bin/conformance');
    for (const scenario of [
      'server-initialize',
      'ping',
      'tools-list',
      'tools-call-error',
      'resources-list',
      'server-sse-multiple-streams',
      'dns-rebinding-protection',
    ]) {
      const { stdout } = await run(suite, 'server', '--url', url, '--scenario', scenario);
      expect(stdout, scenario).toMatch(/Passed: ([1-9])\/\1, 0 failed/);
    }
  });
});

async function auditIn(cwd) {
  const ledger = await createServices({ cwd, variables: {} }).openLedger(
    { folder: join(cwd, '.fluid') },
    { creates: false },
  );
  return (await ledger.audit({ limit: 1000 }).finally(() => ledger.close())).map(({ payload }) => payload);
}

test('a refused token is audited, and is shown nowhere', async () => {
  const cwd = copyOfCase('06-semantics');
  const { url, stop } = await startGateway(cwd, [CONTRACT], { FLUID_MCP_AUTH_TOKEN: 'right-secret' });
  expect((await post(url, initialize(), { token: 'wrong-secret' })).status).toBe(401);
  const { status, stderr } = await stop('SIGINT');
  const audit = await auditIn(cwd);
  expect([status, audit]).toMatchObject([0, [{ decision: 'deny', reason: 'invalid-bearer-token' }]]);
  expect(stderr + JSON.stringify(audit)).not.toContain('-secret');
});

test('50 clients of two servers on one state spend the budget of the day, and not a token more', async () => {
  const [cwd, budget] = [copyOfCase('05-mcp-agent-policy'), 20_000];
  const path = join(cwd, CONTRACT);
  writeFileSync(path, readFileSync(path, 'utf8').replace('maxTokensPerDay: 100000', `maxTokensPerDay: ${budget}`));
  const servers = await Promise.all([0, 1].map(() => startGateway(cwd, [CONTRACT], { FLUID_MCP_RATE_LIMIT: '0' })));
  const answers = await Promise.all(
    Array.from({ length: 50 }, async (_, index) => {
      const { ask } = await connect(overHttp(servers[index % 2].url), {
        claim: ANALYST,
        version: index < 25 ? OLD : NEW,
      });
      return [await ask('sample'), await ask('sample'), await ask('sample'), await ask('sample')];
    }),
  ).then((each) => each.flat());

  const audit = await auditIn(cwd);
  const cost = Math.max(...audit.map(({ tokens }) => tokens));
  expect(new Set(answers.map(({ error }) => error))).toEqual(new Set([undefined, 'TokenBudgetExceeded']));
  expect(audit).toHaveLength(200);
  expect(answers.filter(({ rows }) => rows)).toHaveLength(Math.floor(budget / cost));
  expect(audit.reduce((sum, { tokens }) => sum + tokens, 0)).toBe(Math.floor(budget / cost) * cost);
});

// What takes a process of its own: Node reads its authorities as it starts, and a kill must spare the tests.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { BIN } from '../support/command.js';
import { acquisition, site } from '../support/landing.js';
import { certificateIn, serveForTest } from '../support/servers/loopback.js';
import { eventually, QUIET } from '../support/servers/server.js';
import { workspace } from '../support/workspace.js';

const FILE = [200, 'id,note\n1,a\n', { 'content-type': 'text/csv' }];

function applying(uri, variables) {
  const place = site(acquisition({ source: { kind: 'http', connection: { uri, secretRef: 'env://KEY' } } }));
  const env = { ...QUIET, KEY: 'hush', ...variables };
  const child = spawn(process.execPath, [BIN, 'apply', 'c.yaml', '--json'], { cwd: place.cwd, env });
  onTestFinished(() => void child.kill('SIGKILL'));
  const ended = Promise.all([text(child.stdout), once(child, 'close')]);
  return { ...place, child, ended, result: async () => JSON.parse((await ended)[0]) };
}

test('a file comes by TLS only from a trusted server of that name, and no redirect leads out of TLS', async () => {
  const tls = certificateIn(workspace());
  const plain = await serveForTest(() => FILE);
  const { url, requests } = await serveForTest(
    ({ path }) => (path === '/moved' ? [302, '', { location: plain.url }] : FILE),
    tls,
  );
  const trusting = { NODE_EXTRA_CA_CERTS: tls.cert };
  const failed = (why) => ({ exitCode: 3, error: expect.stringContaining(why) });

  expect(await applying(url, {}).result()).toMatchObject(failed('NODE_EXTRA_CA_CERTS'));
  expect(await applying(url.replace('127.0.0.1', 'localhost'), trusting).result()).toMatchObject(failed('ALTNAME'));
  expect(requests).toEqual([]);
  expect(await applying(`${url}/moved`, trusting).result()).toMatchObject(failed('redirect'));
  expect(plain.requests).toEqual([]);

  const { result, rows } = applying(url, trusting);
  expect(await result()).toMatchObject({ exitCode: 0 });
  expect([await rows(), requests.at(-1).headers.authorization]).toEqual([[['1', 'a']], 'Bearer hush']);
});

test("a run removes a killed run's temporary folder, and not that of a live or unknown process", async () => {
  const TMPDIR = workspace();
  const { url, requests } = await serveForTest(({ path }) => (path === '/silent' ? undefined : FILE));
  const waiting = applying(`${url}/silent`, { TMPDIR });
  await eventually(() => requests.length > 0);
  const [own] = readdirSync(TMPDIR);
  const elsewhere = own.replace(/^fluid-[\da-f]{12}/, 'fluid-000000000000');
  mkdirSync(join(TMPDIR, elsewhere));
  async function leftAfterRun() {
    expect(await applying(url, { TMPDIR }).result()).toMatchObject({ exitCode: 0 });
    return readdirSync(TMPDIR).sort();
  }

  expect(await leftAfterRun()).toEqual([elsewhere, own]);
  waiting.child.kill('SIGKILL');
  await waiting.ended;
  expect(await leftAfterRun()).toEqual([elsewhere]);
});

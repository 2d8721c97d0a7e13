// The firewall of the Compose file, run by the real nftables between two network namespaces of the test's own.
import { execFile, execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it, onTestFinished } from 'vitest';
import { generated, managedContract } from '../support/managed.js';
import { eventually, lacking, startProgram } from '../support/servers/server.js';
import { workspace } from '../support/workspace.js';

if (process.getuid?.() !== 0 || spawnSync('nft', ['--version']).error)
  lacking('Run .ci/install-servers nftables, and the test as root.');

const [INSIDE, OUTSIDE] = ['inside', 'outside'].map((side) => `fluid-${side}-${process.pid}`);
const HOSTS = [2, 3, 4, 5, 6].map((last) => `192.0.2.${last}`);
const ip = (words) => execFileSync('ip', words.split(' '));
const within = (namespace, ...command) => ['ip', 'netns', 'exec', namespace, ...command];

const LISTEN = `for (const port of [80, 81]) require('net').createServer((socket) => socket.end()).listen(port, '0.0.0.0',
  () => require('fs').writeFileSync('up' + port, ''))`;
const KNOCK = `for (const host of ${JSON.stringify(HOSTS)}) for (const port of [80, 81])
  require('net').connect(port, host, () => console.log(host + ':' + port)).on('error', () => {}).resume()`;

async function reachable() {
  const [command, ...args] = within(INSIDE, process.execPath, '-e', KNOCK);
  return (await promisify(execFile)(command, args)).stdout.trim().split('\n').sort();
}

it('lets out what is listed and nothing else', async () => {
  for (const namespace of [INSIDE, OUTSIDE]) {
    ip(`netns add ${namespace}`);
    onTestFinished(() => void ip(`netns delete ${namespace}`));
    ip(`-n ${namespace} link set lo up`);
  }
  ip(`-n ${INSIDE} link add eth0 type veth peer name eth0 netns ${OUTSIDE}`);
  ip(`-n ${INSIDE} address add 192.0.2.1/24 dev eth0`);
  for (const host of HOSTS) ip(`-n ${OUTSIDE} address add ${host}/24 dev eth0`);
  for (const namespace of [INSIDE, OUTSIDE]) ip(`-n ${namespace} link set eth0 up`);

  // The namespaces have no name server, and the wait between look-ups is cut short.
  const cwd = workspace({ getent: '#!/bin/sh\ncat "$2" 2> /dev/null', sleep: '#!/bin/sh\nexec /bin/sleep 0.2' });
  for (const name of ['getent', 'sleep']) chmodSync(join(cwd, name), 0o755);
  const resolve = (name, ...addresses) =>
    writeFileSync(join(cwd, name), addresses.map((address) => `${address} STREAM ${name}\n`).join(''));
  async function start(command, file, env = {}) {
    const stop = await startProgram(cwd, command, { env, isReady: () => existsSync(join(cwd, file)) });
    onTestFinished(() => stop());
  }
  await start(within(OUTSIDE, process.execPath, '-e', LISTEN), 'up81');
  expect(await reachable()).toHaveLength(10);

  const egressAllowList = ['192.0.2.2', '192.0.2.3:80', 'db.shop.test:81', 'gone.test', '2001:db8::/32', '*.shop.test'];
  const made = await generated(managedContract('debezium', { target: 'docker', network: { egressAllowList } }));
  const script = made.yaml('compose.yaml').services.firewall.entrypoint.map((word) => word.replaceAll('$$', '$'));
  resolve('db.shop.test', '192.0.2.4', '2001:db8::4');
  await start(within(INSIDE, ...script), 'ready', { READY: 'ready', PATH: `${cwd}:${process.env.PATH}` });
  const listed = ['192.0.2.2:80', '192.0.2.2:81', '192.0.2.3:80', '192.0.2.4:81'];
  expect(await reachable()).toEqual(listed);

  resolve('db.shop.test', '192.0.2.5');
  await eventually(async () => (await reachable()).length > listed.length);
  expect(await reachable()).toEqual([...listed, '192.0.2.5:81']);
});

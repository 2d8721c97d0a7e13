// A registry of container images, and two key pairs to sign them with.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { duringSuite, freePort, installed, needsInstalled, QUIET, startProgram } from './server.js';

const PREDICATES = {
  slsaprovenance1: { buildDefinition: { buildType: 'test' }, runDetails: { builder: { id: 'https://ci.test/v1' } } },
  slsaprovenance: { buildType: 'test', builder: { id: 'https://ci.test/v0.2' } },
  custom: { note: 'scanned' },
};

/** Go sends all but loopback through a proxy. This one refuses, and keeps what it was asked for in `outside`. */
async function startWall() {
  const outside: string[] = [];
  const wall = createServer((request, reply) => {
    outside.push(request.url);
    reply.writeHead(403).end();
  }).on('connect', (request, socket) => {
    outside.push(request.url);
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  await once(wall.listen(0, '127.0.0.1'), 'listening');
  return { outside, wall, proxy: `http://127.0.0.1:${wall.address().port}` };
}

export function imageRegistry() {
  return duringSuite(needsInstalled('cosign'), async (folder) => {
    const bin = installed('cosign', 'env', 'bin');
    const host = `127.0.0.1:${await freePort()}`;
    const { outside, wall, proxy } = await startWall();
    const variables = { ...QUIET, HOME: folder, HTTPS_PROXY: proxy, HTTP_PROXY: proxy };
    const run = async (program, ...args) =>
      (await promisify(execFile)(program, args, { cwd: folder, env: { ...variables, COSIGN_PASSWORD: '' } })).stdout;
    const [cosign, crane] = [join(bin, 'cosign'), join(bin, 'crane')];
    const [stop] = await Promise.all([
      startProgram(folder, [crane, 'registry', 'serve', '--address', host], {
        isReady: async () => (await fetch(`http://${host}/v2/`)).ok,
      }),
      ...['ours', 'theirs'].map((name) => run(cosign, 'generate-key-pair', '--output-key-prefix', name)),
    ]);
    for (const [type, predicate] of Object.entries(PREDICATES))
      writeFileSync(join(folder, `${type}.json`), JSON.stringify(predicate));
    const offline = ['--use-signing-config=false', '--tlog-upload=false', '--yes'];
    return {
      host,
      outside,
      key: (name) => join(folder, name),
      variables: { ...variables, FLUID_COSIGN: cosign, FLUID_COSIGN_IGNORE_TLOG: 'true' },
      /** Pushes an image like no other, and gives its name by digest. */
      async push(tag) {
        const layer = mkdtempSync(join(folder, 'layer-'));
        writeFileSync(join(layer, 'content'), layer);
        await run('tar', '-cf', `${layer}.tar`, '-C', layer, 'content');
        return (await run(crane, 'append', '--oci-empty-base', '-f', `${layer}.tar`, '-t', `${host}/${tag}`)).trim();
      },
      sign: (image, ...flags) => run(cosign, 'sign', '--key=ours.key', ...offline, ...flags, image),
      attest: (image, type, key = 'ours', ...flags) =>
        run(
          cosign,
          'attest',
          `--key=${key}.key`,
          `--type=${type}`,
          `--predicate=${type}.json`,
          ...offline,
          ...flags,
          image,
        ),
      async stop() {
        await stop();
        wall.close();
      },
    };
  });
}

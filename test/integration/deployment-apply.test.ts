// Applying and removing a managed deployment, against stand-ins that note how they were called.
import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { plan, teardown } from '../../src/index.js';
import { site } from '../support/landing.js';
import { managedContract } from '../support/managed.js';
import { eventually } from '../support/servers/server.js';

const SECRET = 'hunter2hunter2';
const SECRETS = [{ name: 'DB_PASSWORD', ref: 'env://SHOP_PASSWORD' }];

/** The runner lands the address that it was given, and asks for it twice. */
const PLUGIN = `const run = async (context) => {
  await context.deployment.server();
  const seen = JSON.stringify(await context.deployment.server());
  await context.land('t', { batches: [[{ record: { id: 1, seen } }]] });
  return { runId: context.runId, state: 'succeeded' };
};
const teardown = async ({ deployment, request }) => {
  await request({ url: (await deployment.server()).url + '/connectors/c', method: 'DELETE', label: 'Connect' });
  return ['the connector'];
};
export default { name: 'own', runners: [{ name: 'debezium', declaredModes: ['managed', 'bring-your-own'], run, replay: run, teardown,
  declaredCapabilities: ['cdc', 'at_least_once'], plan: async () => ({ reads: [] }), fingerprint: async () => ({}) }] };`;

const FORWARD = `const port = Number(process.argv.at(-1).split(':')[0]);
require('http').createServer((_, reply) => reply.end()).listen(port, '127.0.0.1', () => console.log('Forwarding from', process.pid));`;

/** It uses only the shell's own commands, since nothing but the stand-ins is on its PATH. */
const STAND_IN = `#!/bin/sh
home=\${0%/bin/*}
echo "\${0##*/} $*" >> "$home/calls"
case "$*" in
  *"\${FAIL_AT:-never}"*) echo "It went wrong with $FLUID_SECRET_DB_PASSWORD" >&2; exit 1 ;;
  *' up '*) echo "$FLUID_SECRET_DB_PASSWORD" > "$home/given"; echo container > "$home/there" ;;
  upgrade* | 'apply -auto'*) echo release > "$home/there" ;;
  *' down '* | uninstall* | destroy*) : > "$home/there" ;;
  *' ps '* | *'get secrets'*) while read -r line; do echo "$line"; done < "$home/there" ;;
  *--server-side*) read -r object; echo "$object" >> "$home/given"; printf 42 ;;
  *port-forward*) echo $$ >> "$home/pids"; exec '${process.execPath}' "$home/forward.cjs" "$@" ;;
  *' logs '*) echo 'connect | out of memory' ;;
esac`;

function deploying(managed, { tools, variables = {}, ...more }) {
  const files = {
    'fluid.config.yaml': { plugins: ['./plugin.mjs'] },
    'plugin.mjs': PLUGIN,
    'forward.cjs': FORWARD,
    there: '',
    calls: '',
    ...Object.fromEntries(tools.map((name) => [`bin/${name}`, STAND_IN])),
  };
  const place = site(managedContract('debezium', { secrets: SECRETS, ...managed }, more), files, {});
  const { cwd, context } = place;
  Object.assign(context.variables, { PATH: join(cwd, 'bin'), SHOP_PASSWORD: SECRET, ...variables });
  for (const name of tools) chmodSync(join(cwd, 'bin', name), 0o755);
  const read = (name) => readFileSync(join(cwd, name), 'utf8');
  return {
    ...place,
    read,
    run: async (options) => (await place.apply(options)).runs[0],
    tearDown: (options) => teardown('c.yaml', { ...context, ...options }),
    seen: async () => JSON.parse((await place.rows())[0][1]),
    /** The calls since it was last asked, without their flags. */
    calls() {
      const lines = read('calls').trim().split('\n').filter(Boolean);
      place.write('calls', '');
      expect(lines.join()).not.toContain(SECRET);
      return lines.map((line) =>
        line.replaceAll(cwd, '').replace(/ -(?!-volumes|-set-string|var)\S+| \/\S+| \d+:\d+/g, ''),
      );
    },
    filesWithSecret: () =>
      readdirSync(join(cwd, '.fluid'), { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => join(entry.parentPath, entry.name))
        .filter((path) => [SECRET, btoa(SECRET)].some((text) => readFileSync(path).includes(text))),
  };
}

/** It is not ready for its first answers. */
async function slowServer(unready) {
  const state = { unready, asked: [] };
  const server = createServer(({ method, url }, reply) => {
    state.asked.push(`${method} ${url}`);
    reply.writeHead(state.unready-- > 0 ? 404 : 200).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return Object.assign(state, { deployment: { server_url: `http://127.0.0.1:${server.address().port}` } });
}

describe('on Docker', () => {
  it('deploys once, waits for the server, and at teardown frees the source before it removes the project', async () => {
    const { deployment, asked } = await slowServer(2);
    const auth = { secretRef: 'env://LOGIN' };
    const { run, calls, seen, read, tearDown, filesWithSecret, context } = deploying(
      { target: 'docker' },
      { tools: ['docker'], deployment: { ...deployment, auth }, variables: { LOGIN: 'token' } },
    );
    expect((await plan('c.yaml', { ...context, plugins: true })).obstacles).toEqual([]);
    expect(calls()).toEqual([]);

    expect(await run()).toMatchObject({ state: 'succeeded', unenforced: [] });
    expect(calls()).toEqual(['docker compose version', 'docker compose up']);
    expect(asked).toEqual(Array(3).fill('GET /connectors'));
    expect(await seen()).toMatchObject({ url: deployment.server_url, brokers: { fromServer: 'kafka:9092' } });
    expect((await seen()).authorization).toMatch(/^Bearer /);
    expect([read('given'), filesWithSecret()]).toEqual([`${SECRET}\n`, []]);

    expect((await tearDown()).removed).toEqual([
      'the connector',
      expect.stringContaining('Compose project fluid-p-b-'),
    ]);
    expect(asked.at(-1)).toBe('DELETE /connectors/c');
    expect(calls().slice(1)).toEqual(['docker compose ps', 'docker compose down']);

    expect(await tearDown()).toMatchObject({ exitCode: 0, removed: [], runs: [{ warnings: [expect.any(String)] }] });
    expect(calls().slice(1)).toEqual(['docker compose ps']);
  });

  it('fails with the logs of a server that never answers, which then only --allow-data-loss removes', async () => {
    const { deployment } = await slowServer(Number.POSITIVE_INFINITY);
    const variables = { FLUID_DEPLOY_TIMEOUT: '1' };
    const { run, calls, tearDown } = deploying(
      { target: 'docker' },
      { tools: ['docker-compose'], deployment, variables },
    );
    expect(await run()).toMatchObject({
      error_code: 'engine-unavailable',
      error: expect.stringContaining('out of memory'),
    });
    expect(await tearDown()).toMatchObject({ exitCode: 3, removed: [] });
    expect(calls().join()).not.toContain('down');
    expect(await tearDown({ allowDataLoss: true })).toMatchObject({ exitCode: 0 });
    expect(calls().at(-1)).toBe('docker-compose down --volumes');
  });

  it.each([
    ['its tool fails', { FAIL_AT: ' up ' }, {}, 'runner-failed', ['docker compose version', 'docker compose up']],
    ['its tool is missing', { PATH: '/nowhere' }, {}, 'missing-program', []],
    ['a secret is missing', { SHOP_PASSWORD: '' }, {}, 'secret-unavailable', []],
    ['its images are unsigned in production', {}, { env: 'prod' }, 'load-refused', []],
  ])('lands nothing if %s', async (_, variables, options, error_code, expected) => {
    const { run, calls, cwd, filesWithSecret } = deploying({ target: 'docker' }, { tools: ['docker'], variables });
    expect(await run(options)).toMatchObject({ error_code, error: expect.not.stringContaining(SECRET) });
    expect([calls(), existsSync(join(cwd, 'out.parquet')), filesWithSecret()]).toEqual([expected, false, []]);
  });

  it('reports `managed` under another mode, and deploys nothing', async () => {
    const deployment = { mode: 'bring-your-own', server_url: 'https://connect.test' };
    const { run, calls } = deploying({ target: 'docker' }, { tools: ['docker'], deployment });
    expect((await run()).unenforced.map(({ key }) => key)).toEqual([
      'builds[0].properties.debezium.deployment.managed',
    ]);
    expect(calls()).toEqual([]);
  });
});

describe('on a cluster', () => {
  const FORWARDS = ['kubectl port-forward service/connect', 'kubectl port-forward pod/kafka-0'];
  const isGone = (pid) => {
    try {
      return !process.kill(pid, 0);
    } catch {
      return true;
    }
  };

  it.each([
    ['kubernetes', 'helm', ['upgrade fluid --set-string=secretsVersion=42'], ['uninstall fluid']],
    ['opentofu', 'tofu', ['init', 'apply -var=secrets_version=42'], ['init', 'destroy']],
  ])('deploys to %s with %s, and reaches the server for as long as the run lasts', async (target, tool, up, down) => {
    const { run, calls, seen, read, tearDown, filesWithSecret } = deploying({ target }, { tools: [tool, 'kubectl'] });
    const by = (words) => words.map((each) => `${tool} ${each}`);
    expect(await run()).toMatchObject({ state: 'succeeded' });
    expect(calls()).toEqual(['kubectl apply', 'kubectl apply', ...by(up), ...FORWARDS]);
    expect(JSON.parse(read('given').trim().split('\n')[1]).data).toEqual({ DB_PASSWORD: btoa(SECRET) });
    expect((await seen()).url).toMatch(/^http:\/\/127\.0\.0\.1:2\d{4}$/);
    expect(filesWithSecret()).toEqual([]);
    await eventually(() => read('pids').trim().split('\n').map(Number).every(isGone));

    expect((await tearDown()).removed).toHaveLength(2);
    expect(calls()).toEqual([
      'kubectl get secrets',
      ...FORWARDS,
      ...by(down),
      'kubectl get secrets',
      'kubectl delete statefulsets,deployments,jobs,pods',
      'kubectl delete secret fluid-secrets',
    ]);
  });

  it("installs the policies before a chart of the user's, at the address that the contract gives", async () => {
    const { deployment } = await slowServer(0);
    const managed = { target: 'kubernetes', chart: { repo: 'oci://charts.test', name: 'worker', version: '1.2.3' } };
    const { run, calls, seen } = deploying(managed, { tools: ['helm', 'kubectl'], deployment });
    await run();
    expect(calls().slice(2)).toEqual([
      'helm upgrade fluid --set-string=secretsVersion=42',
      'helm upgrade engine oci://charts.test/worker',
    ]);
    expect(await seen()).toEqual({ url: deployment.server_url });
    expect(await deploying(managed, { tools: ['helm', 'kubectl'] }).run()).toMatchObject({
      error_code: 'invalid-contract',
    });
  });
});

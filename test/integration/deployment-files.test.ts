// What is generated, as the real Compose, Helm and OpenTofu read it. None of them reaches a daemon or a cluster.
import { execFile } from 'node:child_process';
import { chmodSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { load, loadAll } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { fluidCli } from '../support/command.js';
import { generated, managedContract } from '../support/managed.js';
import { installed, needsInstalled, QUIET } from '../support/servers/server.js';
import { workspace } from '../support/workspace.js';

needsInstalled('deploy_tools');

const SECRET = 'hunter2 "$x\'\nsecond line';
const TEXT = `$HOME \${not:ours} $(HOME) $$ {{ fail "no" }} %{ if } "'\\ #\n---\nno: 1`;
const MANAGED = {
  profile: 'medium',
  secrets: [{ name: 'DB_PASSWORD', ref: 'env://SHOP_PASSWORD' }],
  network: { egressAllowList: ['192.0.2.0/24', '198.51.100.7:5432', 'db.shop.test:5432'] },
};
const connect = (target, more = {}) =>
  managedContract('debezium', { target, ...MANAGED, values_overlay: { connect: { env: { NOTE: TEXT } } }, ...more });
const airbyte = (target, more = {}) =>
  managedContract('airbyte', { target, ...MANAGED, values_overlay: { server: { note: TEXT } }, ...more });

async function run(cwd, command, args, env = {}) {
  const options = { cwd, env: { ...QUIET, HOME: cwd, ...env } };
  const path = command.startsWith('/') ? command : installed('deploy_tools', 'env', 'bin', command);
  return (await promisify(execFile)(path, args, options)).stdout;
}

/** `config` prints a Compose file, in which a dollar sign is doubled again. */
async function composed({ folder }, env = {}) {
  const printed = await run(folder, 'docker-compose', ['config', '--format=json'], env);
  return JSON.parse(printed.replaceAll('$$', '$'));
}

async function rendered({ folder }, ...flags) {
  await run(folder, 'helm', ['lint', '--strict', '.']);
  const objects = loadAll(await run(folder, 'helm', ['template', 'fluid', '.', ...flags])).filter(Boolean);
  return Object.fromEntries(objects.map((object) => [`${object.kind}/${object.metadata.name}`, object.spec]));
}

describe('for Compose', () => {
  it('puts Kafka Connect and its broker behind the firewall, and takes secrets from variables', async () => {
    const made = await generated(connect('docker'), { variables: { SHOP_PASSWORD: SECRET } });
    expect(made.text('compose.yaml')).not.toContain('hunter2');
    const { services } = await composed(made, { FLUID_SECRET_DB_PASSWORD: SECRET });
    expect(services.connect).toMatchObject({
      cpus: 2,
      mem_limit: String(4 * 2 ** 30),
      environment: { NOTE: TEXT, DB_PASSWORD: SECRET, BOOTSTRAP_SERVERS: 'localhost:9092' },
    });
    for (const name of ['connect', 'kafka'])
      expect(services[name]).toMatchObject({
        network_mode: 'service:firewall',
        cap_drop: ['ALL'],
        depends_on: { firewall: { condition: 'service_healthy' } },
      });
    expect(services.firewall.ports.map(({ host_ip }) => host_ip)).toEqual(['127.0.0.1', '127.0.0.1']);
  });

  it('has no firewall without an allow-list, as the command writes it', async () => {
    const cwd = workspace({ 'c.yaml': managedContract('kafka-connect', { target: 'docker' }) });
    const { status, stdout } = fluidCli(cwd, ['generate', 'deployment', 'c.yaml', '-o', 'out']);
    expect([status, stdout]).toEqual([0, expect.stringContaining('wrote out/compose.yaml')]);
    const { services } = await composed({ folder: join(cwd, 'out') });
    expect(Object.keys(services)).toEqual(['connect', 'kafka']);
    expect(services.connect).toMatchObject({ cpus: 1, environment: { BOOTSTRAP_SERVERS: 'kafka:9092' } });
  });

  it("hands Airbyte's chart and secrets to a cluster of one container", async () => {
    const made = await generated(airbyte('docker'));
    const { k3s, firewall } = (await composed(made, { FLUID_SECRET_DB_PASSWORD: SECRET })).services;
    const cwd = workspace({ k3s: '#!/bin/sh\necho "$1"' });
    chmodSync(join(cwd, 'k3s'), 0o755);
    const [shell, ...args] = k3s.entrypoint;
    expect(await run(cwd, shell, args, { ...k3s.environment, MANIFESTS: cwd, PATH: `${cwd}:/usr/bin:/bin` })).toBe(
      'server\n',
    );
    const [, chart, secret] = loadAll(readFileSync(join(cwd, 'fluid.yaml'), 'utf8'));
    expect(chart.spec).toMatchObject({ chart: 'airbyte', version: '2.3.0', targetNamespace: made.name });
    expect(load(chart.spec.valuesContent).server.note).toBe(TEXT);
    expect(atob(secret.data.DB_PASSWORD)).toBe(SECRET);
    expect(firewall.entrypoint[2]).toContain('hook forward');
  });
});

describe('for Helm', () => {
  const NETWORKS = [
    { to: [{ podSelector: {} }] },
    { ports: ['UDP', 'TCP'].map((protocol) => ({ port: 53, protocol })) },
    { to: [{ ipBlock: { cidr: '192.0.2.0/24' } }] },
    { to: [{ ipBlock: { cidr: '198.51.100.7/32' } }], ports: [{ port: 5432, protocol: 'TCP' }] },
  ];

  it('has Kafka Connect, its broker, and policies that allow what is listed', async () => {
    const objects = await rendered(await generated(connect('kubernetes')), '--api-versions=cilium.io/v2');
    const [{ env, resources }] = objects['Deployment/connect'].template.spec.containers;
    expect(resources.limits).toEqual({ cpu: '2', memory: '4096Mi' });
    expect(env.find(({ name }) => name === 'NOTE').value).toBe(TEXT.split('$').join('$$'));
    expect(env).toContainEqual({
      name: 'DB_PASSWORD',
      valueFrom: { secretKeyRef: { name: 'fluid-secrets', key: 'DB_PASSWORD' } },
    });
    expect(objects['StatefulSet/kafka'].volumeClaimTemplates[0].spec.resources.requests.storage).toBe('51200Mi');
    expect(objects['NetworkPolicy/ingress']).toMatchObject({ ingress: [{ from: [{ podSelector: {} }] }] });
    expect(objects['NetworkPolicy/egress']).toEqual({ podSelector: {}, policyTypes: ['Egress'], egress: NETWORKS });
    expect(objects['CiliumNetworkPolicy/egress'].egress.slice(1)).toEqual([
      { toFQDNs: [{ matchPattern: 'db.shop.test' }], toPorts: [{ ports: [{ port: '5432', protocol: 'TCP' }] }] },
    ]);
  });

  it('has only policies beside the values of Airbyte, and an empty list allows no network', async () => {
    const made = await generated(airbyte('kubernetes', { network: { egressAllowList: [] } }));
    const objects = await rendered(made);
    expect(Object.keys(objects).sort()).toEqual(['NetworkPolicy/egress', 'NetworkPolicy/ingress']);
    expect(objects['NetworkPolicy/egress'].egress).toEqual(NETWORKS.slice(0, 2));
    expect(made.yaml('engine-values.yaml')).toMatchObject({
      global: { tracking: { enabled: false }, workloads: { namespace: made.name } },
      server: { note: TEXT, resources: { limits: { memory: '4Gi' } } },
    });
  });
});

describe('for OpenTofu', () => {
  it('is valid and formatted, whatever a path holds', async () => {
    const from = installed('deploy_tools', 'env', 'plugins', 'registry.terraform.io', 'hashicorp', 'helm');
    const [version] = readdirSync(from);
    const [platform] = readdirSync(join(from, version));
    const mirror = workspace();
    const to = join(mirror, 'registry.opentofu.org', 'hashicorp', 'helm', version, platform);
    mkdirSync(to, { recursive: true });
    for (const name of readdirSync(join(from, version, platform)))
      symlinkSync(join(from, version, platform, name), join(to, name));

    const modules = await Promise.all(
      [connect('opentofu'), airbyte('terraform'), airbyte('opentofu', { chart: { name: `./${TEXT}` } })].map((each) =>
        generated(each),
      ),
    );
    // One start of the provider serves them all.
    const blocks = modules.map(({ folder }, index) => `module "m${index}" { source = "${folder}" }\n`);
    const cwd = workspace({ 'main.tf': blocks.join('') });
    await run(cwd, 'tofu', ['init', '-backend=false', `-plugin-dir=${mirror}`]);
    expect(JSON.parse(await run(cwd, 'tofu', ['validate', '-json']))).toMatchObject({ valid: true, warning_count: 0 });
    await run(cwd, 'tofu', ['fmt', '-check', ...modules.map(({ folder }) => folder)]);
    await run(modules[0].folder, 'helm', ['lint', '--strict', 'chart']);
  });
});

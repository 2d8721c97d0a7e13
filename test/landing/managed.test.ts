import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parseEgress } from '../../src/core/generate/deployment/egress.js';
import { generateDeployment } from '../../src/index.js';
import { acquisition } from '../support/landing.js';
import { generated, managedContract } from '../support/managed.js';
import { workspace } from '../support/workspace.js';

describe('an entry of an allow-list', () => {
  it.each([
    ['DB.shop.test:5432', { is: 'name', host: 'db.shop.test', port: 5432 }],
    ['https://api.shop.test/', { is: 'name', host: 'api.shop.test', port: 443 }],
    ['*.shop.test', { is: 'wildcard', host: '*.shop.test' }],
    ['192.0.2.7', { is: 'network', cidr: '192.0.2.7/32' }],
    ['192.0.2.7/24:443', { is: 'network', cidr: '192.0.2.0/24', port: 443 }],
    ['2001:db8::1/32', { is: 'network', cidr: '2001:db8::/32' }],
    ['[2001:db8::1]:443', { is: 'network', cidr: '2001:db8::1/128', port: 443 }],
  ])('reads %s', (entry, expected) => expect(parseEgress(entry)).toEqual(expected));

  it.each([
    '',
    '*',
    'a b',
    'a;b',
    '$(a)',
    '-a',
    'a\nb',
    'a:0',
    'a:70000',
    '10.1',
    '010.0.0.1',
    '10.0.0.0/33',
    'https://a/b',
  ])('refuses %j', (entry) => expect(parseEgress(entry)).toBeUndefined());
});

describe('generating a deployment', () => {
  it.each([
    ['debezium', { network: { egressAllowList: ['a; b'] } }, 'egressAllowList[0]'],
    ['debezium', { secrets: [{ name: 'a b', ref: 'env://A' }] }, 'secrets[0]'],
    ['debezium', { secrets: ['a-b', 'A_B'].map((name) => ({ name, ref: 'env://A' })) }, 'secrets[1]'],
    ['debezium', { secrets: [{ name: 'A', ref: 'hunter2hunter2' }] }, 'must start with env://'],
    ['debezium', { values_overlay: { connect: { env: { DB_PASSWORD: '{{ env.P }}' } } } }, 'env.DB_PASSWORD'],
    ['airbyte', { values_overlay: { env: [{ name: 'API_TOKEN', value: '{{ env.P }}' }] } }, 'env[0].value'],
    ['debezium', { values_overlay: { connect: { memory: 'much' } } }, 'connect.memory'],
    ['debezium', { values_overlay: { connect: { image: '--privileged' } } }, 'not the name of an image'],
    ['airbyte', { chart: { version: '^2' } }, 'chart.version'],
    ['airbyte', { chart: { repo: 'http://charts.test' } }, 'chart.repo'],
    ['meltano', {}, 'meltano has no server'],
  ])('refuses %s with %j, shows no secret and writes nothing', async (engine, managed, words) => {
    const cwd = workspace({ 'c.yaml': managedContract(engine, { target: 'kubernetes', ...managed }) });
    const options = { cwd, output: 'out', variables: { P: 'hunter2hunter2' } };
    const error = await generateDeployment('c.yaml', options).catch((thrown) => thrown);
    expect(error).toMatchObject({ fault: 'request', message: expect.stringContaining(words) });
    expect(error.message).not.toContain('hunter2');
    expect(existsSync(join(cwd, 'out'))).toBe(false);
  });

  it('names each key that the target cannot act on', async () => {
    const network = { egressAllowList: ['192.0.2.1', 'db.shop.test', '*.shop.test'] };
    const chart = { repo: 'oci://charts.test/shop', name: 'worker', version: '1.0.0', verify: true };
    const values_overlay = { replicas: 2, connect: { cpus: 2, user: 'root' }, kafka: { storage: '1Gi' } };
    const managed = { profile: 'large', network, chart, values_overlay };
    const deployment = { auth: { kind: 'basic' } };
    expect(
      (await generated(managedContract('debezium', { target: 'docker', ...managed }, { deployment }))).idle,
    ).toEqual([
      'builds[0].properties.debezium.deployment.auth.kind',
      'chart',
      'values_overlay.replicas',
      'values_overlay.connect.user',
      'values_overlay.kafka.storage',
      'network.egressAllowList[2]',
    ]);
    expect((await generated(managedContract('meltano', { target: 'kubernetes', ...managed }))).idle).toEqual([
      'chart.verify',
      'profile',
      'network.egressAllowList[1]',
      'network.egressAllowList[2]',
    ]);
  });

  it('deploys no broker where the contract names its own', async () => {
    const block = { kafka: { bootstrap_servers: ['a.test:9092', 'b.test:9092'] } };
    const { services } = (await generated(managedContract('debezium', { target: 'docker' }, { block }))).yaml(
      'compose.yaml',
    );
    expect(Object.keys(services)).toEqual(['connect']);
    expect(services.connect.environment.BOOTSTRAP_SERVERS).toBe('a.test:9092,b.test:9092');
  });

  it('lets the worker write in transactions where the build asks for exactly_once', async () => {
    const delivery = { guarantee: 'exactly_once' };
    const { yaml } = await generated(managedContract('kafka-connect', { target: 'kubernetes' }, { delivery }));
    expect(yaml('values.yaml').connect.env.CONNECT_EXACTLY_ONCE_SOURCE_SUPPORT).toBe('enabled');
  });

  it('gives each build and environment a name of its own, and each build a folder', async () => {
    const contract = managedContract('debezium', { target: 'docker' });
    contract.builds.push({ ...contract.builds[0], id: 'other' });
    const { deployments } = await generated(contract);
    expect(deployments.map(({ files }) => files)).toEqual([['out/b/compose.yaml'], ['out/other/compose.yaml']]);
    const inProduction = await generated(contract, { env: 'prod', build: 'b', verify: false });
    expect(new Set([...deployments, inProduction].map(({ name }) => name)).size).toBe(3);
    expect(inProduction).toMatchObject({ files: ['out/compose.yaml'], idle: ['image_signature'] });
  });

  it.each([
    ['docker', 'compose.yaml'],
    ['kubernetes', 'values.yaml'],
    ['opentofu', 'main.tf'],
  ])("replaces its own files for %s, and never the user's %s", async (target, name) => {
    const contract = managedContract('debezium', { target });
    const { cwd } = await generated(contract);
    await generateDeployment('c.yaml', { cwd, output: 'out', variables: {} });
    await expect(generated(contract, { files: { [`out/${name}`]: '# Mine\n' } })).rejects.toMatchObject({
      code: 'usage',
      message: expect.stringContaining(name),
    });
  });

  it('refuses unsigned images in production, and a contract with nothing managed', async () => {
    for (const engine of ['debezium', 'airbyte'])
      await expect(generated(managedContract(engine, { target: 'docker' }), { env: 'prod' })).rejects.toMatchObject({
        code: 'load-refused',
      });
    await expect(generated(acquisition())).rejects.toMatchObject({ code: 'usage' });
  });
});

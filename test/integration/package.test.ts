import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import ExcelJS from 'exceljs';
import { expect, test } from 'vitest';
import { confinedNode } from '../support/confined.js';
import { column, odcs, workspace } from '../support/workspace.js';

test('the packed package works outside the checkout, as a command and as a typed library, with no cloud SDK', async () => {
  const program =
    "import { type CheckResult, check } from 'fluid-contracts';\nimport { apiVersion, type Runner } from 'fluid-contracts/api';\nimport { runnerConformance } from 'fluid-contracts/api/conformance';\nif (!apiVersion || runnerConformance({ name: 'own' } as Runner).length === 0) throw new Error('No API.');\nconst result: CheckResult = await check('c.yaml', { data: ['d.xlsx'] });\nconsole.log(result.status);";
  const cwd = workspace({
    'package.json': { type: 'module' },
    'c.yaml': odcs([column('id', 'integer')]),
    'use.ts': program,
  });
  const book = new ExcelJS.Workbook();
  book.addWorksheet('t').addRows([['id'], [1]]);
  await book.xlsx.writeFile(join(cwd, 'd.xlsx'));
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: process.env.REGISTRY_CA_CERTS };
  const run = (command, args, folder = cwd) =>
    execFileSync(command, args, { cwd: folder, env, encoding: 'utf8' }).trim();

  // Packing the checkout itself would rebuild dist/ under the other tests.
  const staged = workspace();
  for (const entry of ['dist', 'schemas', 'LICENSE', 'README.md'])
    cpSync(entry, join(staged, entry), { recursive: true });
  const { scripts: _, ...manifest } = JSON.parse(readFileSync('package.json', 'utf8'));
  writeFileSync(join(staged, 'package.json'), JSON.stringify(manifest));
  const [{ filename, files }] = JSON.parse(run('npm', ['pack', '--json', '--pack-destination', cwd], staged));
  expect(files.filter(({ path }) => path.startsWith('dist/cache'))).toEqual([]);
  expect(files.flatMap(({ path }) => (path.startsWith('schemas/') ? path : [])).sort()).toEqual([
    'schemas/data-product-contract.runtime-view.v0.schema.json',
    'schemas/http-api.v0.schema.json',
  ]);
  run('npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', `./${filename}`]);

  expect(run(join(cwd, 'node_modules/.bin/fluid'), ['check', 'c.yaml', '*.xlsx'])).toMatch(
    /^c v1.0.0: 1 rows, 0 violations/,
  );
  expect(run(join(cwd, 'node_modules/.bin/fluid'), ['validate', 'c.yaml'])).toMatch(/^1 contract valid/);
  const types = ['--typeRoots', resolve('node_modules/@types'), '--types', 'node'];
  run(process.execPath, [
    resolve('node_modules/typescript/bin/tsc'),
    '--strict',
    '--module',
    'nodenext',
    ...types,
    'use.ts',
  ]);
  expect(run(process.execPath, ['use.js'])).toBe('passed');

  expect(readdirSync(join(cwd, 'node_modules')).filter((name) => /aws|smithy|azure|google/.test(name))).toEqual([]);
  const offline = (bin, ...args) => confinedNode(cwd, [bin, ...args, '--json'], { FLUID_TEST_OFFLINE: '1' });
  const bin = join(cwd, 'node_modules/.bin/fluid');
  const bare = await offline(bin, 'doctor');
  expect(bare.status).toBe(0);
  for (const { name, ...state } of bare.json().packages) {
    expect(Object.keys(manifest.peerDependencies)).toContain(name);
    expect(state).toMatchObject({ usable: false, remedy: `npm install ${name}` });
  }
  expect(bare.json().engines.find(({ name }) => name === 'athena').usable).toBe(false);

  for (const [value, packages] of [
    ['aws://db', '@aws-sdk/client-secrets-manager'],
    ['gcp://shop/db', '@google-cloud/secret-manager'],
    ['azure://shop/db', '@azure/identity @azure/keyvault-secrets'],
  ]) {
    const customProperties = [{ property: 'secretRef', value }];
    const server = { server: 'db', type: 'postgres', host: '127.0.0.1', port: 1, database: 'd', schema: 's' };
    const contract = odcs([column('id', 'integer')], {}, { servers: [{ ...server, customProperties }] });
    writeFileSync(join(cwd, 'remote.yaml'), JSON.stringify(contract));
    const missing = { code: 'missing-package', message: expect.stringContaining(`npm install ${packages}`) };
    const checked = await offline(bin, 'check', 'remote.yaml');
    expect([checked.status, checked.json().error]).toEqual([3, missing]);
    const examined = await offline(bin, 'doctor', 'remote.yaml');
    expect([examined.status, examined.json().servers[0].problem]).toEqual([3, missing]);
    expect(examined.json().packages.flatMap(({ name, needed }) => (needed ? name : []))).toEqual(packages.split(' '));
  }

  // Among npm's global packages, and without DuckDB's library.
  const prefix = workspace();
  cpSync(join(cwd, 'node_modules/fluid-contracts'), join(prefix, 'lib/node_modules/fluid-contracts'), {
    recursive: true,
  });
  const broken = await offline(join(prefix, 'lib/node_modules/fluid-contracts', manifest.bin.fluid), 'doctor');
  expect(broken.status).toBe(3);
  expect(broken.json().engines[0]).toMatchObject({ name: 'duckdb', usable: false });
  expect(broken.json().packages[0].remedy).toMatch(/^npm install --global @/);
});

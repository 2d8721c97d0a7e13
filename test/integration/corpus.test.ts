import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { check, loadContract } from '../../src/index.js';
import { needsShared, SHARED } from '../support/shared.js';
import { workspace } from '../support/workspace.js';

needsShared();

const filesUnder = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));

test.each([
  ['corpus/odcs/examples', /^apiVersion: *["']?v3/m],
  // Left out: version 0.4.0, and a contract split over files by $ref, which the official schema does not have.
  ['corpus/fluid', /^(?![\s\S]*\$ref:)fluidVersion: *["']?0\.[57]/m],
])('every contract under %s is read, and each of its rules ends with a status', async (folder, isSupported) => {
  const paths = filesUnder(join(SHARED, folder)).filter(
    (path) => /\.ya?ml$/.test(path) && isSupported.test(readFileSync(path, 'utf8')),
  );
  expect(paths.length).toBeGreaterThan(20);
  const cwd = workspace({ 'd.jsonl': '{}\n' });
  for (const path of paths) {
    const contract = await loadContract(path, { variables: {} });
    for (const { name, rules } of contract.datasets) {
      const result = await check(contract, { cwd, data: ['d.jsonl'], datasets: [name] });
      expect(
        result.rules.map(({ id }) => id),
        path,
      ).toEqual(expect.arrayContaining([...rules, ...contract.rules].map(({ id }) => id)));
      expect(
        result.rules.filter(({ status, reason }) => status !== 'passed' && !reason),
        path,
      ).toEqual([]);
    }
  }
});

test('every column type that FLUID allows is read', async () => {
  const { $defs } = JSON.parse(readFileSync(join(SHARED, 'specs/fluid/fluid-schema-0.7.6.json'), 'utf8'));
  const schema = $defs.column.properties.type.anyOf[0].enum.map((type) => ({ name: type, type }));
  const cwd = workspace({
    'c.json': { fluidVersion: '0.7.6', id: 'p', exposes: [{ exposeId: 't', contract: { schema } }] },
  });
  const { datasets } = await loadContract('c.json', { cwd });
  const unenforced = datasets[0].rules
    .filter(({ demand }) => demand.is === 'unrunnable')
    .map(({ columns }) => columns[0].name);
  expect(unenforced).toEqual(['interval', 'geography', 'geometry', 'geom', 'point', 'hll']);
});

test('the cases in the project are the shared ones', () => {
  const contents = (root) =>
    filesUnder(root)
      .map((path) => [path.slice(root.length), readFileSync(path, 'base64')])
      .sort();
  for (const folder of ['check', 'fluid/04-dq-rules']) {
    expect(contents(join('test/cases', folder))).toEqual(contents(join(SHARED, 'cases', folder)));
  }
});

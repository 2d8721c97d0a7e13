import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { applyPatch } from 'diff';
import { expect, test } from 'vitest';
import { printYaml } from '../../src/core/formats/yaml/print.js';
import { applyContractTemplate } from '../../src/index.js';
import { createServices } from '../../src/wiring.js';
import { brief, product } from '../support/contracts.js';
import { lakelogic } from '../support/lakelogic.js';
import { column, odcs, workspace } from '../support/workspace.js';

const REGISTRY = `entries:
  - { entity: a, layer: silver, contract_path: a.yml }
  - { entity: b, layer: Silver, contract_path: b.json }
  - { entity: c, layer: bronze, contract_path: c.yml }
  - { entity: d, layer: silver, contract_path: gone.yml, enabled: false }
`;
const BOTH = `domain: finance
fluid:
  exposes[]:
    tags: [audited]
odcs:
  schema[]:
    quality:
      - { id: filled, metric: rowCount, mustBeGreaterThan: 0 }
`;
const A = `\ufeff# Ours.\n${printYaml(product({ id: 'a', expose: { tags: ['own'] } }))}`.replaceAll('\n', '\r\n');

function repository(template, files = {}) {
  const cwd = workspace({
    't.yaml': template,
    'f/_registry.yaml': REGISTRY,
    'f/a.yml': A,
    'f/b.json': odcs([column('id', 'integer')]),
    'f/c.yml': printYaml(product({ id: 'c', metadata: { layer: 'Bronze', owner: { team: 'shop' } } })),
    ...files,
  });
  const all = () =>
    Object.fromEntries(readdirSync(join(cwd, 'f')).map((name) => [name, readFileSync(join(cwd, 'f', name), 'utf8')]));
  const run = (options = {}) =>
    applyContractTemplate({ cwd, baseTemplate: 't.yaml', registry: 'f/_registry.yaml', ...options });
  return { cwd, all, run };
}

test("a stage's enabled contracts get their format's part, as the dry run showed, and only once", async () => {
  const { cwd, all, run } = repository(BOTH);
  chmodSync(join(cwd, 'f/a.yml'), 0o666);
  const before = all();
  const options = {
    stage: 'SILVER',
    listMergeKeys: ['exposes[].tags, schema.quality', 'nothing'],
    listMode: 'prepend',
  };
  const dry = await run({ ...options, dryRun: true });
  expect([dry.exitCode, dry.written, all()]).toEqual([0, 0, before]);
  expect(dry.warnings).toEqual([expect.stringContaining('nothing')]);

  expect(await run(options)).toMatchObject({ exitCode: 0, written: 2 });
  const after = all();
  expect(after['a.yml']).toBe(`${A.replace('- own', '- audited\r\n      - own')}domain: finance\r\n`);
  expect(JSON.parse(after['b.json'])).toMatchObject({ domain: 'finance', schema: [{ quality: [{ id: 'filled' }] }] });
  expect(after).toEqual({ ...before, 'a.yml': applyPatch(A, dry.contracts[0].diff), 'b.json': expect.any(String) });
  expect(statSync(join(cwd, 'f/a.yml')).mode & 0o777).toBe(0o666);
  expect([(await run(options)).written, all()]).toEqual([0, after]);
});

test('folders and files stand in for a registry, a link stays a link, and a list that is kept is told of', async () => {
  const { cwd, run } = repository('fluid:\n  exposes[]: { tags: [x] }\n  builds[]: { description: d }\nodcs:', {
    'f/t.fluid.yaml': 'fluid:\n  exposes[]: { tags: [x] }\n  builds[]: { description: d }\nodcs:',
  });
  symlinkSync('f/c.yml', join(cwd, 'link.yml'));
  const options = { registry: undefined, baseTemplate: 'f/t.fluid.yaml', contracts: ['link.yml', 'f'] };
  expect((await run({ ...options, stage: 'bronze', dryRun: true })).contracts).toMatchObject([{ file: 'link.yml' }]);
  expect(await run(options)).toMatchObject({
    written: 1,
    contracts: [
      { file: 'link.yml' },
      { changed: false, notes: [expect.stringContaining('exposes[].tags')] },
      { changed: false },
    ],
    warnings: [expect.stringContaining('builds[]')],
  });
  expect(lstatSync(join(cwd, 'link.yml')).isSymbolicLink()).toBe(true);
});

test.each([
  ['one result is invalid', 'domain: d\nodcs: { tags: 5 }', {}, ['invalid-value tags']],
  [
    'a rule of lint breaks',
    'domain: d\nfluid: { builds: [{ id: b, outputs: [u] }] }',
    {},
    Array(2).fill(expect.stringContaining('build-output-not-exposed')),
  ],
  [
    'a key is not of a format',
    'domain: d\nexposes[]: { tags: [x] }',
    {},
    [expect.stringMatching(/^template-misfit .*exposes/)],
  ],
  ['a format has no part', 'fluid: { domain: d }', {}, ['template-misfit']],
  ['a contract cannot be parsed', 'domain: d', { 'f/c.yml': 'a: [' }, ['syntax']],
])('no file is written where %s', async (_, template, files, findings) => {
  const { all, run } = repository(template, files);
  const before = all();
  const result = await run();
  expect([result.exitCode, result.written, brief(result), all()]).toEqual([1, 0, findings, before]);
});

test('a request that cannot be met is refused', async () => {
  const { run } = repository('domain: d', { 'list.yaml': '- a', 'broken.yaml': 'a: 1\na: 2' });
  for (const [options, code] of [
    [{ stage: 'gold' }, 'unknown-name'],
    [{ listMode: 'merge' }, 'usage'],
    [{ registry: undefined }, 'usage'],
    [{ contracts: ['absent.yml'] }, 'file-not-found'],
    [{ baseTemplate: 'list.yaml' }, 'invalid-config'],
    [{ baseTemplate: 'broken.yaml' }, 'invalid-config'],
  ])
    await expect(run(options)).rejects.toMatchObject({ code });
});

test('a file that is edited meanwhile keeps all the others as they were', async () => {
  const { cwd, all } = repository('');
  const { files } = createServices({ cwd, variables: {}, now: () => new Date() });
  const changes = Object.entries(all()).map(([name, before]) => ({ path: `f/${name}`, before, after: 'new' }));
  writeFileSync(join(cwd, 'f/c.yml'), 'edited');
  const before = all();
  await expect(files.replaceAll(changes)).rejects.toMatchObject({ code: 'write-conflict' });
  expect(all()).toEqual(before);
});

test('soft delete gives ODCS its columns, takes no column of another type, and says what it cannot do', async () => {
  const bySql = { builds: [{ id: 'b', pattern: 'embedded-logic', engine: 'sql', properties: { sql: 'SELECT 1' } }] };
  const { all, run } = repository('', {
    'f/a.yml': product({ id: 'a', ...bySql }),
    'f/b.json': odcs([column('is_deleted', 'string')], {}, { apiVersion: 'v3.0.2' }),
  });
  const { contracts, exitCode } = await run({ softDelete: true });
  expect([exitCode, ...contracts.map(({ changed, notes }) => [changed, ...notes])]).toEqual([
    0,
    [false, expect.stringContaining('no soft delete')],
    [true, expect.stringContaining('ODCS has no builds')],
    [true, expect.stringContaining('has no build')],
  ]);
  expect(contracts[1].notes[0]).toMatch(/will now see flagged rows.*"_is_deleted IS NOT TRUE".*fluid impact \S+$/);
  expect(contracts[2].notes[0]).toContain('"is_deleted IS NOT TRUE"');
  expect(JSON.parse(all()['b.json']).schema[0].properties).toMatchObject([
    { name: 'is_deleted', logicalType: 'string' },
    { name: '_is_deleted', logicalType: 'boolean', tags: ['soft-delete-flag'] },
    { name: 'deleted_at', logicalType: 'date', tags: ['soft-delete-time'] },
  ]);
  expect((await run({ softDelete: true })).written).toBe(0);
});

test("LakeLogic's rules and steps are merged unasked, and its soft delete goes by the strategy that it inherits", async () => {
  const own = { name: 'positive', sql: 'id > 0' };
  const { materialization: _, ...contract } = lakelogic(
    { id: 'long' },
    { primary_key: ['id'], quality: { row_rules: [own] } },
  );
  const { all, run } = repository(
    `quality:\n  row_rules:\n    - { name: positive, sql: 'id > 1' }\n    - not_null: id`,
    {
      'f/_system.yaml': 'materialization: { strategy: merge }',
      'f/l.json': contract,
    },
  );
  expect(await run({ registry: undefined, contracts: ['f/l.json'], softDelete: true })).toMatchObject({ written: 1 });
  expect(JSON.parse(all()['l.json'])).toMatchObject({
    quality: { row_rules: [own, { not_null: 'id' }] },
    materialization: { soft_delete_column: 'is_deleted', soft_delete_time_column: 'deleted_at' },
    metadata: { soft_delete_missing: true },
  });
});

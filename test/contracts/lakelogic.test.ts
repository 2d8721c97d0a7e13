import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dump } from 'js-yaml';
import { expect, test } from 'vitest';
import { check, diff, loadContract, rollback, validate } from '../../src/index.js';
import { brief, changesOf, diffOf, findingsIn, validateFiles } from '../support/contracts.js';
import { commitAll, git, repository } from '../support/git.js';
import { lakelogic } from '../support/lakelogic.js';
import { project } from '../support/promoted.js';
import { gatewayIn } from '../support/shop.js';
import { workspace } from '../support/workspace.js';

const FIELDS = { id: { type: 'long', required: true }, note: 'string' };
const table = (more = {}) => lakelogic(FIELDS, more);
const named = (table_name, more = {}) => dump(table({ info: { title: 'T', table_name }, ...more }));
const ruled = (...row_rules) => table({ quality: { row_rules } });
const lookup = (reference, value) => [{ lookup: { field: 'note', reference, on: 'id', key: 'ID', value } }];
const ANY_LAYOUT = { 'fluid.config.yaml': 'lint: {file-name: off, metadata-standard: off}\n' };
const ours = (keys) => ({ extensions: { 'fluid-contracts': keys } });

test.each([
  [ruled({ range: { field: 'id', mni: 1, max: 9 } }), 'unknown-key quality.row_rules[0].range.mni -> min'],
  [ruled({ not_null: 'id', severity: 'warning' }), 'conflicting-keys quality.row_rules[0].severity'],
  [table({ materialization: { strategy: 'merge' } }), 'missing-merge-key materialization.strategy'],
  [table({ materialization: { strategy: 'scd2' } }), 'missing-merge-key materialization.strategy'],
  [
    table({ primary_key: ['id'], materialization: { strategy: 'scd2', scd2: { track_column: ['note'] } } }),
    'unknown-key materialization.scd2.track_column -> track_columns',
  ],
  [
    table({ links: [{ name: 'l', path: 'l.csv', columns: ['id', 'label'] }], transformations: lookup('l', 'lable') }),
    'unknown-link-column transformations[0].lookup.value -> label',
  ],
  [
    table({ transformations: lookup('other', 'notes') }),
    'warning unknown-input-column transformations[0].lookup.value -> note',
  ],
  [named('{silver_layer}_{sytem}_t'), 'unfilled-placeholder info.table_name'],
  [table({ source: { type: 'table', path: 'table:{catalog}.{tier}_x' } }), 'unfilled-placeholder source.path'],
  [table({ extensions: { mcp: {} } }), 'unknown-key extensions.mcp'],
  [table(ours({ polcy: {} })), 'unknown-key extensions.fluid-contracts.polcy -> policy'],
  [
    lakelogic({ id: { type: 'long', security_groups: ['hr'] } }, ours({ mcp: {} })),
    'warning unenforceable-policy model.fields[0].security_groups',
  ],
])('a slip is one finding: %#', async (contract, finding) => {
  expect(await findingsIn(contract, { 'other.yaml': named('other') })).toEqual([finding]);
});

test('a misspelt rule stops the commands that ask less of a contract than validate does', async () => {
  const cwd = workspace({
    'a.yaml': ruled({ range: { field: 'id', mni: 1, max: 9 } }),
    'b.yaml': table({ vendor: 1 }),
  });
  await expect(loadContract('a.yaml', { cwd })).rejects.toMatchObject({ findings: [{ code: 'unknown-key' }] });
  expect((await loadContract('b.yaml', { cwd })).warnings).toMatchObject([{ path: 'vendor' }]);
});

test.each([
  ['system: [erp\n', 'syntax'],
  ['- erp\n', 'invalid-value'],
  [Buffer.from('system: \xe9\n', 'latin1'), 'unreadable-file'],
  ['system: erp\nmaterialization: {silver: {scd2: {track: [a]}}}\n', 'unknown-key'],
  ['system: erp\nstorage: {password: hunter2hunter2}\n', 'inline-secret'],
])('broken settings are one finding in their own file, and hide no other: %#', async (settings, code) => {
  const { findings, contracts } = await validateFiles({
    ...ANY_LAYOUT,
    'erp/_system.yaml': settings,
    'erp/a.yaml': named('{system}_a'),
    'erp/b.yaml': named('b', { primary_key: ['idd'] }),
    'crm/c.yaml': named('c'),
  });
  expect(findings.map((each) => [each.file, each.code])).toEqual([
    ['erp/_system.yaml', code],
    ['erp/b.yaml', 'unknown-column'],
  ]);
  expect(contracts.map(({ valid }) => valid)).toEqual([true, false, false]);
});

test('settings are no contracts, and one that is named stands for its folder', async () => {
  const cwd = workspace({
    '_domain.yaml': '# Nothing yet.\n',
    ...ANY_LAYOUT,
    '_registry.yaml': 'entries: []\n',
    '_system.yaml': '\ufeffinfo: {}\r\nmodel: {}\r\nsystem: erp\r\nenvironments: {dev: {tail: x}}\r\n',
    'a.yaml': named('{catalog}.{system}_a'),
    'b.yaml': named('b_{tail}'),
  });
  const result = await validate(['_system.yaml'], { cwd });
  expect([brief(result), result.contracts.map(({ id }) => id)]).toEqual([[], ['erp_a', 'b_{tail}']]);
});

test('a promotion keeps its committed settings, and is served by them', async () => {
  const policy = { privacy: { masking: [{ column: 'note', strategy: 'mask' }] } };
  const place = { materialization: { target_path: '{place}.csv', format: 'csv' } };
  const here = project(
    {},
    {
      'erp/_system.yaml': 'system: erp\nplace: ./one\n',
      'erp/_domain.yaml': 'domain: shop\n',
      'erp/one.csv': 'id,note\n1,a\n',
      'erp/two.csv': 'id,note\n2,a\n',
      'erp/silver/a.yaml': named('{system}_a', { ...place, ...ours({ mcp: {}, policy, replacement: 'erp_c' }) }),
      'erp/silver/b.yaml': named('{system}_b', { upstream: ['{system}_a'] }),
    },
  );
  const call = await gatewayIn(here.cwd, { paths: ['erp/silver/a.yaml'] });
  const served = async () => (await call('sample')).rows;
  const outcomes = async () => (await here.promote()).contracts.map(({ outcome, reason }) => reason ?? outcome);
  expect(await served()).toEqual([{ id: 1, note: '*' }]);
  expect([await outcomes(), await outcomes()]).toEqual([Array(2).fill('promoted'), Array(2).fill('unchanged')]);

  here.write('erp/_system.yaml', 'system: erp\r\nplace: ./one\r\n');
  expect(await outcomes()).toEqual(['unchanged', 'unchanged']);
  here.write('erp/_system.yaml', 'system: crm\nplace: ./two\n');
  expect((await outcomes())[0]).toMatch(/erp\/_system.yaml.*not committed/);
  expect(await served()).toEqual([{ id: 1, note: '*' }]);
  git(here.cwd, 'checkout', 'erp');
  rmSync(join(here.cwd, 'erp/_domain.yaml'));
  expect((await outcomes())[0]).toMatch(/erp\/_domain.yaml.*not committed/);
  here.commit('erp/_domain.yaml', 'domain: sales\n');
  expect(await outcomes()).toEqual(['promoted', 'promoted']);
  expect(JSON.stringify(await here.view('erp_a'))).toMatch(/"sales".*erp_c|erp_c.*"sales"/);

  here.write('erp/one.csv', 'id,note\n,a\n');
  await check('erp/silver/a.yaml', { ...here.context, record: true });
  expect(await here.status('erp_a')).toMatch(/^blocked/);
  expect(await here.status('erp_b')).toMatch(/^degraded upstream/);
  expect(await call('sample')).toMatchObject({ reason: 'product-blocked' });
  await rollback('erp_b', here.context);
  expect(JSON.stringify(await here.view('erp_b'))).not.toContain('"sales"');
});

test('a diff tells how the load has changed', async () => {
  const [trim, lower, upper] = ['trim', 'lower', 'upper'].map((kind) => ({ [kind]: { fields: ['note'] } }));
  const revision = (limit, transformations, more) =>
    table({
      primary_key: ['id'],
      transformations: [...transformations, { filter: { sql: `id < ${limit}` } }],
      links: [{ name: 'l', path: `${limit}.csv` }],
      quality: { row_rules: [{ name: 'raw', sql: `size < ${limit}` }] },
      service_levels: { freshness: `${limit}h` },
      ...more,
    });
  const more = { source: { path: 'new.csv' }, materialization: { strategy: 'merge' } };
  const changes = changesOf(await diffOf(revision(1, [trim, lower]), revision(2, [lower, trim, upper], more)));
  expect(changes).toEqual(
    expect.arrayContaining([
      'materialization_changed:materialization.strategy consumer',
      'sla_loosened:t.sla.latency consumer',
      'non_breaking transformation_added:transformations[2].upper',
      'non_breaking transformation_changed:transformations[3].filter',
      'non_breaking transformations_reordered:transformations',
      'non_breaking link_changed:links.l.path',
      'non_breaking source_changed:source.path',
      'non_breaking load_changed:quality.raw.sql',
    ]),
  );
  expect(changesOf(await diffOf(table(), table({ info: { ...table().info, version: '1.0.1' } })))).toEqual([]);
});

test('a diff against a revision reads the settings of that revision', async () => {
  const settings = (strategy, from) => `system: erp\nfrom: ${from}\nmaterialization: {strategy: ${strategy}}\n`;
  const contract = named('{system}_a', { source: { path: '{from}.csv' } }).replace('  strategy: overwrite\n', '');
  const cwd = repository({ '_system.yaml': settings('append', 'x'), 'silver/a.yaml': contract });
  expect(changesOf(await diff('silver', { cwd, against: 'HEAD' }))).toEqual([]);
  writeFileSync(join(cwd, '_system.yaml'), settings('overwrite', 'y'));
  commitAll(cwd);
  for (const path of ['silver', 'silver/a.yaml'])
    expect(changesOf(await diff(path, { cwd, against: 'HEAD~' }))).toEqual([
      'materialization_changed:materialization.strategy consumer',
      'non_breaking source_changed:source.path',
      'info settings_changed:_system.yaml from',
    ]);
});

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { promote, revisions, rollback } from '../../src/index.js';
import { findingsIn } from '../support/contracts.js';
import { git } from '../support/git.js';
import { landed, project, reading } from '../support/promoted.js';
import { column, local, odcs } from '../support/workspace.js';

const outcomes = ({ exitCode, contracts }) => [exitCode, ...contracts.map(({ outcome }) => outcome)];
const described = (description) => landed('a', { top: { description } });
const withoutNote = (version) =>
  landed('a', { schema: [{ name: 'id', type: 'bigint', required: true }], expose: { version } });

test('a promotion points back to Git without its credentials, and a second one changes nothing', async () => {
  const here = project({ a: landed('a') });
  git(here.cwd, 'remote', 'add', 'origin', 'https://ana:s3cr@t@github.com/acme/contracts.git');
  const commit = git(here.cwd, 'rev-parse', 'HEAD');
  expect(outcomes(await here.promote({ dryRun: true }))).toEqual([0, 'promoted']);
  await expect(here.view('a')).rejects.toMatchObject({ code: 'unknown-product' });
  expect(outcomes(await here.promote({ promoter: 'ana' }))).toEqual([0, 'promoted']);
  here.commit('other.txt', 'more');
  expect(outcomes(await here.promote({ promoter: 'bo' }))).toEqual([0, 'unchanged']);
  const { authored_contract, links } = await here.view('a');
  expect(authored_contract).toMatchObject({
    revision: 1,
    provenance: {
      repository: 'https://github.com/acme/contracts.git',
      path: 'a.fluid.yaml',
      commit_sha: commit,
      promoter: 'ana',
    },
  });
  expect(links.authored_contract).toBe(`https://github.com/acme/contracts/blob/${commit}/a.fluid.yaml`);
});

test('what is edited, staged, untracked or invalid is refused, and holds back the others', async () => {
  const here = project({ a: landed('a'), b: landed('b') });
  here.write('a.fluid.yaml', described('edited'));
  expect(outcomes(await here.promote())).toEqual([1, 'refused', 'held']);
  git(here.cwd, 'add', 'a.fluid.yaml');
  here.write('c.fluid.yaml', landed('c'));
  expect(outcomes(await here.promote())).toEqual([1, 'refused', 'held', 'refused']);
  here.commit('c.fluid.yaml', { ...landed('c'), served_at: 'now' });
  const { contracts } = await here.promote();
  expect(contracts.map(({ outcome, findings }) => [outcome, findings.length > 0])).toEqual([
    ['held', false],
    ['held', false],
    ['refused', true],
  ]);
  await expect(here.view('b')).rejects.toMatchObject({ code: 'unknown-product' });
});

test('a breaking change names whom it reaches, and passes only with a waiver', async () => {
  const here = project({ a: landed('a'), b: landed('b', reading('a')) });
  await here.promote();
  here.commit('a.fluid.yaml', withoutNote('2.0.0'));
  const [{ outcome, breaking }] = (await here.promote()).contracts;
  expect([outcome, breaking]).toMatchObject(['refused', [{ id: 'column_removed:t.note', consumers: ['b'] }]]);
  expect((await here.view('a')).product.version).toBe('1.0.0');
  const waiver = { contract: 'a', change: breaking[0].id, reason: 'Unused', expires: '2999-01-01' };
  here.commit('fluid.config.yaml', { waivers: [waiver] });
  expect(outcomes(await here.promote())).toEqual([0, 'promoted', 'unchanged']);
  expect((await here.view('a')).compatibility.waived_changes).toEqual([waiver.change]);
  await expect(here.view('a@1')).rejects.toMatchObject({ code: 'unknown-product' });
  expect(await rollback('a', here.context)).toMatchObject({ version: '1.0.0', number: 3 });
  await expect(here.view('a@2')).rejects.toMatchObject({ code: 'unknown-product' });
});

test('a major version in a file of its own is served beside the earlier, and a consumer gets the one that it needs', async () => {
  const here = project({
    a: landed('a'),
    a2: withoutNote('2.0.0'),
    b: landed('b', reading('a', { versionConstraint: '^1.0.0' })),
  });
  expect(outcomes(await here.promote())).toEqual([0, 'promoted', 'promoted', 'promoted']);
  expect([(await here.view('a')).product.version, (await here.view('a.fluid.yaml')).product.version]).toEqual([
    '2.0.0',
    '1.0.0',
  ]);
  expect((await here.view('b')).lineage.effective.upstreams).toMatchObject([{ ref: 'a@1' }]);
  expect((await here.view('a')).lineage.effective.downstreams).toEqual([]);
});

test('each rollback goes one promotion further back, and history keeps them all', async () => {
  const here = project({ a: described('one') });
  await here.promote();
  for (const purpose of ['two', 'three']) {
    here.commit('a.fluid.yaml', described(purpose));
    await here.promote();
  }
  rmSync(join(here.cwd, 'a.fluid.yaml'));
  const back = (options) =>
    rollback('a', { ...here.context, ...options }).then(async () => (await here.view('a')).product.purpose);
  expect([await back(), await back()]).toEqual(['two', 'one']);
  await expect(back()).rejects.toMatchObject({ code: 'usage' });
  expect([await back({ to: 3 }), await back({ to: 3 })]).toEqual(['three', 'three']);
  expect(
    (await revisions('a', here.context)).map(({ number, restores, is_served }) => [number, restores, is_served]),
  ).toEqual([
    [6, 3, true],
    [5, 1, false],
    [4, 2, false],
    [3, null, false],
    [2, null, false],
    [1, null, false],
  ]);
});

test('of two promotions at once, one is stored', async () => {
  const here = project({ a: landed('a') });
  await here.apply('a');
  await Promise.allSettled([here.promote(), here.promote()]);
  expect(await revisions('a', here.context)).toHaveLength(1);
});

test('an ODCS contract that is checked out with other line ends is the same revision', async () => {
  const text = JSON.stringify(odcs([column('id', 'integer')], {}, local('in.csv')), null, 1);
  const here = project({}, { 'c.odcs.yaml': text });
  await promote('c.odcs.yaml', here.context);
  here.write('c.odcs.yaml', text.replaceAll('\n', '\r\n'));
  expect(outcomes(await here.promote())).toEqual([0, 'unchanged']);
  expect((await here.view('c')).assets).toEqual([
    { id: 't', kind: 'table', ref: 'in.csv', status: 'unknown', rows: null },
  ]);
});

test('a fact of the runtime view in a contract is a finding, in either format', async () => {
  const stated = odcs(
    [column('id', 'integer')],
    {},
    { customProperties: [{ property: 'status', value: { current: 'healthy' } }] },
  );
  expect(await findingsIn(stated)).toEqual(['warning runtime-only-field customProperties[0].value.current']);
  expect(await findingsIn(landed('a', { top: { lineage: { effective: {} } } }))).toContain(
    'warning runtime-only-field lineage.effective',
  );
});

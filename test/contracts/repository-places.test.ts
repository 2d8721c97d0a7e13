import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { impact, registryCheck, registryList, runSelection } from '../../src/index.js';
import { table } from '../support/tables.js';
import { fluid, workspace } from '../support/workspace.js';

const lake = (name, from, to, more = {}) =>
  JSON.stringify({
    version: '1.0.0',
    info: { title: name, table_name: name },
    source: from && { type: 'landing', format: 'csv', path: from },
    materialization: { strategy: 'append', format: 'csv', target_path: to },
    model: { fields: [{ name: 'id', type: 'int' }] },
    ...more,
  });
const found = async (cwd, wanted) => (await registryCheck({ cwd })).findings.filter(({ code }) => code === wanted);

test('a path that another live contract builds is an edge', async () => {
  const source = { kind: 'filesystem', mode: 'full_refresh', connection: { uri: 'out/z/part.csv' } };
  const cwd = workspace({
    'in.csv': 'id\n1\n',
    'd/z.yml': lake('z', '../in.csv', '../out/z/'),
    'd/a.yml': lake('a', './../out/z', '../out/a'),
    'e/glob.yml': lake('glob', '../out/a/*.csv', '../out/glob'),
    'e/link.yml': lake('link', '../in.csv', '../out/link', { links: [{ name: 'l', path: '../out/a/x.csv' }] }),
    'e/near.yml': lake('near', '../out/zz', '../out/near'),
    'e/own.yml': lake('own', '../out/own/x.csv', '../out/own'),
    'taken.yml': table('taken', { builds: [{ id: 'b', pattern: 'acquisition', properties: { source } }] }),
  });
  const { contracts } = await registryList({ cwd });
  const edges = contracts.flatMap((each) => each.upstreams.map((upstream) => `${upstream.table}>${each.table}`));
  expect(edges.sort()).toEqual(['a>glob', 'a>link', 'z>a', 'z>taken']);
  expect((await impact('z', { cwd })).affected).toHaveLength(4);
  expect(await found(cwd, 'dependency-cycle')).toEqual([]);
  const run = await runSelection({ cwd, domain: 'd' });
  expect(run.contracts.map((each) => `${each.table} ${each.status}`)).toEqual(['z succeeded', 'a succeeded']);
});

test('two live contracts that build into one place are an error, and no selection with both runs', async () => {
  const builds = [{ id: 'b', pattern: 'embedded-logic', engine: 'sql', properties: { sql: 'SELECT 1 AS id' } }];
  const inDatabase = (id, name) => {
    const binding = { platform: 'local', format: 'other', location: { path: 'all.duckdb', table: name } };
    return fluid([{ name: 'id', type: 'INTEGER' }], {}, { binding }, { id, builds });
  };
  const inProd = { environments: { prod: { path: '../prod' } } };
  const cwd = workspace({
    'in.csv': 'id\n1\n',
    'd/a.yml': lake('a', '../in.csv', '../out'),
    'd/b.yml': lake('b', '../in.csv', './../out/'),
    'd/described.yml': lake('described', undefined, '../out'),
    'e/c_v1.yml': lake('c', '../in.csv', 'out', inProd),
    'e/c_v2.yml': lake('c', '../in.csv', 'out', inProd),
    'e/d.yml': lake('d', '../in.csv', 'other', inProd),
    'f/p.yml': inDatabase('p', 'one'),
    'f/q.yml': inDatabase('q', 'two'),
    'f/r.yml': inDatabase('r', 'one'),
  });
  expect((await found(cwd, 'shared-target')).map(({ file, severity }) => `${file} ${severity}`)).toEqual([
    'd/b.yml error',
    'f/r.yml error',
  ]);
  await expect(runSelection({ cwd })).rejects.toThrow('d/a.yml and d/b.yml both build into out.');
  await expect(runSelection({ cwd, domain: 'e', env: 'prod' })).rejects.toThrow('both build into prod.');
  expect(['out', 'prod', 'e/out'].filter((path) => existsSync(join(cwd, path)))).toEqual([]);
});

test('a link to bronze is an uncleaned lookup, also where that table is the source', async () => {
  const source = { type: 'table', path: 'table:bronze_erp_o' };
  const cwd = workspace({
    'bronze_erp_o_v1.yml': lake('bronze_erp_o', 'in.csv', 'b'),
    'silver_erp_o_v1.yml': lake('silver_erp_o', undefined, 's', {
      source,
      links: [{ name: 'l', table: 'bronze_erp_o' }],
    }),
    'silver_erp_p_v1.yml': lake('silver_erp_p', undefined, 'p', { source }),
  });
  expect((await found(cwd, 'uncleaned-lookup')).map(({ file }) => file)).toEqual(['silver_erp_o_v1.yml']);
});

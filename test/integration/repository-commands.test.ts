import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { apply } from '../../src/index.js';
import { fluidCli } from '../support/command.js';
import { commitAll, git, repository } from '../support/git.js';
import { entry, registry, table } from '../support/tables.js';
import { duckdb, workspace } from '../support/workspace.js';

const seed = (id, more = {}) => table(id, { sql: 'SELECT 1 AS id, 2 AS total', ...more });
const from = (id, upstream) => table(id, { reads: { [upstream]: null }, sql: `SELECT id, total FROM ${upstream}` });
const inFile = (contract) => {
  const [expose] = contract.exposes;
  expose.binding = { platform: 'local', format: 'other', location: { path: 'lake.duckdb', table: contract.id } };
  return contract;
};

test('init --domain writes a layout that passes every check and runs, and never writes over it', async () => {
  const cwd = workspace({ 'fluid.config.yaml': '' });
  const init = () => fluidCli(cwd, ['init', '--domain', 'finance', '--system', 'erp']).status;
  expect([init(), init(), fluidCli(cwd, ['init', '--domain', '../up']).status]).toEqual([0, 2, 2]);
  for (const command of ['validate --strict', 'registry check --strict', 'run --domain finance'])
    expect(fluidCli(cwd, command.split(' ')).status, command).toBe(0);
  const gold = join(cwd, 'contracts/finance/data/gold_finance_sales.parquet');
  expect(await duckdb(`SELECT * FROM '${gold}' ORDER BY 1`)).toEqual([
    ['DE', '32.40'],
    ['FR', '5.00'],
  ]);
  expect(fluidCli(cwd, ['resolve', 'silver.orders']).stdout).toBe(
    'contracts/finance/erp/silver/silver_erp_orders_v1.yml\n',
  );
  expect(fluidCli(cwd, ['resolve', 'finance.unknown', '--json']).json().error.code).toBe('unknown-name');
  expect(fluidCli(cwd, ['run', '--table', 'gold_finance_sales', '--json']).json()).toMatchObject({ records_total: 2 });
  for (const wrong of ['run', 'run --all --source x.csv', 'run --all --jobs 0', 'run --table orders', 'check'])
    expect(fluidCli(cwd, wrong.split(' ')).status, wrong).toBe(2);
  expect(fluidCli(cwd, ['check', 'contracts', '--json']).json().error).toMatchObject({
    code: 'usage',
    message: expect.stringContaining('fluid check contracts --changed-since HEAD'),
  });
});

test('--changed-since picks what changed and what depends on it, for run, check and validate', () => {
  const entries = (version) =>
    registry(entry(`bronze_erp_a_${version}.yml`), entry('silver_erp_b_v1.yml'), entry('bronze_erp_x_v1.yml'));
  const cwd = repository({
    '.gitignore': 'out\n.fluid\n',
    'd/_registry.yaml': entries('v1'),
    'd/bronze_erp_a_v1.yml': seed('a'),
    'd/bronze_erp_a_v2.yml': seed('a', { version: '2.0.0' }),
    'd/silver_erp_b_v1.yml': from('b', 'a'),
    'd/bronze_erp_x_v1.yml': seed('x'),
    'e/gold_e_c_v1.yml': from('c', 'b'),
  });
  const picked = (...args) => {
    const result = fluidCli(cwd, [...args, '--changed-since', 'HEAD', '--json']);
    expect(result.status, result.stdout).toBe(0);
    return result.json().contracts.map(({ path, file }) => /_(\w_v\d)/.exec(path ?? file)[1]);
  };
  expect(fluidCli(cwd, ['run', '--all']).status).toBe(0);
  appendFileSync(join(cwd, 'd/_registry.yaml'), '# A comment.\n');
  for (const command of ['run', 'check', 'validate']) expect(picked(command)).toEqual([]);

  appendFileSync(join(cwd, 'd/silver_erp_b_v1.yml'), '\n');
  for (const command of ['run', 'check', 'validate']) expect(picked(command)).toEqual(['b_v1', 'c_v1']);
  for (const args of [
    ['validate', 'e'],
    ['check', 'e'],
    ['run', '--root', 'e'],
    ['run', '--layer', 'gold'],
  ])
    expect(picked(...args)).toEqual(['c_v1']);
  commitAll(cwd);

  writeFileSync(join(cwd, 'd/_registry.yaml'), entries('v2'));
  expect(picked('run')).toEqual(['a_v2', 'b_v1', 'c_v1']);
  git(cwd, 'checkout', '.');
  rmSync(join(cwd, 'd/silver_erp_b_v1.yml'));
  expect(picked('validate')).toEqual(['c_v1']);
  expect(fluidCli(cwd, ['validate', '--changed-since', 'no-such-ref']).status).toBe(2);
});

test('contracts that share a DuckDB file, and two versions of one table, run side by side', async () => {
  const ids = ['a', 'b', 'c', 'd'];
  const cwd = workspace({
    '_registry.yaml': registry(entry('silver_erp_o_v1.yml'), entry('silver_erp_o_v2.yml')),
    'silver_erp_o_v1.yml': seed('o'),
    'silver_erp_o_v2.yml': seed('o', { version: '2.0.0' }),
    ...Object.fromEntries(ids.map((id) => [`${id}.yml`, inFile(seed(id))])),
    ...Object.fromEntries(ids.map((id) => [`${id}2.yml`, inFile(from(`${id}2`, id))])),
  });
  const result = fluidCli(cwd, ['run', '--all', '--jobs', '8', '--json']);
  expect(result.json().summary).toEqual({ succeeded: 10, failed: 0, skipped: 0 });
  for (const major of [1, 2]) expect(readFileSync(join(cwd, `out/o-${major}.0.0.csv`), 'utf8')).toBe('id,total\n1,2\n');
  const all = ids.flatMap((id) => [`FROM lake.${id}`, `FROM lake.${id}2`]).join(' UNION ALL ');
  expect(
    await duckdb(`ATTACH '${join(cwd, 'lake.duckdb')}' AS lake (READ_ONLY); SELECT sum(total)::INT FROM (${all})`),
  ).toEqual([[16]]);
});

test('loads that one process makes into one DuckDB file at once are all kept', async () => {
  const ids = ['a', 'b', 'c', 'd'];
  const cwd = workspace(Object.fromEntries(ids.map((id) => [`${id}.yml`, inFile(seed(id))])));
  const runs = await Promise.all(ids.map((id) => apply(`${id}.yml`, { cwd })));
  expect(runs.map(({ error }) => error)).toEqual([null, null, null, null]);
  const all = ids.map((id) => `FROM own.${id}`).join(' UNION ALL ');
  expect(
    await duckdb(`ATTACH '${join(cwd, 'lake.duckdb')}' AS own (READ_ONLY); SELECT count(*)::INT FROM (${all})`),
  ).toEqual([[4]]);
});

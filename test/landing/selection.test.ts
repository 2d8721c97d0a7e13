import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runSelection } from '../../src/index.js';
import { entry, registry, table } from '../support/tables.js';
import { column, local, odcs, workspace } from '../support/workspace.js';

const from = (id, upstream, constraint = null) =>
  table(id, { reads: { [upstream]: constraint }, sql: `SELECT id, total FROM ${upstream}` });
const orders = (major) => table('orders', { version: `${major}.0.0`, sql: `SELECT 1 AS id, ${major} AS total` });

test('a selection runs in order, reads the live version, checks what it cannot build, and skips below a failure', async () => {
  const cwd = workspace({
    'fluid.config.yaml': '',
    'd/_registry.yaml': registry(
      entry('gold_d_sum_v1.yml'),
      entry('silver_erp_orders_v2.yml'),
      entry('gold_d_late_v1.yml', 'depends_on: [between]'),
      entry('bronze_erp_feed_v1.yml'),
      entry('bronze_erp_torn_v1.yml'),
    ),
    'd/gold_d_sum_v1.yml': from('sum', 'orders'),
    'd/silver_erp_orders_v2.yml': orders(2),
    'd/silver_erp_orders_v3.yml': orders(3),
    'd/silver_erp_orders_v4.yml': table('orders', { exposes: 'a draft' }),
    'd/bronze_erp_feed_v1.yml': odcs([column('id', 'integer')], {}, { id: 'feed', ...local('feed.csv') }),
    'd/feed.csv': 'id\nx\n',
    'd/bronze_erp_torn_v1.yml': 'a: [',
    'e/between.yml': from('between', 'feed'),
    'd/gold_d_late_v1.yml': table('late', { sql: 'SELECT 1 AS id, 1 AS total' }),
  });
  const result = await runSelection({ cwd, domain: 'd' });
  expect(result.contracts.map(({ table, status, exitCode }) => [table, status, exitCode])).toEqual([
    ['bronze_erp_feed', 'failed', 1],
    ['bronze_erp_torn', 'failed', 2],
    ['silver_erp_orders', 'succeeded', 0],
    ['gold_d_sum', 'succeeded', 0],
    ['gold_d_late', 'skipped', null],
  ]);
  expect([result.exitCode, result.contracts[0].check.violations]).toEqual([2, 1]);
  expect(readFileSync(join(cwd, 'd/out/sum-1.0.0.csv'), 'utf8')).toBe('id,total\n1,2\n');
  expect(existsSync(join(cwd, 'd/out/late-1.0.0.csv'))).toBe(false);
});

test('a circle, an unknown domain or an unknown environment runs nothing', async () => {
  const cwd = workspace({ 'd/a.yml': from('a', 'b'), 'd/b.yml': from('b', 'a'), 'e/c.yml': orders(1) });
  await expect(runSelection({ cwd })).rejects.toMatchObject({ code: 'invalid-contract' });
  await expect(runSelection({ cwd, domain: 'f' })).rejects.toMatchObject({ code: 'unknown-name' });
  await expect(runSelection({ cwd, domain: 'e', env: 'prd' })).rejects.toMatchObject({ code: 'unknown-name' });
  expect(existsSync(join(cwd, 'e/out'))).toBe(false);
});

test('a live version that cannot be read is not stood in for by an older one', async () => {
  const cwd = workspace({
    'silver_erp_orders_v1.yml': orders(1),
    'silver_erp_orders_v2.yml': '',
    'gold_d_sum_v1.yml': from('sum', 'orders'),
  });
  const { contracts } = await runSelection({ cwd });
  expect(contracts.map(({ version, status }) => `${version} ${status}`)).toEqual(['v2 failed', 'v1 skipped']);
});

import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fluidCli } from '../support/command.js';
import { duckdb, workspace } from '../support/workspace.js';

function example() {
  const cwd = workspace();
  cpSync('examples/lakehouse', cwd, { recursive: true, filter: (path) => !/[\\/](lake|\.fluid)$/.test(path) });
  return { cwd, fluid: (line) => fluidCli(cwd, line.split(' ')) };
}

test('the example runs from bronze to gold by table name', async () => {
  const { cwd, fluid } = example();
  const tables = [
    'bronze_erp_orders',
    'silver_reference_countries',
    'silver_reference_rates',
    'silver_erp_orders --contract-version v1',
    'silver_erp_orders --contract-version v2',
    'gold_sales_countries',
    'gold_sales_summary',
  ];
  for (const line of [
    'validate --strict',
    'registry check --strict',
    ...tables.map((table) => `run --table ${table}`),
  ]) {
    const { status, stdout, stderr } = fluid(line);
    expect(status, `${line}\n${stdout}${stderr}`).toBe(0);
  }
  const rows = (name) => duckdb(`SELECT COLUMNS(*)::VARCHAR FROM '${join(cwd, 'lake', name)}.parquet' ORDER BY 1`);
  expect(await rows('silver_erp_orders_v2')).toEqual([
    ['1', 'DE', 'Europe', 'EUR', '120.00'],
    ['2', 'FR', 'Europe', 'EUR', '80.50'],
    ['3', 'US', 'Americas', 'USD', '200.00'],
    ['4', 'JP', 'Asia', 'JPY', '15000.00'],
  ]);
  expect(await rows('gold_sales_summary')).toEqual([
    ['Americas', '1', '180.00'],
    ['Asia', '1', '90.00'],
    ['Europe', '2', '200.50'],
  ]);
  expect(await rows('gold_sales_countries')).toEqual(
    ['France', 'Germany', 'Japan', 'United States'].map((name) => [name, '1']),
  );
});

test('bad reference data stops only the table that reads it', () => {
  const { cwd, fluid } = example();
  const rates = join(cwd, 'contracts/shared/currency/rates.csv');
  writeFileSync(rates, `${readFileSync(rates, 'utf8')}USD,0.8000\n`);
  const { exitCode, contracts } = fluid('run --all --json').json();
  expect(exitCode).toBe(1);
  expect(
    contracts.filter(({ status }) => status !== 'succeeded').map(({ table, status }) => `${table} ${status}`),
  ).toEqual(['silver_reference_rates failed', 'gold_sales_summary skipped']);
  expect(
    ['gold_sales_countries', 'gold_sales_summary'].map((name) => existsSync(join(cwd, `lake/${name}.parquet`))),
  ).toEqual([true, false]);
});

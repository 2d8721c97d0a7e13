// The expected figures were worked out from the examples' own CSV files, and are model-labelled.
import { cpSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { apply, check } from '../../src/index.js';
import { needsShared, SHARED } from '../support/shared.js';
import { duckdb, workspace } from '../support/workspace.js';

needsShared();

test.each([
  ['01-hello-world', 'message', ['Hello, FLUID!']],
  ['02-csv-to-data-product', 'customer_id', [1, 2, 4, 5]],
  ['03-multi-source-join', 'total_revenue', [1650, 750, 599, 449.49, 89.99]],
  ['04-external-sql-files', 'lifetime_value', [599.98, 224.98, 99.99, 99.99, 99.98, 49.99]],
  ['05-data-quality-validation', 'order_id', [1001, 1003, 1008]],
  ['06-time-windows', 'daily_units', [7, 4, 10, 3, 11, 1, 5, 4, 2, 15, 2, 1, 7, 12]],
])('the example %s lands the right rows, which keep its contract', async (name, column, values) => {
  const cwd = workspace();
  const contract = `examples/${name}/contract.fluid.yaml`;
  mkdirSync(join(cwd, 'examples', name), { recursive: true });
  cpSync(join(SHARED, 'corpus/fluid', name), join(cwd, 'examples', name), { recursive: true });
  expect((await apply(contract, { cwd })).error).toBeNull();
  const rows = await duckdb(
    `SELECT ${column} FROM read_csv('${cwd}/examples/${name}/runtime/out/*.csv', all_varchar = true)`,
  );
  expect(rows.flat()).toEqual(values.map(String));
  expect((await check(contract, { cwd })).exitCode).toBe(0);
});

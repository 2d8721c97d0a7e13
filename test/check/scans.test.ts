import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { Connection } from '../../src/adapters/engines/duckdb/connection.js';
import { check } from '../../src/index.js';
import { sampleRows } from '../support/checking.js';
import { column, duckdb, fluid, odcs, workspace } from '../support/workspace.js';

const ROWS = "SELECT i AS id, 'x' || i AS code, i / 4 AS price FROM range(50) AS r(i)";

/** How many times DuckDB's own plans read the delivered file during a check. */
async function countScans(contract, format) {
  const cwd = workspace({ 'c.yaml': contract });
  await duckdb(`COPY (${ROWS}) TO '${join(cwd, `d.${format}`)}'`);
  const { rows } = Connection.prototype;
  let scans = 0;
  const spy = vi.spyOn(Connection.prototype, 'rows').mockImplementation(async function (statement) {
    if (!statement.includes('TEMP VIEW')) {
      const [[, plan]] = await rows.call(this, `EXPLAIN (FORMAT json) ${statement}`);
      scans += plan.match(/"name": "READ_(CSV|PARQUET|JSON)/g)?.length ?? 0;
    }
    return rows.call(this, statement);
  });
  const result = await check('c.yaml', { cwd, data: [`d.${format}`] }).finally(() => spy.mockRestore());
  return { scans, rules: result.rules.filter(({ status }) => status === 'passed').length };
}

describe.each(['csv', 'jsonl', 'parquet'])('in %s', (format) => {
  const schema = (count) => {
    const some = (make) => Array.from({ length: count }, (_, index) => make(index));
    return [
      {
        name: 'id',
        type: 'bigint',
        required: true,
        validationRules: some((index) => ({ type: 'range', constraint: `!= ${100 + index}` })),
      },
      {
        name: 'code',
        type: 'string',
        validationRules: some((index) => ({ type: 'regex', constraint: index % 2 ? `^(?!y${index})` : `^x|${index}` })),
      },
      {
        name: 'price',
        type: 'number',
        validationRules: some((index) => ({ type: 'custom', constraint: `price * id >= -${index}` })),
      },
    ];
  };
  const baseline = [{ name: 'code', type: 'string', validationRules: [{ type: 'regex', constraint: '^x\\d' }] }];

  test('adding row rules adds no scan', async () => {
    const [few, many] = [await countScans(fluid(baseline), format), await countScans(fluid(schema(20)), format)];
    expect(many.rules).toBeGreaterThanOrEqual(few.rules + 60);
    expect(many.scans).toBe(few.scans);
    // JSON is first surveyed for its keys; Parquet's rows are counted apart, from its metadata.
    expect(few.scans).toBeGreaterThan(0);
    expect(few.scans).toBeLessThanOrEqual(format === 'csv' ? 1 : 2);
  });
});

test('rows keep their numbers in a file that is read in parallel', async () => {
  const states = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'];
  const contract = odcs([
    column('id', 'integer', { unique: true }),
    column('state', 'string', { enum: states.map((value) => ({ value })) }),
  ]);
  const cwd = workspace({ 'c.yaml': contract });
  const rows = `SELECT CASE i WHEN 900000 THEN 7 ELSE i END AS id, CASE WHEN i % 250000 = 0 THEN 'z' ELSE 'a' END AS state, repeat('p', 40) AS padding FROM range(1, 1000001) AS r(i)`;
  await duckdb(`COPY (${rows}) TO '${join(cwd, 'd.csv')}'`);
  const result = await check('c.yaml', { cwd, data: ['d.csv'] });
  expect([sampleRows(result, 't.state.enum'), sampleRows(result, 't.id.unique')]).toEqual([
    [250_000, 500_000, 750_000, 1_000_000],
    [900_000],
  ]);
  expect(result.rules.find(({ kind }) => kind === 'unique').samples[0].message).toContain('repeats row 7');
});

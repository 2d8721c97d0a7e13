import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { check } from '../../src/index.js';
import { checkCsv, checkFiles, outcomes, ruleOf, sampleRows } from '../support/checking.js';
import { column, fluid, local, odcs, workspace } from '../support/workspace.js';

const DATA = 'id,wt g,day\n1,200,2026-01-01\n2,950,2026-01-03\n3,heavy,2026-01-02\n';
const withRule = (rule) =>
  odcs([
    column('id', 'integer'),
    column('weight', 'number', { physicalName: 'wt g', quality: [{ id: 'r', type: 'sql', ...rule }] }),
    column('day', 'date'),
  ]);
const variable = (text) => `$\{${text}}`;

describe('ODCS SQL rules', () => {
  test.each([
    ['SELECT count(*) FROM {object} WHERE {property} > 900', 1],
    [`SELECT sum(${variable('property')}) FROM ${variable('object')};`, 1150],
    ['SELECT max("{property}") FROM t -- the heaviest', 950],
    ['WITH w AS (SELECT weight FROM t) SELECT count(weight) = 2 FROM w', true],
    ['SELECT max(day + CAST(id AS INTEGER)) FROM t', '2026-01-05'],
    [`SELECT count(*) FROM t WHERE id > ${variable('FROM_ID:-1')}`, 2],
  ])('%s gives %s', async (query, answer) => {
    expect(ruleOf(await checkCsv(withRule({ query, mustBe: answer }), DATA), 'r').status).toBe('passed');
    expect(ruleOf(await checkCsv(withRule({ query, mustNotBe: answer }), DATA), 'r')).toMatchObject({
      status: 'failed',
      violations: 1,
    });
  });

  test.each([
    'SELEC 1',
    'SELECT nothing FROM t',
    'SELECT id FROM t',
    'SELECT 1, 2',
    'SELECT 1 WHERE false',
    "SELECT CAST('x' || id AS INT) FROM t LIMIT 1",
    `SELECT ${variable('UNSET')}`,
  ])('%s is an error of that rule alone', async (query) => {
    const result = await checkCsv(withRule({ query, mustBe: 0 }), DATA.replace('heavy', '1'));
    expect([result.exitCode, outcomes(result)]).toEqual([2, { r: 'errored' }]);
  });

  test('a failure outranks an error', async () => {
    expect((await checkCsv(withRule({ query: 'SELEC', mustBe: 0 }), DATA)).exitCode).toBe(1);
  });

  test("a variable's value stays inside the quotes that it is put in", async () => {
    const query = `SELECT count(*) FROM t WHERE 'a' = '${variable('NAME')}'`;
    expect(
      ruleOf(await checkCsv(withRule({ query, mustBe: 0 }), DATA, { variables: { NAME: "x' OR 'a' = 'a" } }), 'r')
        .status,
    ).toBe('passed');
  });

  test('a rule can join the datasets of its contract', async () => {
    const quality = [
      { id: 'r', type: 'sql', query: 'SELECT sum(n * price) FROM t JOIN prices USING (id)', mustBe: 0.9 },
    ];
    const schema = [
      { name: 't', properties: [column('id', 'integer'), column('n', 'integer')], quality },
      { name: 'prices', properties: [column('id', 'integer'), column('price', 'number')] },
    ];
    const result = await checkFiles(
      { ...odcs([]), ...local('{object}.csv'), schema },
      { 't.csv': 'id,n\n1,3\n', 'prices.csv': 'id,price\n01,0.3\n' },
      { data: [], datasets: ['t'] },
    );
    expect(ruleOf(result, 'r').status).toBe('passed');
  });

  test('SQL that reads a dataset which cannot be found does not run', async () => {
    const quality = [{ id: 'r', type: 'sql', query: 'SELECT count(*) FROM t, prices', mustBe: 0 }];
    const properties = [column('id', 'integer')];
    const schema = [
      { name: 't', properties, quality },
      { name: 'prices', properties },
    ];
    const run = (options = {}) =>
      checkFiles({ ...odcs([]), schema }, { 't.csv': 'id\n1\n' }, { datasets: ['t'], ...options });
    const result = await run();
    expect([result.exitCode, outcomes(result)]).toEqual([2, { r: 'not_run' }]);
    await expect(run({ where: 'id IN (SELECT id FROM prices)' })).rejects.toThrow(/prices is out of reach/);
  });

  test('a rule can neither read nor write another file, nor run a second statement', async () => {
    const cwd = workspace({ 'd.csv': 'id\n1\n', 'private.txt': 'x' });
    const queries = [
      `SELECT count(*) FROM read_text('${cwd}/private.txt')`,
      `SELECT 1) AS a; COPY (SELECT 1) TO '${cwd}/d.csv'; SELECT * FROM (SELECT 1`,
      `COPY (SELECT 1) TO '${cwd}/out.csv'`,
      'SET enable_external_access = true',
    ];
    const contract = workspace({
      'c.yaml': odcs([column('id', 'integer')], {
        quality: queries.map((query, id) => ({ id, type: 'sql', query, mustBe: 1 })),
      }),
    });
    const result = await check(join(contract, 'c.yaml'), { cwd, data: ['d.csv'] });
    expect(outcomes(result)).toEqual({ 0: 'errored', 1: 'errored', 2: 'errored', 3: 'errored' });
    expect([result.rows, existsSync(join(cwd, 'out.csv'))]).toEqual([1, false]);
  });
});

describe('FLUID expressions', () => {
  const schema = [
    { name: 'n', type: 'integer' },
    { name: 'price', type: 'number' },
    { name: 'total', type: 'decimal' },
  ];
  const run = (expressions, data, options = {}) =>
    checkCsv(
      fluid(schema, {
        quality: Object.entries(expressions).map(([rule, expression]) => ({ rule, expression, severity: 'error' })),
      }),
      `n,price,total\n${data}`,
      options,
    );

  test('a row predicate counts rows, an aggregate or a SELECT counts one', async () => {
    const result = await run(
      {
        row: 't.n > 2',
        aggregate: 'sum(n) > 10',
        select: 'SELECT count(*) = 3 FROM t',
        window: 'n >= max(n) OVER ()',
        subquery: 'n > (SELECT min(n) FROM t)',
      },
      '1,1,1\n2,1,1\n3,1,1\n',
    );
    expect(outcomes(result)).toEqual({ row: 2, aggregate: 1, window: 2, subquery: 1 });
    expect([sampleRows(result, 'window'), sampleRows(result, 'subquery')]).toEqual([[1, 2], [1]]);
  });

  test('a predicate that gives null is a violation, unless a value has the wrong type', async () => {
    expect(outcomes(await run({ r: 'n > 0' }, ',1,1\nx,1,1\n'))).toEqual({ r: 1, 't.n.type': 1 });
  });

  test.each([
    ['3,1.1,3.3\n', '3,1.1,3.31\n'],
    ['3,0.123456789,0.370370367\n', '3,0.123456789,0.370370368\n'],
    ['3,12345678901234567.1,37037036703703701.3\n', '3,12345678901234567.1,37037036703703701.4\n'],
    ['10000000000000000001,2,20000000000000000002\n', '10000000000000000001,2,20000000000000000003\n'],
  ])('arithmetic on %s is exact', async (good, bad) => {
    expect(sampleRows(await run({ r: 'total = n * price' }, good + bad), 'r')).toEqual([2]);
  });

  test('a predicate that throws midway is found by splitting the scan', async () => {
    const result = await run(
      { a: 'n > 1', throws: "CAST('x' || n AS INTEGER) > 0", b: 'n > 2', number: 'n + 1', rows: 'unnest([n, n]) > 0' },
      '1,1,1\n2,1,1\n',
    );
    expect(outcomes(result)).toEqual({ a: 1, throws: 'errored', b: 2, number: 'errored', rows: 'errored' });
  });

  test('a filter keeps the row numbers of the file, and says what it left out', async () => {
    const result = await run({ r: 'price > 0', sum: 'sum(n) = 5' }, '1,0,1\n2,1,1\n3,0,1\n', { where: 'n > 1' });
    expect([result.rows, outcomes(result), sampleRows(result, 'r')]).toEqual([2, { r: 1 }, [3]]);
    expect(result.warnings).toMatchObject([{ code: 'filtered-rows' }]);
  });

  test.each(['nothing > 1', 'n', 'sum(n) > 1', '{property} > 1', "CAST('x' || n AS INT) > 1"])(
    'the filter %s is a usage error',
    async (where) => {
      await expect(run({}, '1,1,1\n', { where })).rejects.toMatchObject({ code: 'usage' });
    },
  );
});

// What a SQL build does on a server that holds its outputs.
import { expect, test } from 'vitest';
import { check } from '../../src/index.js';
import { product } from '../support/contracts.js';
import { counts, ID, KEY, site, transformation } from '../support/landing.js';

const TOTAL = { name: 'total', type: 'decimal(25,2)' };

/**
 * `fresh()` gives a new `schema` with `run(statement)`, which gives rows as lines, `bindingOf(table)`, `tables()` for
 * the names of all in the schema but that of records, and any `variables`.
 */
export function inPlaceSuite(fresh) {
  test("a result lands in the contract's types, and only if it keeps the rules", async () => {
    const { schema, run, bindingOf, tables, variables } = await fresh();
    await run(`CREATE TABLE ${schema}.raw AS SELECT * FROM
      (VALUES ('01', 12345678901234567890.250, 'o''k'), ('2', 5.000, 'o''k'), ('2', 1.005, 'fine')) AS v(id, total, tag)`);
    const query = `SELECT id, total, CAST('2026-01-01 10:00:00+02:00' AS VARCHAR(30)) AS at FROM ${schema}.raw WHERE tag = :tag -- last`;
    const schemaOf = [KEY, TOTAL, { name: 'at', type: 'timestamp' }, { name: 'absent', type: 'date' }];
    const contract = (tag) => transformation(query, { schema: schemaOf, parameters: { tag }, binding: bindingOf('t') });
    const { apply, write, context } = site(contract('fine'), {}, variables);
    const landed = () =>
      run(
        `SELECT id + 1, CAST(total AS VARCHAR(30)), extract(hour FROM at) FROM ${schema}.t WHERE absent IS NULL ORDER BY 1`,
      );
    const withTag = (tag) => {
      write('c.yaml', contract(tag));
      return apply();
    };

    expect(await apply()).toMatchObject({ exitCode: 1, error: expect.stringContaining('t.total.type') });
    expect(await tables()).toEqual(['raw']);
    expect(counts(await withTag("o'k"))).toEqual([2, 2, 0, 0]);
    expect(await withTag('none')).toMatchObject({ exitCode: 1, error: expect.stringContaining('--allow-data-loss') });
    expect(await landed()).toBe('2|12345678901234567890.25|8\n3|5.00|8');
    await run(`INSERT INTO ${schema}.raw VALUES ('7', 1, 'new')`);
    expect(counts(await withTag('new'))).toEqual([1, 1, 0, 0]);
    expect([await landed(), await tables()]).toEqual(['8|1.00|8', ['raw', 't']]);
    expect((await check('c.yaml', context)).status).toBe('passed');
  });

  test('stages read each other and what the product consumes, and feed a table that others made', async () => {
    const { schema, run, bindingOf, variables } = await fresh();
    await run(`CREATE TABLE ${schema}.sold AS SELECT * FROM (VALUES (1), (2), (3)) AS v(id)`);
    await run(`CREATE TABLE ${schema}.low (own INT, id INT)`);
    const expose = (exposeId, table) => ({
      exposeId,
      kind: 'table',
      binding: bindingOf(table),
      contract: { schema: [ID] },
    });
    const stage = (name, sql, more) => ({ name, pattern: 'embedded-logic', properties: { sql }, ...more });
    const stages = [
      stage('Tens', 'SELECT orders.id * 10 AS id FROM orders JOIN "shop.sales".orders AS o ON o.id = orders.id'),
      stage('first', 'SELECT id FROM Tens WHERE id = 10', { dependsOn: ['Tens'], outputs: ['low'] }),
      stage('second', 'SELECT id + 1 AS id FROM first', { dependsOn: ['first'], outputs: ['low'] }),
      stage('rest', 'SELECT id FROM Tens WHERE id > 10', { dependsOn: ['Tens'], outputs: ['high'] }),
    ];
    const contract = product({
      exposes: [expose('low', 'low'), expose('high', 'high')],
      consumes: [{ productId: 'shop.sales', exposeId: 'orders' }],
      builds: [{ id: 'b', pattern: 'multi-stage', engine: 'sql', properties: { stages } }],
    });
    const upstream = product({ id: 'shop.sales', exposes: [expose('orders', 'sold')] });
    const { apply, write } = site(contract, { 'sales.fluid.yaml': upstream }, variables);
    expect(counts(await apply())).toEqual([4, 4, 0, 0]);
    expect(await run(`SELECT * FROM ${schema}.low ORDER BY id`)).toBe('|10\n|11');
    expect(await run(`SELECT * FROM ${schema}.high ORDER BY id`)).toBe('20\n30');
    stages[2].properties.sql += ' WHERE id < 0';
    write('c.yaml', contract);
    expect(await apply()).toMatchObject({ exitCode: 1, error: expect.stringMatching(/second.*--allow-data-loss/) });
  });

  test('an error shows no value beside a personal column, and no variable that the SQL uses', async () => {
    const { bindingOf, variables } = await fresh();
    const failing = (query, schema) =>
      site(transformation(query, { schema, binding: bindingOf('t') }), {}, { ...variables, KEY: 'hush-hush' }).apply();
    const cast = "SELECT CAST(concat(name, '@example.com') AS INT) AS id FROM (VALUES ('ann')) AS v(name)";
    expect((await failing(cast, [ID])).error).toContain('ann@example.com');
    const results = [
      await failing(cast, [ID, { name: 'email', type: 'string', sensitivity: 'pii' }]),
      await failing("SELECT CAST('{{ env.KEY }}' AS INT) AS id", [ID]),
    ];
    expect(results.map(({ error_code }) => error_code)).toEqual(['query-failed', 'query-failed']);
    expect(JSON.stringify(results)).not.toMatch(/ann@|hush/);
  });

  test.each([
    ['SELECT nothing AS id', 'query-failed'],
    ['SELECT 1 AS other', 'load-refused'],
    ['DROP TABLE IF EXISTS x; SELECT 1 AS id', 'invalid-contract'],
  ])('%s creates nothing', async (query, code) => {
    const { bindingOf, tables, variables } = await fresh();
    const { apply } = site(transformation(query, { binding: bindingOf('t') }), {}, variables);
    expect([(await apply()).error_code, await tables()]).toEqual([code, []]);
  });
}

// What every sink does, through `apply`.
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { check } from '../../src/index.js';
import { AT, acquisition, counts, ID, KEY, NOTE, site, transformation } from '../support/landing.js';
import { duckdb, writeParquet } from '../support/workspace.js';

const csv = (...rows) =>
  ['id,note,at', ...rows.map(([id, note, day]) => `${id},${note},2026-01-0${day}T00:00:00Z`), ''].join('\n');

/**
 * `fresh()` gives a new place: its `binding`, any `variables` that it needs, and `relation(cwd)`, which reads it with a
 * reader other than ours, and gives what stands after FROM in the tests' DuckDB. Its columns may be text.
 */
export function sinkSuite(fresh) {
  async function product(settings, make = acquisition) {
    const { binding, variables = {}, relation } = await fresh();
    const contract = (more) => make({ schema: [ID, NOTE, AT], binding, ...settings, ...more });
    const own = site(contract(), {}, variables);
    const select = async (columns) => duckdb(`SELECT ${columns} FROM ${await relation(own.cwd)} ORDER BY ALL`);
    return {
      ...own,
      select,
      revise: (more) => own.write('c.yaml', contract(more)),
      landed: async () => (await select('concat(id, note)')).flat().join(' '),
      load(delivery, options) {
        own.write('in.csv', delivery);
        return own.apply(options);
      },
      verdict: async () => (await check('c.yaml', own.context)).status,
    };
  }

  test('a full refresh replaces the rows, and an empty source does so only if that is allowed', async () => {
    const { load, landed, verdict } = await product({});
    expect(counts(await load(csv([1, 'a', 1], [2, 'b', 1])))).toEqual([2, 2, 0, 0]);
    expect(counts(await load(csv([3, 'c', 1])))).toEqual([1, 1, 0, 0]);
    expect(await load(csv())).toMatchObject({ exitCode: 1, error_code: 'load-refused' });
    expect([await landed(), await verdict()]).toEqual(['3c', 'passed']);
    expect(counts(await load(csv(), { allowDataLoss: true }))).toEqual([0, 0, 0, 0]);
    expect(await verdict()).toBe('passed');
    await load(csv([4, 'd', 1]));
    expect(await landed()).toBe('4d');
  });

  test('an append lands each row once: a later one at the cursor too, and after the state is lost', async () => {
    const { load, landed, verdict, cwd } = await product({ mode: 'incremental_append' });
    const rows = [
      [1, 'a', 1],
      [2, 'b', 2],
    ];
    expect(counts(await load(csv(...rows)))).toEqual([2, 2, 0, 0]);
    expect(counts(await load(csv(...rows)))).toEqual([2, 0, 0, 2]);
    expect(counts(await load(csv(...rows, [3, 'c', 2])))).toEqual([3, 1, 0, 2]);
    rmSync(join(cwd, '.fluid'), { recursive: true });
    expect(counts(await load(csv(...rows, [3, 'c', 2], [4, 'd', 3])))).toEqual([4, 1, 0, 3]);
    expect([await landed(), await verdict()]).toEqual(['1a 2b 3c 4d', 'passed']);
  });

  test('a JSON value is known again however the sink spells it, and one that differs is not', async () => {
    const { load } = await product({ mode: 'incremental_append', schema: [{ name: 'j', type: 'json' }, NOTE, AT] });
    const deep = (inner) => `{"a":[{"b":{"c":${inner}}}]}`;
    const held = ['null', ' 1 ', '"\\u00e9"', '{"z":1,"z":2}', '[1e30,-0.0,1.10]', deep('{"y":1,"x":2}'), '{"a.b":1}'];
    const others = ['{}', '[]', '"1"', '[null]', '{"z":1}', '[1.1,0,1e30]', deep('{"y":2,"x":1}'), '{"a":{"b":1}}'];
    const file = (values) =>
      `j,note,at\n${values.map((each) => `"${each.replaceAll('"', '""')}",a,2026-01-01\n`).join('')}`;
    expect(counts(await load(file(held)))).toEqual([7, 7, 0, 0]);
    expect(counts(await load(file(others)))).toEqual([8, 8, 0, 0]);
    expect(counts(await load(file([...held, ...others])))).toEqual([15, 0, 0, 15]);
  });

  test.each(['incremental_dedup', 'incremental_merge'])('%s keeps the latest row of each key', async (mode) => {
    const { load, landed, verdict } = await product({ mode, schema: [KEY, NOTE, AT] });
    expect(counts(await load(csv([1, 'a', 1], [2, 'b', 1], [2, 'B', 2])))).toEqual([3, 2, 0, 1]);
    expect(counts(await load(csv([1, 'A', 3], [3, 'c', 3])))).toEqual([2, 2, 0, 0]);
    expect(counts(await load(csv([1, 'A', 3], [3, 'c', 3])))).toEqual([2, 0, 0, 2]);
    expect([await landed(), await verdict()]).toEqual(['1A 2B 3c', 'passed']);
  });

  test('an append of a key that has landed is rejected', async () => {
    const { load, landed } = await product({
      mode: 'incremental_append',
      schema: [KEY, NOTE, AT],
      quality: { onError: 'route_to_dlq' },
    });
    await load(csv([1, 'a', 1], [2, 'b', 2]));
    expect(counts(await load(csv([1, 'again', 3], [3, 'c', 3])))).toEqual([2, 1, 1, 0]);
    expect(await landed()).toBe('1a 2b 3c');
  });

  test('a new column and a wider type join the rows that have landed', async () => {
    const schema = [{ ...KEY, type: 'int32' }, NOTE, AT];
    const evolving = { mode: 'incremental_merge', schema, schemaEvolution: { policy: 'evolve_safe' } };
    const { load, revise, select, verdict } = await product(evolving);
    await load(csv([1, 'a', 1]));
    revise({ schema: [KEY, NOTE, AT] });
    expect(counts(await load('id,note,at,fresh\n5000000000,b,2026-01-02T00:00:00Z,x\n'))).toEqual([1, 1, 0, 0]);
    expect(await select('CAST(id AS BIGINT), fresh')).toEqual([
      ['1', null],
      ['5000000000', 'x'],
    ]);
    expect(await verdict()).toBe('passed');
  });

  test('values land exactly, and are known again at the cursor', async () => {
    const columns = [
      ['id', 'bigint', 'BIGINT', '9223372036854775807', '9007199254740993'],
      ['at', 'timestamp', 'TIMESTAMP', "'2026-03-08 02:30:00.000001'", "'2026-03-08 02:30:00.000001'"],
      ['amount', 'decimal(30,10)', 'DECIMAL(30,10)', "'12345678901234567890.0123456789'", "'-0.0000000001'"],
      ['plain', 'number', 'DECIMAL(38,18)', "'0.1'", "'12345678901234567890'"],
      ['ratio', 'double', 'DOUBLE', "'0.30000000000000004'", "'1e-300'"],
      ['note', 'string', 'TEXT', "''", 'NULL'],
      ['Odd "name"', 'string', 'TEXT', `' a,"b"' || chr(10) || '\\N é😀'`, "'NULL'"],
      ['day', 'date', 'DATE', "'1999-12-31'", 'NULL'],
      ['flag', 'boolean', 'BOOLEAN', 'false', 'NULL'],
    ];
    const { apply, select, verdict, cwd } = await product({
      mode: 'incremental_append',
      schema: columns.map(([name, type]) => ({ name, type })),
      source: { connection: { uri: 'in.parquet' } },
    });
    const quoted = (name) => `"${name.replaceAll('"', '""')}"`;
    const row = (index) =>
      columns.map(([name, , type, ...values]) => `CAST(${values[index]} AS ${type}) AS ${quoted(name)}`);
    const query = `SELECT ${row(0)} UNION ALL SELECT ${row(1)}`;
    await writeParquet(cwd, 'in.parquet', query);
    expect(counts(await apply())).toEqual([2, 2, 0, 0]);
    await writeParquet(cwd, 'in.parquet', `SELECT ${row(1)} UNION ALL SELECT ${row(0)}`);
    expect(counts(await apply())).toEqual([2, 0, 0, 2]);
    const typed = columns.map(([name, , type]) => `CAST(${quoted(name)} AS ${type})`).join();
    expect(await select(typed)).toEqual(await duckdb(`FROM (${query}) ORDER BY ALL`));
    expect(await verdict()).toBe('passed');
  });

  test('a rule on the whole sees the rows that have landed, and a refusal leaves them and the cursor', async () => {
    const quality = [{ rule: 'few', expression: 'count(*) <= 2', severity: 'error' }];
    const { load, landed } = await product({ mode: 'incremental_append', contract: { quality } });
    await load(csv([1, 'a', 1]));
    expect(await load(csv([2, 'b', 3], [3, 'c', 4]))).toMatchObject({ exitCode: 1, error_code: 'load-refused' });
    expect(await landed()).toBe('1a');
    expect(counts(await load(csv([2, 'b', 2])))).toEqual([1, 1, 0, 0]);
    expect(await landed()).toBe('1a 2b');
  });

  test("a SQL build's result lands", async () => {
    const query = "SELECT * FROM read_csv('in.csv') WHERE id > 1";
    const { load, landed } = await product({}, (settings) => transformation(query, settings));
    expect(counts(await load(csv([1, 'a', 1], [2, 'b', 2])))).toEqual([1, 1, 0, 0]);
    expect(await landed()).toBe('2b');
  });

  test('of two runs with a state each, the one that publishes second changes nothing', async () => {
    const meanwhile = [];
    const server = createServer(async (_, response) => {
      await meanwhile.pop()?.();
      response.end(rows);
    }).listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const source = { kind: 'http', connection: { uri: `http://127.0.0.1:${server.address().port}/in.csv` } };
    const { apply, landed } = await product({ mode: 'incremental_append', source });
    let rows = csv([1, 'a', 1]);
    await apply();
    rows = csv([2, 'b', 2]);
    meanwhile.push(() => apply({ stateRoot: 'other' }));
    expect(await apply()).toMatchObject({ exitCode: 3, error_code: 'write-conflict' });
    expect(counts(await apply())).toEqual([1, 0, 0, 1]);
    expect(await landed()).toBe('1a 2b');
  });
}

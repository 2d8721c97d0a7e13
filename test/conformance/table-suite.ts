// What every sink of tables does, through its interface and beside its database's own client.
import { tmpdir } from 'node:os';
import { expect, onTestFinished, test } from 'vitest';
import { join, name, sql, verbatim } from '../../src/core/sql/sql.js';
import { createServices } from '../../src/wiring.js';

const services = createServices({ cwd: tmpdir(), variables: {} });
let made = 0;

/** A sink on a workbench of its own. Its `stage` and `land` take the new rows as a query in DuckDB's SQL. */
export async function openTable(target, declared = []) {
  const bench = await services.openWorkbench({});
  const sink = await services.openSink(target, { bench, label: 'the table', declared, layout: {} });
  onTestFinished(() => sink.close().then(() => bench.close()));
  await sink.inspect();
  async function stage(kind, query, { removes, ...more } = {}) {
    const { relation: rows, count } = await bench.store(verbatim(query));
    const gone = removes && (await bench.store(verbatim(removes)));
    const columns = await bench.columnsOf(sql`FROM ${rows}`);
    const id = `c${made++}`;
    const change = { id, kind, columns, rows, count, key: [], ...more };
    const draft = await sink.stage({ ...change, removes: gone && { keys: gone.relation, count: gone.count } });
    return { ...draft, id, rows, publish: () => draft.publish({ format: 1, id, kind, columns }) };
  }
  async function land(...given) {
    const draft = await stage(...given);
    await draft.publish().finally(draft.discard);
    return draft;
  }
  async function held(wanted = { is: 'all' }) {
    const source = await sink.held(wanted);
    return source && read({ engine: bench, source });
  }
  return { bench, sink, stage, land, held };
}

async function read({ engine, source }) {
  const cells = join(source.columns.map((column) => sql`CAST(${column.sql} AS TEXT)`));
  return (await engine.rows(sql`SELECT ${cells} FROM ${source.relation} AS r`)).map((row) => row.join('|')).sort();
}

const EXACT = {
  text: ["''", "'\\.'", `'a,"b"' || chr(13) || chr(10) || chr(13) || '\\N é😀 '`, "'NULL'", "repeat('x', 2500000)"],
  'DECIMAL(30,10)': ["'12345678901234567890.0123456789'", "'-0.0000000001'"],
  BIGINT: ['9223372036854775807', "'-9223372036854775808'", '9007199254740993'],
  UBIGINT: ['18446744073709551615'],
  DOUBLE: ["'0.30000000000000004'", "'5e-324'", "'1.7976931348623157e308'", "'nan'", "'-inf'"],
  FLOAT: ["'0.1'", "'3.4028235e38'"],
  BOOLEAN: ['true', 'false'],
  DATE: ["'0001-01-01'", "'0044-03-15 (BC)'", "'12345-01-01'", "'infinity'"],
  TIMESTAMP: ["'2026-03-08 02:30:00.000001'", "'0044-03-15 (BC) 10:00:00'"],
  TIMESTAMPTZ: ["'2026-11-01 01:30:00.999999-07'", "'1800-01-01 00:00:00+00'"],
  TIME: ["'23:59:59.999999'"],
  UUID: ["'3f2504e0-4f89-11d3-9a0c-0305e82c3301'"],
  BLOB: ["''", "'\\x00\\xFF\\x5C\\x22a'"],
  JSON: [`'{"a": [12345678901234567890.123456789, "\\\\é"]}'`, `'"x"'`],
  'TEXT[]': ['[]', `['', NULL, 'NULL', 'a"\\b,{c} ']`],
  'DECIMAL(25,3)[]': ["['12345678901234567890.123', NULL]"],
  'BLOB[]': ["['\\x00\\x5C'::BLOB]"],
  'TIMESTAMPTZ[]': ["['2026-01-01 10:00:00.5+00']"],
};

/** `fresh()` gives a new `target`, with `table`, its name in SQL, and `run`, which gives a script's last rows as lines. */
export function tableSuite(fresh) {
  const TWO = "FROM (VALUES (1, 'a'), (2, 'b')) AS v(id, v)";
  const KEYED = { key: ['id'] };

  test("held rows are as they were sent, whatever the columns' own types, unless others' values would change", async () => {
    const { target, table, run } = fresh();
    await run(`CREATE TABLE ${table} (code CHAR(5), share REAL, fine DOUBLE PRECISION)`);
    const { land, sink, bench } = await openTable(target);
    async function held() {
      const { relation, columns } = await sink.held({ is: 'all' });
      const [code, ...numbers] = columns.map((column) => column.sql);
      const doubles = join(numbers.map((each) => sql`CAST(${each} AS DOUBLE)`));
      return bench.rows(sql`SELECT ${code}, ${doubles} FROM ${relation} AS r ORDER BY 1`);
    }
    await land('append', "SELECT 'a' AS code, 0.1::DOUBLE AS share, 0.5::FLOAT AS fine");
    await run(`INSERT INTO ${table} VALUES ('b', 2, 0.123456789012)`);
    expect(await held()).toEqual([
      ['a', 0.1, 0.5],
      ['b', 2, 0.123456789012],
    ]);
  });

  test('values come back as they went, in a new table and in one that is there', async () => {
    const { land, sink, bench } = await openTable(fresh().target);
    const columns = Object.entries(EXACT).map(
      ([type, values]) =>
        `CASE n ${values.map((value, n) => `WHEN ${n} THEN CAST(${value} AS ${type})`).join(' ')} END AS "${type}"`,
    );
    const query = `SELECT n, ${columns.join(', ')} FROM range(6) AS r(n)`;
    await land('replace', query);
    const { rows } = await land('append', query);
    const source = await sink.held({ is: 'all' });
    for (const column of source.columns) {
      const [[differing]] =
        await bench.rows(sql`SELECT count(*) FILTER (${column.sql} IS DISTINCT FROM ${name(column.name)})
        FROM ${source.relation} JOIN ${rows} ON n = ${source.columns[0].sql} HAVING count(*) = 12`);
      expect([column.name, differing]).toEqual([column.name, '0']);
    }
  });

  test('a column of one null, and names with quotes, case and dots, stay as they are', async () => {
    const { target } = fresh('Odd "t".x\'; --');
    const { land, sink, held } = await openTable(target);
    await land('replace', `SELECT NULL::TEXT AS "A ""b"".c"`);
    await land('append', `SELECT NULL::TEXT AS "A ""b"".c"`);
    expect(await held()).toEqual(['', '']);
    expect((await sink.inspect()).columns.map((column) => column.name)).toEqual(['A "b".c']);
  });

  test('a draft shows the merged rows to its rules alone, and one that is discarded leaves nothing', async () => {
    const { target, table, run } = fresh();
    const { stage, land, sink, held } = await openTable(target);
    await (await stage('replace', TWO, KEYED)).discard();
    expect(await sink.inspect()).toMatchObject({ exists: false, commit: undefined });
    const { id } = await land('replace', TWO, KEYED);
    const draft = await stage('merge', "SELECT 2 AS id, 'B' AS v UNION ALL SELECT 3, 'c'", {
      ...KEYED,
      removes: 'SELECT unnest([1, 2]) AS id',
    });
    expect(await read(await draft.merged())).toEqual(['2|B', '3|c']);
    expect(await held()).toEqual(['1|a', '2|b']);
    expect((await sink.inspect()).commit.id).toBe(id);
    await draft.publish();
    await draft.discard();
    expect(await run(`SELECT id, v FROM ${table} ORDER BY 1`)).toBe('2|B\n3|c');
    await expect(run(`INSERT INTO ${table} VALUES (2, 'twice')`)).rejects.toThrow(/duplicate key/i);
  });

  test('of two sinks that saw the same commit, the second to publish changes nothing', async () => {
    const { target } = fresh();
    for (const kind of ['replace', 'append']) {
      const [first, second] = [await openTable(target), await openTable(target)];
      await first.land(kind, 'SELECT 1 AS id');
      await expect(second.land(kind, 'SELECT 2 AS id')).rejects.toMatchObject({ code: 'write-conflict' });
      expect(new Set(await second.held())).toEqual(new Set(['1']));
    }
  });

  test.each([
    ['emptied', (table) => `DELETE FROM ${table}`],
    ['made again', (table) => `DROP TABLE ${table}; CREATE TABLE ${table} AS SELECT 9 AS id, 'z' AS v`],
  ])('a record does not count for a table that others have %s', async (_, script) => {
    const { target, table, run } = fresh();
    const { land, sink } = await openTable(target);
    await land('replace', TWO);
    await run(script(table));
    expect(await sink.inspect()).toMatchObject({ exists: true, commit: undefined });
    const { id } = await land('append', TWO);
    expect((await sink.inspect()).commit.id).toBe(id);
    expect(await run(`SELECT count(*) FROM ${table.replace(/[^.]+$/, '_fluid_commits')}`)).toBe('1');
  });

  test('the record of a load with no rows counts, and one of a later format is refused', async () => {
    const { target, table, run } = fresh();
    const { land, sink } = await openTable(target);
    const { id } = await land('append', `${TWO} LIMIT 0`);
    expect(await sink.inspect()).toMatchObject({ exists: true, hasRows: false, commit: { id } });
    await run(`UPDATE ${table.replace(/[^.]+$/, '_fluid_commits')} SET record = '{"format": 2}'`);
    await expect(sink.inspect()).rejects.toMatchObject({ code: 'unsupported-source' });
  });

  test('only the rows that are wanted are fetched', async () => {
    const { land, held, bench, sink } = await openTable(fresh().target);
    await land(
      'replace',
      `SELECT n AS id, t, TIMESTAMPTZ '2026-01-01' + n * INTERVAL 1 MICROSECOND AS moment, (n * 0.7)::FLOAT AS f
        FROM (VALUES (1, 'a'), (2, 'B'), (3, NULL)) AS v(n, t)`,
    );
    const [id, t, moment, f] = (await sink.inspect()).columns;
    const ids = async (wanted) => (await held(wanted)).map((row) => row[0]).join('');
    const keyed = async (columns, query) => ids({ is: 'keyed', columns, keys: (await bench.store(query)).relation });
    expect(await ids({ is: 'since', column: id, value: '2' })).toBe('23');
    expect(await ids({ is: 'since', column: t, value: 'a' })).toBe('1');
    expect(await ids({ is: 'since', column: f, value: '1.4' })).toBe('23');
    expect(await ids({ is: 'since', column: moment, value: '2026-01-01T00:00:00.000003Z' })).toBe('3');
    expect(await keyed([id], sql`SELECT unnest([1, 3, 7]) AS id`)).toBe('13');
    expect(await keyed([id, t], sql`FROM (VALUES (1, 'x'), (2, 'B'), (3, NULL)) AS v(id, t)`)).toBe('23');
  });

  test('columns are added, and types grow with the contract, those of the key too', async () => {
    const { land, held, sink } = await openTable(fresh().target);
    await land('replace', 'SELECT 1::INT AS id, 1.5::DECIMAL(3,1) AS d, 7 AS t, 1 AS gone', KEYED);
    await land('append', "SELECT 2::BIGINT AS ID, 1.25::DECIMAL(9,2) AS d, 'x' AS t, true AS fresh");
    await land('append', 'SELECT 3::BIGINT AS id');
    expect(await held()).toEqual(['1|1.50|7|1|', '2|1.25|x||true', '3||||']);
    await land('merge', 'SELECT 5000000000 AS id', { ...KEYED, removes: 'SELECT 3::BIGINT AS id' });
    expect(await held()).toEqual(['1|1.50|7|1|', '2|1.25|x||true', '5000000000||||']);
    expect((await sink.inspect()).columns[0].storage.width.bits).toBe(64);
  });

  test.each([
    ['INTEGER', '7::BIGINT', '7'],
    ['INTEGER', '5000000000', '5000000000'],
    ['DECIMAL(5,2)', '1.500::DECIMAL(9,3)', '1.50'],
    ['DECIMAL(5,2)', '1.005::DECIMAL(9,3)', '1.005'],
    ['DECIMAL(9,2)', '1.005::DECIMAL(4,3)', undefined],
    ['DECIMAL(30,20)', "'0.30000000000000004'::DOUBLE", '0.30000000000000004000'],
    ['INTEGER', '1.5::DOUBLE', '1.5'],
    ['BIGINT', '1.5::DOUBLE', undefined],
    ['DOUBLE PRECISION', '0.1::DECIMAL(38,18)', '0.1'],
    ['DOUBLE PRECISION', '9007199254740993', undefined],
    ['REAL', '0.123456789::DOUBLE', '0.123456789'],
    ['INTEGER', "'007'", undefined],
    ['VARCHAR(2)', "'long'", 'long'],
    ['DATE', "TIMESTAMP '2026-01-01 10:00:00'", undefined],
    ['TIMESTAMP(0)', "TIMESTAMP '2026-01-01 10:00:00.6'", '2026-01-01 10:00:00.6'],
    ['TIMESTAMP', "TIMESTAMPTZ '2026-01-01 10:00:00+02'", '2026-01-01 08:00:00'],
    ['DATE', '[1]', undefined],
  ])('a column of %s takes %s as %s', async (type, value, expected) => {
    const { target, table, run } = fresh();
    await run(`CREATE TABLE ${table} (v ${type})`);
    const { land, held } = await openTable(target);
    const failure = await land('append', `SELECT ${value} AS v`).then(
      () => undefined,
      (error) => error.code,
    );
    expect([failure, await held()]).toEqual(expected ? [undefined, [expected]] : ['load-refused', undefined]);
  });

  test("a replace keeps the table's views, indexes, defaults and constraints, which quote no value", async () => {
    const { target, table, run } = fresh();
    await run(`CREATE TABLE ${table} (id INT, v TEXT, own INT DEFAULT 5); INSERT INTO ${table} VALUES (9, 'z', 0);
      CREATE UNIQUE INDEX once ON ${table} (v); CREATE VIEW ${table}_view AS SELECT id, own FROM ${table}`);
    const { land } = await openTable(target);
    await land('replace', TWO);
    const refusal = await land('append', "SELECT unnest([3, 4]) AS id, 'private' AS v").catch((error) => error);
    expect(refusal).toMatchObject({ code: 'load-refused', message: expect.not.stringContaining('private') });
    await land('replace', TWO);
    expect(await run(`SELECT * FROM ${table}_view ORDER BY 1`)).toBe('1|5\n2|5');
  });

  test('a view is no place to land', async () => {
    const { target, table, run } = fresh();
    await run(`CREATE VIEW ${table} AS SELECT 1 AS id`);
    await expect(openTable(target)).rejects.toMatchObject({ code: 'write-failed' });
  });
}

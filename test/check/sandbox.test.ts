import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import type { Sandbox } from '../../src/api/sandbox.js';
import { QueryError } from '../../src/core/diagnostics/errors.js';
import { createServices } from '../../src/wiring.js';

const never = new AbortController().signal;
const TEXT = { kind: 'text', origin: 'string' };
const INT = { kind: 'integer', width: { signed: true, bits: 64 } };
const JSON_ = { kind: 'json' };
const NUMERIC = { kind: 'numeric' };
const BINARY = { kind: 'binary' };
const DOUBLE = { kind: 'float', bits: 64 };
const decimal = (precision, scale) => ({ kind: 'decimal', digits: { precision, scale } });
const time = (zoned, nanoseconds = false) => ({ kind: 'timestamp', zoned, nanoseconds });
const list = (item, more) => ({ kind: 'list', item, ...more });
const struct = (fields) => ({
  kind: 'struct',
  fields: Object.entries(fields).map(([name, storage]) => ({ name, storage })),
});

const open = (tables, more = {}) =>
  createServices({ cwd: '/', variables: {} }).openSandbox(tables, { memoryBytes: 400e6, signal: never, ...more });

const table = (names, columns, rows) => ({
  names,
  columns: struct(columns).fields,
  rows: (async function* () {
    yield rows;
  })(),
});

/** The storage, values as an engine spells them and, where they differ, the storage and values that come back. */
const VALUES = {
  text: [TEXT, ['', 'null', 'a\0b "\\ 😀', '\\ud800 \ud800'], TEXT, ['', 'null', 'a\0b "\\ 😀', '\\ud800 \ufffd']],
  boolean: [{ kind: 'boolean' }, ['true', 'false']],
  integer: [INT, ['-9223372036854775808', '9007199254740993']],
  decimal: [decimal(38, 2), ['123456789012345678901234567890123456.78', '-0.10']],
  'decimal with an exponent': [decimal(20, 2), ['0E-2', '1E+3'], decimal(20, 2), ['0.00', '1000.00']],
  'decimal below one': [decimal(38, 38), [`-0.${'9'.repeat(38)}`], decimal(38, 38), [`-.${'9'.repeat(38)}`]],
  'whole numeric': [NUMERIC, ['9'.repeat(38), '-1'], decimal(38, 0)],
  numeric: [NUMERIC, ['1.5', '12345678901234567890.123'], decimal(38, 3), ['1.500', '12345678901234567890.123']],
  'numeric of many digits': [{ ...NUMERIC, digits: { precision: 90, scale: 40 } }, ['1.25'], decimal(38, 2)],
  'numeric that is too long': [NUMERIC, ['1'.repeat(39), `0.${'1'.repeat(40)}`], TEXT],
  'numeric that is no number': [NUMERIC, ['1.5', 'NaN'], TEXT],
  float: [DOUBLE, ['0.1', '1.0E300', 'NaN', '-Infinity'], DOUBLE, ['0.1', '1e+300', 'nan', '-inf']],
  date: [{ kind: 'date' }, ['infinity', '0044-03-15 BC'], { kind: 'date' }, ['infinity', '0044-03-15 (BC)']],
  nanoseconds: [time(false, true), ['2026-01-02 03:04:05.123456789']],
  zoned: [
    time(true),
    ['2026-01-02 03:04:05.5+02', '0044-03-15 10:00:00+00 BC', '1500-01-01 00:00:00+00', 'infinity'],
    time(true),
    ['2026-01-02 01:04:05.5+00', '0044-03-15 (BC) 10:00:00+00', '1500-01-01 00:00:00+00', 'infinity'],
  ],
  bytes: [BINARY, ['\\x00ab', 'a\\xFF', '']],
  'bytes of PostgreSQL': [BINARY, ['\\x61ff', '\\x'], BINARY, ['a\\xFF', '']],
  json: [JSON_, ['{"a":[1]}', 'plain', '"quoted"', 'null', '1.10', '7', '']],
  'time of day': [{ kind: 'other', name: 'time without time zone' }, ['10:00:00'], { kind: 'other', name: 'TIME' }],
  'unknown type': [{ kind: 'other', name: 'inet); --' }, ['::1'], TEXT],
  'unknown kind': [{ kind: 'shape' }, ['round'], TEXT],
  list: [list(DOUBLE), ['[0.1,null,NaN]', '[]']],
  'list of numerics': [
    list(NUMERIC),
    ['[1234567890123456789.25, 2]'],
    list(decimal(38, 2)),
    ['[1234567890123456789.25,2.00]'],
  ],
  'list that nests': [list(TEXT, { mayNest: true }), ['["a"]', '[["b"],["c"]]'], JSON_],
  'struct of another shape': [struct({ a: INT }), ['[1]'], JSON_],
  map: [{ kind: 'map', key: INT, value: list(TEXT) }, ['{"1":["a",null]}', '{}']],
  struct: [
    struct({ 'a "b': BINARY, at: list(time(true)), j: JSON_ }),
    ['{"a \\"b":"\\\\x00z","at":["2026-01-02T03:00:00+01:00"],"j":{"k":1}}', '{"a \\"b":null,"at":null,"j":null}'],
    undefined,
    ['{"a \\"b":"\\\\x00z","at":["2026-01-02 02:00:00+00"],"j":{"k":1}}', '{"a \\"b":null,"at":null,"j":null}'],
  ],
};

describe('a sandbox', () => {
  let sandbox: Sandbox;
  const ask = (statement, limits = {}) => sandbox.query(statement, { rows: 100, bytes: 1e6, ...limits }, never);
  const rows = async (statement) => (await ask(statement)).rows.map((row) => row.join());
  beforeAll(async () => {
    const orders = [
      ['1', 'eu', '100.10'],
      ['2', 'eu', '200.20'],
      ['3', null, '400.40'],
    ];
    sandbox = await open([
      table(['orders', 'shop/orders', 'both'], { id: INT, region: TEXT, total: decimal(9, 2) }, orders),
      table(['cased', 'both', 'ORDERS'], { a: TEXT, A: TEXT }, [['x', 'y']]),
      table(['withheld'], {}, [[], []]),
      ...Object.entries(VALUES).map(([name, [v, values]]) =>
        table(
          [name],
          { v },
          [...values, null].map((each) => [each]),
        ),
      ),
    ]);
  });
  afterAll(() => sandbox.close());

  test.each(Object.keys(VALUES))('gives back a column of %s', async (name) => {
    const [given, values, storage = given, spelled = values] = VALUES[name];
    const answer = await ask(`FROM "${name}"`);
    expect(answer).toEqual({ columns: [{ name: 'v', storage }], rows: [...spelled, null].map((each) => [each]) });
  });

  test.each([
    ['SELECT sum(total) FROM "shop/orders"; -- all', ['700.70']],
    ['WITH a AS (FROM main.Orders), b AS (FROM A) SELECT id FROM b ORDER BY total DESC', ['3', '2', '1']],
    ['WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3) FROM n', ['1', '2', '3']],
    ['SELECT sum(id) OVER (ORDER BY id) FROM orders ORDER BY id DESC', ['6', '3', '1']],
    ['SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY total) FROM orders', ['200.20']],
    ['FROM range(5) EXCEPT SELECT id FROM orders ORDER BY 1 DESC', ['4', '0']],
    ["PIVOT (SELECT region, id FROM orders) ON region IN ('eu') USING sum(id)", ['3']],
    ["SELECT 'it''s;', 1e999, current_date > DATE '2000-01-01', NULL", ["it's;,inf,true,"]],
    ['SELECT sum(x) FROM "list of numerics", unnest(v) AS u(x)', ['1234567890123456791.25']],
    ['SELECT v.at[1] FROM "struct" LIMIT 1', ['2026-01-02 02:00:00+00']],
    ['SELECT a, A_1, (SELECT count(*) FROM withheld) FROM cased', ['x,y,2']],
    ['SELECT count(*) FROM (FROM orders USING SAMPLE 2 ROWS (reservoir, 1))', ['2']],
  ])('answers %s', async (statement, expected) => expect(await rows(statement)).toEqual(expected));

  test('makes the names of columns distinct', async () => {
    const answer = await ask('SELECT 1 AS a, 2 AS a, 3 AS a_1, 4 AS a');
    expect(answer.columns.map(({ name }) => name)).toEqual(['a', 'a_2', 'a_1', 'a_3']);
    expect(answer.rows).toEqual([['1', '2', '3', '4']]);
  });

  test.each([
    ...[
      '',
      'DROP VIEW orders',
      'SELECT 1; SELECT 2',
      'SET threads = 2',
      'EXPLAIN SELECT 1',
      'SELEC 1',
      'FROM (SHOW TABLES)',
    ].map((sql) => [sql, 'one SELECT']),
    ...[
      "FROM 'orders.csv'",
      'FROM "both"',
      'FROM _fluid_rows0',
      'FROM information_schema.tables',
      'WITH pg_settings AS (FROM pg_settings) FROM pg_settings',
      'WITH RECURSIVE pg_settings AS (FROM pg_settings UNION FROM pg_settings) FROM pg_settings',
      'FROM (WITH pg_settings AS (SELECT 1) SELECT 1), pg_settings',
      'WITH "duc\u212adb_views" AS (SELECT 1) FROM duckdb_views',
    ].map((sql) => [sql, '"orders"']),
    ...["FROM query('SELECT 1')", "FROM read_text('orders.csv')", 'SELECT (FROM enable_logging())'].map((sql) => [
      sql,
      'generate_series',
    ]),
    ...[
      `SELECT ('threads')."Current_Setting"()`,
      "SELECT getenv('A')",
      'SELECT 1 ORDER BY setseed(0)',
      'SELECT random()',
      'SELECT sum(1) EXPORT_STATE',
    ].map((sql) => [sql, 'not allowed']),
    ['FROM orders USING SAMPLE 1', 'seed'],
    ['SELECT $1', 'parameters'],
    ['SELECT 1\0; SELECT 2', 'NUL'],
    ['SELECT totl FROM orders', '"total"'],
    ['SELECT CAST(region AS INT) FROM orders', "'eu'"],
    [`SELECT ${'1+'.repeat(2000)}1`, 'depth'],
  ])('refuses %.70s', async (statement, advice) => {
    const error = await ask(statement).catch((each) => each);
    expect(error).toBeInstanceOf(QueryError);
    expect(error.message).toContain(advice);
    expect(await rows('SELECT count(*) FROM orders')).toEqual(['3']);
  });

  test.each([
    [{ rows: 3, bytes: 6 }, 3, undefined],
    [{ rows: 2, bytes: 4 }, 2, 'rows'],
    [{ rows: 3, bytes: 5 }, 2, 'bytes'],
    [{ rows: 3, bytes: 1 }, 0, 'bytes'],
    [{ rows: 0 }, 0, 'rows'],
  ])('cuts at %j', async (limits, count, cutBy) => {
    const answer = await ask("SELECT 'é', NULL FROM orders", limits);
    expect([answer.rows.length, answer.cutBy]).toEqual([count, cutBy]);
  });

  test('cuts an endless result, and keeps the order of a long one', async () => {
    expect(await ask('FROM range(1000000000000000)', { rows: 2 })).toMatchObject({
      rows: [['0'], ['1']],
      cutBy: 'rows',
    });
    const { rows: found } = await ask('FROM range(10000, 20000) ORDER BY 1 DESC', { rows: 9000, bytes: 25_000 });
    expect(found.join()).toBe(Array.from({ length: 5000 }, (_, index) => 19_999 - index).join());
  });

  test('is ended by memory that DuckDB does not count', async () => {
    await expect(ask("SELECT length(repeat('ab', 1000000000))")).rejects.toMatchObject({ code: 'out-of-resources' });
    expect(sandbox.isOpen).toBe(false);
  });
});

test('a statement is stopped by its signal', async () => {
  const sandbox = await open([]);
  onTestFinished(() => sandbox.close());
  const slow = "SELECT levenshtein(repeat('a', 1000000), repeat('b', 1000000))";
  await expect(sandbox.query(slow, { rows: 1, bytes: 9 }, AbortSignal.timeout(50))).rejects.toMatchObject({
    code: 'interrupted',
  });
  expect(sandbox.isOpen).toBe(false);
});

test('loading passes on the error of its rows, and heeds its signal while they stall', async () => {
  const failing = (next) => [{ names: ['t'], columns: [], rows: { [Symbol.asyncIterator]: () => ({ next }) } }];
  const error = new Error('The source has gone.');
  await expect(open(failing(() => Promise.reject(error)))).rejects.toBe(error);
  const stalled = open(
    failing(() => new Promise(() => {})),
    { signal: AbortSignal.timeout(20) },
  );
  await expect(stalled).rejects.toMatchObject({ code: 'interrupted' });
});

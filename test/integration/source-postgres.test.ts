import { beforeAll, describe, expect, it } from 'vitest';
import { counts, ID, NOTE } from '../support/landing.js';
import { needsPostgres } from '../support/servers/postgres.js';
import {
  expectExact,
  landValues,
  readerOf,
  rejectedIn,
  serverSourceSuite,
  tableSourceSuite,
} from '../support/source-suite.js';

describe('a PostgreSQL source', () => {
  const server = needsPostgres();
  const run = (script) => server.psql(`SET TimeZone = 'UTC'; SET DateStyle = 'ISO'; ${script}`);
  const connection = () => ({ host: '127.0.0.1', port: server.port, database: 'postgres', user: 'tests' });
  const database = { run, source: () => ({ kind: 'postgres', connection: connection() }) };
  const reading = readerOf(database);
  beforeAll(() => {
    server.psql?.(`CREATE TABLE one AS SELECT 1 AS id, 'a' AS note;
      CREATE TABLE many AS SELECT id, md5(id::text) AS note FROM generate_series(1, 100000) AS id;
      CREATE VIEW failing AS SELECT (note || 'nn@example.com')::int AS id, note FROM one;
      CREATE ROLE reader LOGIN PASSWORD 'hush/hush'; GRANT SELECT ON one TO reader`);
  });

  tableSourceSuite({ ...database, types: { time: 'TIMESTAMPTZ', foldedText: 'TEXT COLLATE "en-x-icu"' } });
  serverSourceSuite(database);

  it('keeps every value exact', async () => {
    await expectExact(database, [
      [
        'NUMERIC(38,10)',
        'decimal(38,10)',
        "'1234567890123456789012345678.0123456789'",
        '1234567890123456789012345678.0123456789',
      ],
      ['BIGINT', 'bigint', '-9223372036854775808', '-9223372036854775808'],
      ['FLOAT8', 'double', '0.30000000000000004', '0.30000000000000004'],
      ['FLOAT4', 'float32', '0.1', '0.1'],
      ['TIMESTAMPTZ', 'timestamp', "'2026-03-01 10:00:00.123456+05:30'", '2026-03-01 04:30:00.123456'],
      ['TIMESTAMP', 'timestamp', "'2026-03-01 10:00:00.000001'", '2026-03-01 10:00:00.000001'],
      ['DATE', 'date', "'2026-03-01'", '2026-03-01'],
      ['TIME', 'time', "'23:59:59.999999'", '23:59:59.999999'],
      ['BOOLEAN', 'boolean', 'false', 'false'],
      ['BYTEA', 'binary', "'\\x00ff5c'", '\\x00\\xFF\\x5C'],
      ['BYTEA', 'binary', "''", ''],
      [
        'JSONB',
        'json',
        `'{"a": [1.23456789012345678901, 9007199254740993, "\\n"]}'`,
        '{"a": [1.23456789012345678901, 9007199254740993, "\\n"]}',
      ],
      ['TEXT[]', 'array', "ARRAY['a,b', '', NULL]", '["a,b","",null]'],
      ['NUMERIC[]', 'array', 'ARRAY[1.23456789012345678901]', '[1.23456789012345678901]'],
      ['UUID', 'uuid', "'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'", 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'],
      ['MONEY', 'decimal(10,2)', '1234.5', '1234.50'],
      ['INET', 'string', "'127.0.0.1'", '127.0.0.1'],
      ['TEXT', 'string', "E'\\x01\\x02\\\\N\\r\\n\\\\.'", '\x01\x02\\N\r\n\\.'],
    ]);
  });

  it('leaves it to the write path to reject a bad value, which the DLQ then has as it was', async () => {
    const place = await landValues(database, [
      ['NUMERIC', 'decimal(5,2)', '1.5', "'NaN'", '1.005'],
      ['DATE', 'date', "'2026-01-01'", 'NULL', 'NULL', "'infinity'", "'0044-03-15 BC'"],
    ]);
    expect(place.landed).toEqual([['1.50', '2026-01-01']]);
    const values = (await rejectedIn(place)).map(({ record }) => record.c0 ?? record.c1);
    expect(values.sort()).toEqual(['0044-03-15 BC', '1.005', 'NaN', 'infinity']);
  });

  it('lands a row that is longer than the limit for files', async () => {
    const { landed } = await landValues(database, [['TEXT', 'string', "repeat('x', 40000000)"]], 'id, length(c0)');
    expect(landed).toEqual([['40000000']]);
  });

  it('finds a table by its schema, by the list of schemas, and under names that need quotes', async () => {
    run(`CREATE SCHEMA "o'dd"; CREATE SCHEMA other; CREATE TABLE "o'dd"."T"";x" AS SELECT 1 AS id, 'odd' AS note;
      CREATE TABLE other.same AS SELECT 1 AS id, 'other' AS note; CREATE TABLE same AS SELECT 1 AS id, 'public' AS note`);
    for (const [stream, more, note] of [
      [`o'dd.T";x`, {}, 'odd'],
      ['other.same', {}, 'other'],
      ['same', {}, 'public'],
      ['same', { schemas: ["o'dd", 'other'] }, 'other'],
      ['same', { schema: 'other' }, 'other'],
    ]) {
      const { apply, rows } = reading([stream], more);
      expect(counts(await apply())).toEqual([1, 1, 0, 0]);
      expect(await rows()).toEqual([['1', note]]);
    }
  });

  it('reads the columns that the role may, and refuses a declared one that it may not', async () => {
    run("CREATE TABLE kept AS SELECT 1 AS id, 'a' AS note, 'x' AS closed; GRANT SELECT (id, note) ON kept TO reader");
    const declaring = (schema) =>
      reading(['kept'], { user: 'reader', secretRef: 'env://KEY' }, { schema }, { KEY: 'hush/hush' }).apply();
    expect(counts(await declaring([ID, NOTE]))).toEqual([1, 1, 0, 0]);
    expect(await declaring([ID, { ...NOTE, name: 'closed' }])).toMatchObject({ error_code: 'access-denied' });
  });
});

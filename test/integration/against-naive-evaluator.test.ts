import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { check } from '../../src/index.js';
import { evaluate } from '../support/naive-evaluator.js';
import { odcs, workspace, writeParquet } from '../support/workspace.js';

const RUNS = Number(process.env.PROPERTY_RUNS ?? 80);
const SEED = Number(process.env.PROPERTY_SEED ?? 20_260_628);

const pick = (list) => fc.constantFrom(...list.split(' '));
const some = (fields) => fc.record(fields, { requiredKeys: [] });
const small = fc.integer({ min: -4, max: 12 }).map(String);
const junk = fc.constantFrom(
  '',
  ' 7',
  '7 ',
  'x',
  '1,5',
  '0x10',
  '1_000',
  'nan',
  'inf',
  '-',
  '.',
  '1e',
  '٣',
  '"',
  'a\nb',
  'epoch',
);

const wholes = fc.oneof(
  small,
  pick('127 128 -128 -129 255 256 65536 9007199254740992 9007199254740993 9223372036854775807 -9223372036854775808'),
);
const cents = fc.oneof(small, pick('0.1 0.2 0.3 0.25 1.5 -1.5 0.005 1.005 999.99 1000 -999.99 2.675 12345678901.234'));
const moments = pick(
  '2026-02-28T23:59:59 2026-03-01T00:00:00 2026-03-01T00:00:00.000001 1969-12-31T23:59:59.5 2024-02-29T12:00:00',
);
const days = pick('2026-02-28 2026-03-01 2024-02-29 1969-12-31');

const numbers = fc.oneof(
  wholes,
  cents,
  pick(
    '007 +5 -0 5. .5 1.0 1.50 1e2 1E-2 15e-1 0.30000000000000004 0.29999999999999999999 0.30000000000000000001 1.00000000000000000001',
  ),
  pick(
    '9223372036854775808 18446744073709551616 170141183460469231731687303715884105728 12345678901234567.89 -1e-30 1e30',
  ),
  junk,
);
const times = fc.oneof(
  moments,
  days,
  fc
    .tuple(
      days,
      fc.constantFrom('T', ' ', 't'),
      pick('00:00 00:00:00 23:59:59 24:00:00 09:60:00 9:00:00 00:00:00.000000001 01:00:00,5'),
      fc.constantFrom('', 'Z', 'z', '+01:00', '-0130', '+09', ' junk'),
    )
    .map((parts) => parts.join('')),
  pick('2026-02-29 2026-13-01 2026/03/01 26-03-01 2026-3-1 infinity'),
  junk,
);
const words = fc.oneof(
  fc.string({
    unit: fc.constantFrom('a', 'b', 'A', '1', ' ', 'é', '𠮷', ',', '"', "'", '\n', '\r', '\u00a0', '\\'),
    maxLength: 4,
  }),
  small,
);

const numberBounds = (limits) => ({
  minimum: limits,
  maximum: limits,
  exclusiveMinimum: limits,
  exclusiveMaximum: limits,
});
const timeBounds = numberBounds(pick('2026-03-01 2026-03-01T00:00:00Z 2026-03-01T01:00:00+01:00 1970-01-01'));
const limits = fc.oneof(wholes, cents);

/** For each logical type: its options, any text, and the Parquet types with the texts that they can hold. */
const KINDS = {
  integer: {
    options: {
      ...numberBounds(limits),
      multipleOf: pick('2 3 0.5 2.5 1000'),
      format: pick('i8 u8 i32 i64 u64 i128 u128'),
    },
    texts: numbers,
    listable: small,
    native: [
      ['BIGINT', wholes],
      ['TINYINT', small],
      ['DECIMAL(18,3)', cents],
      ['DOUBLE', cents],
    ],
  },
  number: {
    options: { ...numberBounds(limits), multipleOf: pick('0.1 0.25 0.005 3 1e-20') },
    physicalType: pick('DECIMAL(5,2) DECIMAL(3,0) DECIMAL(2,2) DECIMAL(18,3) DECIMAL(30,20)'),
    texts: numbers,
    listable: cents,
    native: [
      ['BIGINT', wholes],
      ['DECIMAL(18,3)', cents],
      ['DECIMAL(38,10)', fc.oneof(cents, wholes)],
      ['DOUBLE', cents],
      ['FLOAT', pick('0.1 0.3 1.5 1000 2.675')],
    ],
  },
  string: {
    options: {
      minLength: fc.nat(3),
      maxLength: fc.nat(3),
      pattern: pick('^a b$ ^.$ ^\\S+$ \\s \\d ^(?!a) (.)\\1 ^[^a]*$ \\p{L}{2} \\ba ^(a|é)*$'),
    },
    texts: words,
    listable: words,
    native: [['INTEGER', small]],
  },
  boolean: {
    options: {},
    texts: fc.oneof(pick('true false TRUE f T 1 0 yes 2'), junk),
    listable: pick('true false'),
    native: [['BOOLEAN', pick('true false')]],
  },
  date: {
    options: timeBounds,
    texts: times,
    listable: days,
    native: [
      ['DATE', days],
      ['TIMESTAMP', moments],
    ],
  },
  timestamp: {
    options: { ...timeBounds, timezone: fc.boolean() },
    texts: times,
    listable: moments,
    native: [
      ['TIMESTAMP', moments],
      ['TIMESTAMP_NS', moments],
      ['DATE', days],
    ],
  },
};

const threshold = fc.oneof(
  fc.tuple(
    pick('mustBe mustNotBe mustBeGreaterThan mustBeGreaterOrEqualTo mustBeLessThan mustBeLessOrEqualTo'),
    fc.constantFrom(0, 1, 2, 25, 33.3, 50),
  ),
  fc.tuple(pick('mustBeBetween mustNotBeBetween'), fc.constantFrom([0, 2], [1, 50])),
);

function columnOf(logicalType, format) {
  const { options, physicalType, texts, listable, native } = KINDS[logicalType];
  const list = fc.array(listable, { minLength: 1, maxLength: 7 });
  const metric = fc
    .tuple(pick('nullValues duplicateValues invalidValues rowCount'), pick('rows percent'), threshold, list)
    .map(([name, unit, [operator, limit], validValues]) => [
      {
        metric: name,
        [operator]: limit,
        ...(name !== 'rowCount' && { unit }),
        ...(name === 'invalidValues' && { arguments: { validValues } }),
      },
    ]);
  const flag = fc.constant(true);
  const property = some({
    required: flag,
    unique: flag,
    primaryKey: flag,
    logicalTypeOptions: some(options),
    enum: list.map((values) => values.map((value) => ({ value }))),
    quality: metric,
    ...(physicalType && { physicalType }),
  });
  return fc.constantFrom(['VARCHAR', texts], ...(format === 'parquet' ? native : [])).chain(([stored, values]) =>
    fc.record({
      stored: fc.constant(stored),
      property: property.map((rest) => ({ ...rest, logicalType })),
      cells: fc.array(fc.option(values, { freq: 7 }), { minLength: 12, maxLength: 12 }),
    }),
  );
}

const quoted = (text) => `'${text.replaceAll("'", "''")}'`;
const isJsonNumber = (text) => /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i.test(text);

/** A first column that is never null keeps a row of nulls from being a blank line. */
const WRITERS = {
  csv: (folder, columns, rows) => {
    const field = (text) => (text === null ? '' : /^$|[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
    const lines = [['n', ...columns.map((_, at) => `c${at}`)], ...rows.map((row, index) => [index, ...row.map(field)])];
    writeFileSync(join(folder, 'd.csv'), lines.map((line) => `${line.join(',')}\n`).join(''));
  },
  jsonl: (folder, columns, rows) => {
    const value = (text, at) =>
      ['integer', 'number'].includes(columns[at].property.logicalType) && isJsonNumber(text)
        ? text
        : JSON.stringify(text);
    writeFileSync(
      join(folder, 'd.jsonl'),
      rows.map((row) => `{${row.map((text, at) => `"c${at}": ${value(text, at)}`).join(', ')}}\n`).join(''),
    );
  },
  parquet: (folder, columns, rows) => {
    const lists = columns.map(
      ({ stored }, at) =>
        `unnest(CAST([${rows.map((row) => (row[at] === null ? 'NULL' : quoted(row[at])))}] AS ${stored}[])) AS c${at}`,
    );
    return writeParquet(folder, 'd.parquet', `SELECT ${lists}`);
  },
};

test.each(Object.keys(WRITERS))(
  'the verdicts on %s are those of a naive evaluator, for random contracts and data',
  async (format) => {
    const cwd = workspace();
    const anyColumn = fc.constantFrom(...Object.keys(KINDS)).chain((kind) => columnOf(kind, format));
    const kindsSeen = new Set();

    const property = fc.asyncProperty(
      fc.array(anyColumn, { minLength: 1, maxLength: 4 }),
      fc.constantFrom(12, 12, 12, 4, 1, 0),
      async (columns, count) => {
        const properties = columns.map((each, at) => ({ ...each.property, name: `c${at}` }));
        const rows = Array.from({ length: count }, (_, index) => columns.map(({ cells }) => cells[index]));
        writeFileSync(join(cwd, 'c.json'), JSON.stringify(odcs(properties)));
        await WRITERS[format](cwd, columns, rows);

        const result = await check('c.json', { cwd, data: [`d.${format}`] });
        const naive = Object.entries(evaluate(properties, rows, format));
        const notPassed = result.rules.filter(({ status }) => status !== 'passed');
        const found = notPassed.map(({ id, kind, status, violations, samples, reason }) => {
          const isMetric = /Values|rowCount/.test(kind);
          return [id, status === 'failed' ? [violations, isMetric ? [] : samples.map(({ row }) => row)] : reason];
        });
        expect(Object.fromEntries(found)).toEqual(
          Object.fromEntries(
            naive.map(([id, numbers]) => [id, numbers === 'once' ? [1, []] : [numbers.length, numbers.slice(0, 5)]]),
          ),
        );
        expect([result.rows, result.exitCode]).toEqual([count, naive.length > 0 ? 1 : 0]);
        for (const { kind } of notPassed) kindsSeen.add(kind);
      },
    );
    await fc.assert(property, { seed: SEED, numRuns: RUNS, endOnFailure: true });
    expect(kindsSeen.size).toBeGreaterThanOrEqual(15);
  },
);

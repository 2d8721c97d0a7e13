import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { check } from '../../src/index.js';
import { checkCsv } from '../support/checking.js';
import { column, odcs, workspace } from '../support/workspace.js';

const RUNS = Number(process.env.PROPERTY_RUNS ?? 100);
const SEED = Number(process.env.PROPERTY_SEED ?? 20_260_628);

test('a CSV file that DuckDB reads directly gives the rows that it would give once mended', async () => {
  // Every row breaks this rule, so the rejects are the file as it was read.
  const cwd = workspace({
    'c.yaml': odcs([column('a', 'string'), column('b', 'string'), column('absent', 'string', { required: true })]),
  });
  const sound = fc.constantFrom('x', 'é', '', '"x"', '""', '"a,b"', '"a""b"', '"a\nb"', '"a\r\nb"');
  const odd = fc.string({ unit: fc.constantFrom('x', '"', '"', ' ', ',', '\t', '\\', '#'), maxLength: 5 });
  const field = fc.oneof({ arbitrary: sound, weight: 3 }, { arbitrary: odd, weight: 2 });
  const line = fc.oneof({ arbitrary: fc.tuple(field, field).map(String), weight: 9 }, { arbitrary: field, weight: 1 });

  async function read(text) {
    writeFileSync(join(cwd, 'd.csv'), text);
    const { rows } = await check('c.yaml', { cwd, data: ['d.csv'], rejects: 'out.jsonl' });
    const rejects = readFileSync(join(cwd, 'out.jsonl'), 'utf8')
      .split('\n')
      .filter(Boolean)
      .map((each) => JSON.parse(each));
    expect(rejects).toHaveLength(rows);
    return rejects.map(({ row, record, text: unread }) => [row, record ?? unread]);
  }

  const property = fc.asyncProperty(
    fc.array(line, { minLength: 1, maxLength: 3 }),
    fc.constantFrom('\n', '\r\n', '\r'),
    fc.boolean(),
    async (lines, end, isEnded) => {
      const file = ['a,b', ...lines].join(end) + (isEnded ? end : '');
      // A line above the header sends the file to the mender.
      expect(await read(file)).toEqual(await read(`\n${file}`));
    },
  );
  await fc.assert(property, { seed: SEED, numRuns: RUNS, endOnFailure: true });
});

test.each([
  ['alone', { 1000: '1,a,' }],
  ['beside a short row', { 1000: '1,a,', 1001: '1' }],
  ['beside an empty line', { 1000: '1,a,', 1001: '' }],
  ['in the line that ends the first stretch', { 144960: '1,aaaaaaaaaaaaaaaaaaaa,' }],
  ['in the line after it', { 144961: '1,a,' }],
  ['in the last line', { 399999: '1,a,' }],
])('a surplus empty field %s is found in a large file whose last column is null', async (_, odd) => {
  const rows = Array.from({ length: 400_000 }, (__, index) => odd[index] ?? `${index},`);
  const result = await checkCsv(
    odcs([column('id', 'integer'), column('note', 'string')]),
    `id,note\n${rows.join('\n')}\n`,
  );
  expect(result.rules[0].samples.map(({ value }) => value)).toEqual(Object.values(odd).filter(Boolean));
});

test('a file larger than the chunks that it is mended in keeps every row', async () => {
  const rows = Array.from({ length: 300_000 }, (_, index) =>
    index % 100_000 === 99_999 ? `${index},a,` : `${index},"é${'x'.repeat(index % 50)}\r\n"`,
  );
  const result = await checkCsv(
    odcs([
      column('id', 'integer', { primaryKey: true }),
      column('note', 'string', { logicalTypeOptions: { pattern: '^éx*\r\n$' } }),
    ]),
    `id,note\r\n${rows.join('\r\n')}`,
  );
  expect([result.rows, result.violations]).toEqual([300_000, 3]);
  expect(result.rules[0].samples.map(({ row, line }) => [row, line])).toEqual([
    [100_000, 200_000],
    [200_000, 399_999],
    [300_000, 599_998],
  ]);
});

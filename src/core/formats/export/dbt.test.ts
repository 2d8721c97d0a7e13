import { load } from 'js-yaml';
import { expect, test } from 'vitest';
import {
  datasets,
  duckdbWith,
  exported,
  keyPart,
  lossesOf,
  ODDITIES,
  oneOf,
  SHOP,
} from '../../../../test/support/exporting.js';
import { column, odcs } from '../../../../test/support/workspace.js';

const sourceOf = (contract) => load(exported('dbt', contract).text).sources[0];

test('a table has its physical names, types, key and tests', () => {
  const [lines] = sourceOf(SHOP).tables;
  const columns = Object.fromEntries(lines.columns.map((each) => [each.name, each]));
  expect(lines).toMatchObject({ identifier: 'lines', meta: { primary_key: ['order_id', 'line'] } });
  expect(columns.price.data_type).toBe('DECIMAL(12,2)');
  expect(columns.serial.data_tests).toEqual(['unique']);
  expect(columns.state.data_tests).toEqual([{ accepted_values: { arguments: { values: ['open', 'paid'] } } }]);
  expect(columns.order_id.data_tests).toEqual([
    'not_null',
    { relationships: { arguments: { to: "source('c', 'orders')", field: '"id"' } } },
  ]);
});

test("a composite key's expression is equal only for equal keys, and null for a partial one", async () => {
  const [table] = sourceOf(odcs([column('a', 'string', keyPart(1)), column('b', 'string', keyPart(2))])).tables;
  const key = table.data_tests[0].unique.arguments.column_name;
  const rows = "('a', 'bc'), ('ab', 'c'), ('a1:b', ''), ('a', 'b0:'), ('a', 'bc'), ('a', NULL)";
  const run = await duckdbWith('');
  expect(await run(`SELECT count(${key})::int, count(DISTINCT ${key})::int FROM (VALUES ${rows}) t(a, b)`)).toEqual([
    [5, 4],
  ]);
});

test("no user's text opens Jinja", () => {
  for (const contract of [SHOP, ODDITIES]) {
    const { text } = exported('dbt', contract);
    expect(text.replace(/^ *column_name: .*$/gm, '')).not.toMatch(/\{\{ 1|\{%|- var\(/);
  }
});

test('values that dbt would misquote or round are given as SQL', () => {
  const { tables } = sourceOf(
    odcs([column('s', 'string', oneOf("it's")), column('n', 'integer', oneOf(1, '9007199254740993'))]),
  );
  expect(tables[0].columns.map(({ data_tests }) => data_tests[0].accepted_values.arguments)).toEqual([
    { values: ["'it''s'"], quote: false },
    { values: [1, '9007199254740993'], quote: false },
  ]);
});

test('the server chooses the schema and the dialect', () => {
  const servers = [{ server: 'prod', type: 'snowflake', account: 'a', database: 'd', schema: 'SALES' }];
  expect(sourceOf(odcs([{ name: 'n', physicalType: 'decimal(5,2)' }], {}, { servers }))).toMatchObject({
    schema: 'SALES',
    tables: [{ identifier: 'T', columns: [{ name: 'N', data_type: 'NUMBER(5,2)' }] }],
  });
});

test('a composite foreign key is listed as dropped', () => {
  const properties = [column('a', 'string'), column('b', 'string')];
  const child = { name: 'kid', properties, relationships: [{ from: ['kid.a', 'kid.b'], to: ['p.a', 'p.b'] }] };
  expect(lossesOf(exported('dbt', datasets(child, { name: 'p', properties })), 'kid')).toEqual([
    expect.stringMatching(/^dropped.*foreign key \(a, b\)/),
  ]);
});

import { describe, expect, test } from 'vitest';
import { checkCsv, checkJsonLines, checkParquet, outcomes, ruleOf, sampleRows } from '../support/checking.js';
import { column, jsonLines, odcs } from '../support/workspace.js';

const grams = column('grams', 'integer', { required: true, logicalTypeOptions: { minimum: 1 } });
const contract = odcs([
  column('address', 'object', {
    logicalTypeOptions: { minProperties: 2, required: ['zip'] },
    properties: [column('city', 'string', { required: true }), column('zip', 'string')],
  }),
  column('boxes', 'array', {
    logicalTypeOptions: { maxItems: 2 },
    items: { logicalType: 'object', properties: [grams] },
  }),
  column('tags', 'array', {
    logicalTypeOptions: { uniqueItems: true, minItems: 1 },
    items: { logicalType: 'string', logicalTypeOptions: { pattern: '^(?!x)' } },
  }),
  column('stock', 'map', {
    map: {
      key: { logicalType: 'string', logicalTypeOptions: { maxLength: 3 } },
      value: { logicalType: 'array', items: { logicalType: 'integer', logicalTypeOptions: { maximum: 9 } } },
    },
  }),
  column('embedding', 'vector', { logicalTypeOptions: { dimensions: 2, normalized: true } }),
]);
const rows = [
  {
    address: { city: 'Oslo', zip: '0150' },
    boxes: [{ grams: 5 }],
    tags: ['a', 'b'],
    stock: { AMS: [1, 9] },
    embedding: [0.6, 0.8],
  },
  { address: null, boxes: null, tags: null, stock: null, embedding: null },
  {
    address: { zip: '1' },
    boxes: [{ grams: 5 }, { grams: 0 }, { grams: -1 }],
    tags: ['a', 'a'],
    stock: { OSLO: [1] },
    embedding: [1, 1],
  },
  { address: { city: 'Oslo' }, boxes: [null, {}], tags: [], stock: { AMS: [], LIS: [3, 10] }, embedding: [1, 0, 0] },
  { address: null, boxes: [], tags: ['xy'], stock: {}, embedding: [1, null] },
];
const TYPES =
  'address STRUCT(city TEXT, zip TEXT), boxes STRUCT(grams INT)[], tags TEXT[], stock MAP(TEXT, INT[]), embedding FLOAT[]';

const FORMATS = {
  'JSON Lines': (used = contract) => checkJsonLines(used, jsonLines(...rows)),
  'JSON in CSV cells': (used = contract) => {
    const cell = (value) => (value === null ? '' : `"${JSON.stringify(value).replaceAll('"', '""')}"`);
    return checkCsv(
      used,
      [`n,${Object.keys(rows[0])}`, ...rows.map((row, n) => `${n},${Object.values(row).map(cell)}`)].join('\n'),
    );
  },
  Parquet: (used = contract) =>
    checkParquet(
      used,
      `SELECT unnest(json_transform('${JSON.stringify(rows)}', '"STRUCT(${TYPES})[]"'), max_depth := 2)`,
    ),
};

test.each(Object.keys(FORMATS))('objects, arrays, maps and vectors give the same verdicts in %s', async (format) => {
  const result = await FORMATS[format]();
  const broken = Object.fromEntries(Object.keys(outcomes(result)).map((id) => [id, sampleRows(result, id)]));
  expect(broken).toEqual({
    't.address.minProperties': [3, 4],
    't.address.city.required': [3],
    't.address.zip.required': [4],
    't.boxes.maxItems': [3],
    't.boxes.grams.required': [4],
    't.boxes.grams.minimum': [3],
    't.tags.uniqueItems': [3],
    't.tags.minItems': [4],
    't.tags[].pattern': [5],
    't.stock.key.maxLength': [3],
    't.stock.value[].maximum': [4],
    't.embedding.dimensions': [4],
    't.embedding.normalized': [3],
    't.embedding[].required': [5],
  });
  expect(ruleOf(result, 't.boxes.grams.minimum')).toMatchObject({
    columns: ['boxes.grams'],
    violations: 1,
    samples: [{ value: '0' }],
  });
});

describe('nested values', () => {
  test('a parent of the wrong type breaks only its own type rule', async () => {
    const result = await checkJsonLines(
      contract,
      jsonLines({ ...rows[0], address: 'Oslo', boxes: { grams: 0 }, stock: [1], embedding: ['a', 1] }),
    );
    expect(outcomes(result)).toEqual({
      't.address.type': 1,
      't.boxes.type': 1,
      't.stock.type': 1,
      't.embedding[].type': 1,
    });
  });

  test("Parquet's JSON columns are read as JSON", async () => {
    const texts = `SELECT CAST(unnest([e' \\n{"grams": 0}', 'null', '[]']) AS JSON) AS box`;
    const result = await checkParquet(odcs([column('box', 'object', { properties: [grams] })]), texts);
    expect(outcomes(result)).toEqual({ 't.box.type': 1, 't.box.grams.minimum': 1 });
  });

  test('rules reach any depth', async () => {
    const leaf = column('on', 'date', { logicalTypeOptions: { format: 'dd/MM/yyyy', minimum: '2026-01-01' } });
    const deep = column('a', 'array', {
      items: {
        logicalType: 'array',
        items: { logicalType: 'object', properties: [column('b', 'object', { properties: [leaf] })] },
      },
    });
    const row = (on) => ({ a: [[], [{ b: null }, { b: { on } }]] });
    const result = await checkJsonLines(
      odcs([deep]),
      jsonLines(row('02/01/2026'), row('31/12/2025'), row('2026-01-02')),
    );
    expect(outcomes(result)).toEqual({ 't.a.b.on.minimum': 1, 't.a.b.on.type': 1 });
  });

  test('a physical type describes the items that the contract does not', async () => {
    const result = await checkJsonLines(
      odcs([column('a', 'array', { physicalType: 'ARRAY<STRUCT<n: TINYINT>>' })]),
      jsonLines({ a: [{ n: 1 }] }, { a: [{ n: 300 }] }),
    );
    expect(outcomes(result)).toEqual({ 't.a.n.type': 1 });
  });

  test('uniqueItems compares objects whatever the order of their keys', async () => {
    const lines = '{"a":[{"x":1,"y":[2]},{"y":[2.0],"x":1}]}\n{"a":[{"x":1},{"x":"1"}]}\n';
    const result = await checkJsonLines(
      odcs([column('a', 'array', { logicalTypeOptions: { uniqueItems: true } })]),
      lines,
    );
    expect(sampleRows(result, 't.a.uniqueItems')).toEqual([1]);
  });

  test('unique beneath an array spans rows, and counts a row once', async () => {
    const lines = column('lines', 'array', {
      items: { logicalType: 'object', properties: [column('id', 'integer', { unique: true })] },
    });
    const row = (...ids) => ({ lines: ids.map((id) => ({ id })) });
    const result = await checkJsonLines(odcs([lines]), jsonLines(row(1, 2), row(3), row(1, 2), row(4, 4)));
    expect([outcomes(result), sampleRows(result, 't.lines.id.unique')]).toEqual([{ 't.lines.id.unique': 2 }, [3, 4]]);
  });

  test("a vector's elements keep to their type", async () => {
    const vector = (name, elementType) =>
      column(name, 'vector', { logicalTypeOptions: { dimensions: 1, elementType } });
    const result = await checkJsonLines(
      odcs([vector('i', 'int8'), vector('b', 'binary'), vector('h', 'float16')]),
      jsonLines({ i: [127], b: [1], h: [65504] }, { i: [128], b: [2], h: [70000] }),
    );
    expect(outcomes(result)).toEqual({ 't.i[].type': 1, 't.b[].type': 1, 't.h[].elementType': 1 });
  });
});

test.each(Object.keys(FORMATS))(
  "a contract's SQL sees nested values under their declared types in %s",
  async (format) => {
    const answers = {
      "SELECT count(*) FROM t WHERE address.city LIKE 'O%' AND length(address.zip) = 4": 1,
      'SELECT sum(len(tags)) FROM t': 5,
      "SELECT count(*) FROM t WHERE list_contains(tags, 'a')": 2,
      "SELECT max(list_max(stock['LIS'])) FROM t": 10,
      'SELECT sum(box.grams) FROM (SELECT unnest(boxes) AS box FROM t)': 9,
    };
    const quality = Object.entries(answers).map(([query, mustBe]) => ({ type: 'sql', query, mustBe }));
    const result = await FORMATS[format](odcs(contract.schema[0].properties, { quality }));
    expect(
      result.rules.filter(({ kind }) => kind === 'sql').map(({ actual, reason }) => reason ?? Number(actual)),
    ).toEqual(Object.values(answers));
  },
);

test('SQL on long numbers inside an array is exact', async () => {
  const quality = [{ id: 'r', type: 'sql', query: 'SELECT sum(list_sum(a)) = 0.3000000003 FROM t', mustBe: true }];
  const result = await checkJsonLines(
    odcs([column('a', 'array', { items: { logicalType: 'number' } })], { quality }),
    '{"a":[0.1000000001,0.2000000002]}',
  );
  expect(outcomes(result)).toEqual({});
});

test('a nested field is found in another case, as a column is', async () => {
  const result = await checkJsonLines(
    odcs([column('box', 'object', { properties: [grams] })]),
    jsonLines({ box: { GRAMS: 0 } }),
  );
  expect(outcomes(result)).toEqual({ 't.box.grams.minimum': 1 });
});

import { expect, test } from 'vitest';
import { exported, lossesOf, ODD_TEXT, ODDITIES, options, SHOP } from '../../../../test/support/exporting.js';
import { ajvWith } from '../../../../test/support/strict-ajv.js';
import { column, odcs } from '../../../../test/support/workspace.js';

const validatorOf = (...properties) => ajvWith(exported('jsonschema', odcs(properties)).text)();

test('Ajv takes the good rows and refuses each bad one', () => {
  const validate = ajvWith(exported('jsonschema', SHOP).text)('lines');
  const isValid = (values) => validate({ order_id: 'o1', line: 1, ...values });
  const good = [
    {},
    { state: null, price: null },
    { price: 19.95, state: 'paid', note: ODD_TEXT, sku: '12-a_Z', day: '2020-02-29' },
  ];
  const bad = [
    { line: null },
    { line: undefined },
    { line: 0 },
    { line: 256 },
    { line: 1.5 },
    { price: 0 },
    { state: 'Paid' },
    { sku: '12-a' },
    { sku: '12-abcd' },
    { sku: '12_abc' },
    { day: '2021-02-29' },
    { at: 'soon' },
    { tags: [1] },
    { tags: ['a', 'b', 'c'] },
  ];
  expect(good.filter((row) => !isValid(row))).toEqual([]);
  expect(bad.filter(isValid)).toEqual([]);
});

test('the digits and the key are carried in comments', () => {
  const result = exported('jsonschema', SHOP);
  const { lines } = JSON.parse(result.text).$defs;
  expect([lines.$comment, lines.properties.price.$comment]).toEqual([
    'primary key: ["order_id","line"]',
    'decimal(12,2)',
  ]);
  expect(lossesOf(result, 'Order lines.price')).toEqual(
    [/^dropped: The multipleOf/, /^carried/].map((each) => expect.stringMatching(each)),
  );
});

test('multipleOf is written only where doubles divide exactly', () => {
  const validate = validatorOf(
    column('cents', 'number', options({ multipleOf: 0.01 })),
    column('quarters', 'number', options({ multipleOf: 0.25 })),
  );
  expect(
    [{ cents: 19.99 }, { cents: 0.07 }, { quarters: 19.75 }, { quarters: 0.3 }].map((row) => validate(row)),
  ).toEqual([true, true, true, false]);
});

test('nested values, untyped ones and times without an offset are validated', () => {
  const validate = validatorOf(
    { name: 'any', required: true },
    column('box', 'object', { properties: [column('grams', 'integer', { required: true })] }),
    { name: 'counts', physicalType: 'map<string,int>' },
    column('clock', 'time'),
    column('local', 'timestamp', options({ timezone: false })),
  );
  expect(
    validate({ any: [], box: { grams: 1 }, counts: { a: 1 }, clock: '09:30:00', local: '2020-01-01T00:00:00' }),
  ).toBe(true);
  const bad = [
    { any: null },
    { box: {} },
    { counts: { a: 'x' } },
    { clock: '25:00' },
    { local: '2020-01-01T00:00:00Z' },
  ];
  expect(bad.filter((row) => validate({ any: 0, ...row }))).toEqual([]);
});

test('a bound keeps every digit', () => {
  const { text } = exported('jsonschema', odcs([column('n', 'integer', options({ maximum: '9007199254740993' }))]));
  expect(text).toContain('"maximum": 9007199254740993');
});

test('odd names and rules that do not fit their type compile in strict mode', () => {
  const validate = ajvWith(exported('jsonschema', ODDITIES).text)('types');
  expect([1, '1', 'a', 'b', null].map((untyped) => validate({ untyped }))).toEqual([true, true, true, false, false]);
});

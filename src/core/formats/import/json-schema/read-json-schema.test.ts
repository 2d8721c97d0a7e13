import { expect, test } from 'vitest';
import { JSON_SCHEMA } from '../../../../../test/support/import-sources.js';
import { broken, imported, refusal } from '../../../../../test/support/importing.js';

const row = (properties, more = {}) => ({ title: 't', type: 'object', properties, ...more });
const schema = (source) => imported('jsonschema', source);

test('good rows pass and each bad one fails, with the digits and the key read from $comment', async () => {
  const result = schema(JSON_SCHEMA);
  const full = {
    total: 0.01,
    kind: 2,
    email: 'a@b.co',
    placed: '2024-01-01T00:00:00Z',
    boxes: [{ grams: 1, inner: {} }],
    counts: { abc: 1 },
  };
  const good = [
    { region: 'EU', no: 1, state: 'new', ...full },
    { region: 'US', no: 1, state: null, total: null, email: null },
  ];
  expect(await broken(result, { orders: good })).toEqual({});
  const faults = [
    { no: 1 },
    { no: 0 },
    { region: 'eu' },
    { state: 'old' },
    { total: 0.001 },
    { total: 0 },
    { kind: 3 },
    { email: 'a' },
    { placed: '2024-01-01T00:00:00' },
    { boxes: [{}] },
    { counts: { abcd: 1 } },
    { counts: { a: 'x' } },
  ];
  const orders = [...good, ...faults.map((fault, index) => ({ ...good[0], no: index + 2, ...fault }))];
  const rules = [
    'no+region.primaryKey',
    'no.minimum',
    'region.pattern',
    'state.enum',
    'total.type',
    'total.exclusiveMinimum',
    'kind.enum',
    'email.format',
    'placed.timezone',
    'boxes.grams.required',
    'counts.key.maxLength',
    'counts.value.type',
  ];
  expect(await broken(result, { orders })).toEqual(Object.fromEntries(rules.map((id) => [`orders.${id}`, 1])));
  expect(result.losses).toMatch(/approximated orders.boxes.item.inner: .*holds itself/);
  expect(result.losses).toMatch(/may now be missing: state\./);
});

test('draft 4 has flags for exclusive bounds and ignores what stands beside $ref, and limits keep their digits', () => {
  const { columns, losses } = schema(`{"$schema": "http://json-schema.org/draft-04/schema#", "title": "t",
    "properties": {"a": {"$ref": "#/definitions/a~1b", "minimum": 5}},
    "definitions": {"a/b": {"type": "integer", "maximum": 9007199254740993, "exclusiveMaximum": true}}}`);
  expect(columns('t').a.promises).toEqual({ maximum: { value: '9007199254740993', isExclusive: true } });
  expect(losses).toContain('beside $ref: minimum');
});

test('an array of rows is one dataset, and $defs alone are a dataset each', () => {
  const rows = schema({ type: 'array', minItems: 1, items: row({ a: true }) });
  expect(rows.draft.datasets).toMatchObject([{ name: 't', columns: [{ name: 'a' }] }]);
  expect(rows.losses).toContain('minItems');
  const { draft } = schema({
    $defs: { a: row({ x: { $ref: '#word' } }), b: row({ y: true }), w: { $anchor: 'word', type: 'string' } },
  });
  expect(draft.datasets).toMatchObject([{ name: 'a', columns: [{ type: { kind: 'string' } }] }, { name: 'b' }]);
});

test.each([
  [{ $ref: 'other.json#/a' }, 'other.json#/a'],
  [{ type: 'string', not: { const: 'x' } }, 'not'],
  [{ type: 'string', format: 'iban' }, 'format iban'],
  [{ type: 'string', pattern: '(' }, 'pattern'],
  [{ type: 'number', minimun: 1 }, 'minimun'],
  [{ type: 'number', multipleOf: 2, allOf: [{ multipleOf: 3 }] }, 'multipleOf'],
  [{ type: ['string', 'number'] }, 'string, number'],
  [
    {
      oneOf: [
        { type: 'string', maxLength: 1 },
        { type: 'string', minLength: 5 },
      ],
    },
    'oneOf',
  ],
  [{ type: 'array', items: [{ type: 'string' }] }, 'items'],
  [{ properties: { b: true }, additionalProperties: false }, 'additionalProperties'],
  [{ enum: [[1], [2]] }, 'enum'],
  [{ enum: ['a', `\${X}`] }, 'variable'],
])('%j is listed as a loss', (property, named) => {
  expect(
    schema(row({ a: property }))
      .losses.split('\n')
      .filter((line) => line.includes(' t.a: '))
      .join(),
  ).toContain(named);
});

test('a $ref that points at nothing is refused at its line, and one that multiplies is refused for its size', () => {
  expect(refusal('jsonschema', '{"properties":\n{"a": {"$ref": "#/no"}}}')).toMatch(/^unreadable-file source:2:/);
  const twice = (index) => ({ allOf: [0, 1].map(() => ({ $ref: `#/$defs/${index + 1}` })) });
  const $defs = { ...Array.from({ length: 40 }, (_, index) => twice(index)), 40: true };
  expect(refusal('jsonschema', row({ a: { $ref: '#/$defs/0' } }, { $defs }))).toMatch(/^limit-exceeded/);
});

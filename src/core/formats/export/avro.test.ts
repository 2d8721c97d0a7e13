import avsc from 'avsc';
import { expect, test } from 'vitest';
import { exported, lossesOf, ODDITIES, SHOP } from '../../../../test/support/exporting.js';
import { column, odcs } from '../../../../test/support/workspace.js';

test('avsc round-trips a row, fills in nulls and refuses what is not listed', () => {
  const lines = avsc.Type.forSchema(JSON.parse(exported('avro', SHOP).text)).types[0];
  const row = { order_id: 'o1', line: 1, price: Buffer.from([7, 207]), state: 'paid', day: 18_262, tags: ['a', null] };
  expect(lines.fromBuffer(lines.toBuffer(row))).toMatchObject({ ...row, note: null, serial: null });
  const changes = [{ state: null }, { state: 'lost' }, { line: null }];
  expect(changes.map((change) => lines.isValid({ ...row, ...change }))).toEqual([true, false, false]);
});

test('the digits and the key survive, and an enum of illegal symbols is listed', () => {
  const result = exported('avro', SHOP);
  const [{ primaryKey, fields }] = JSON.parse(result.text);
  expect(primaryKey).toEqual(['order_id', 'line']);
  expect(fields[2]).toEqual({
    name: 'price',
    type: ['null', { type: 'bytes', logicalType: 'decimal', precision: 12, scale: 2 }],
    default: null,
  });
  expect(lossesOf(result, 'Order lines.note')).toEqual([expect.stringMatching(/^carried: The enum/)]);
});

test('one dataset is a record, in which nested values round-trip', () => {
  const contract = odcs([column('a', 'array', { physicalType: 'array<struct<b:map<string,int>>>' })]);
  const record = avsc.Type.forSchema(JSON.parse(exported('avro', contract).text));
  expect(record.fromBuffer(record.toBuffer({ a: [{ b: { k: 1 } }] })).a[0].b).toEqual({ k: 1 });
});

test('odd names become legal and stay apart, and a legal one keeps its spelling', () => {
  const result = exported('avro', ODDITIES);
  const { types } = avsc.Type.forSchema(JSON.parse(result.text));
  expect(types).toHaveLength(ODDITIES.schema.length);
  const names = types.find(({ name }) => name === 'names').fields.map(({ name }) => name);
  expect(names.slice(0, 7)).toEqual(['a_b_2', 'a_b', 'A_B', 'select', '_1st', '__', '___2']);
  expect(lossesOf(result, 'names.a b')).toEqual([expect.stringMatching(/^approximated.*"a_b_2"/)]);
});

import { expect, test } from 'vitest';
import { AVRO } from '../../../../../test/support/import-sources.js';
import { broken, imported, refusal } from '../../../../../test/support/importing.js';

const record = (name, types, more = {}) => ({
  type: 'record',
  name,
  fields: Object.entries(types).map(([field, type]) => ({ name: field, type })),
  ...more,
});

test('good rows pass and each bad one fails, with decimals, the key and nullable enums kept', async () => {
  const result = imported('avro', AVRO);
  const full = {
    state: 'NEW',
    was: 'PAID',
    total: 1.25,
    placed: '2024-01-01T00:00:00.123Z',
    either: 'x',
    counts: { a: 1 },
  };
  const good = [
    { region: 'EU', no: 1, boxes: [{ grams: 1, inner: {} }], ...full },
    { region: 'US', no: 1, state: null, boxes: [] },
  ];
  expect(await broken(result, { orders: good })).toEqual({});
  const faults = [
    { no: 1 },
    { no: 2 ** 31 },
    { state: 'OLD' },
    { was: 'OLD' },
    { total: 1.255 },
    { boxes: null },
    { boxes: [{}] },
    { counts: { a: 'x' } },
  ];
  const orders = [...good, ...faults.map((fault, index) => ({ ...good[0], no: index + 2, ...fault }))];
  const rules = [
    'no+region.primaryKey',
    'no.type',
    'state.enum',
    'was.enum',
    'total.type',
    'boxes.required',
    'boxes.grams.required',
    'counts.value.type',
  ];
  expect(await broken(result, { orders })).toEqual(Object.fromEntries(rules.map((id) => [`orders.${id}`, 1])));
  expect(result.losses.match(/^\w+ [\w.]+/gm)).toEqual(
    ['hash', 'either', 'boxes.item.inner'].map((name) => `approximated orders.${name}`),
  );
  expect(result.columns('orders').no.description).toBe('Counts from 1');
});

test('a union of records is a dataset each, and a short name means the type in its own namespace', () => {
  const kind = (symbol) => ({ type: 'enum', name: 'Kind', symbols: [symbol] });
  const { draft } = imported('avro', [
    record('a.T', { x: kind('A') }),
    record('T', { x: kind('B'), y: 'Kind', z: 'a.Kind' }, { namespace: 'b' }),
  ]);
  expect(
    draft.datasets.map(({ name, columns }) => [name, ...columns.flatMap(({ promises }) => promises.values)]),
  ).toEqual([
    ['T', 'A'],
    ['T_2', 'B', 'B', 'A'],
  ]);
});

test('an invalid decimal, an undefined type and a key of unknown fields are losses', () => {
  const types = { a: { type: 'bytes', logicalType: 'decimal', precision: 2, scale: 3 }, b: 'far.Away' };
  const { columns, losses } = imported('avro', record('t', types, { primaryKey: ['c'] }));
  expect(columns('t').a.type).toEqual({ kind: 'binary' });
  expect(losses).toMatch(/t\.a: .*decimal.*\n.*far\.Away.*\n.*primary key \(c\)/);
});

test('a field without a type is refused at its line', () => {
  expect(refusal('avro', '{"type": "record", "name": "t", "fields": [\n{"name": "a"}]}')).toMatch(
    /^unreadable-file source:2:/,
  );
});

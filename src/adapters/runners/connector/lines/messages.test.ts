import fc from 'fast-check';
import { expect, it } from 'vitest';
import { membersOf, objectOf, textAt } from './json-text.js';
import { readMessages } from './messages.js';

/** The rows of each stream, as text. */
async function read(chunks) {
  const rows = { a: [], b: [] };
  const spools = Object.fromEntries(Object.entries(rows).map(([name, all]) => [name, { add: (row) => all.push(row) }]));
  const running = { output: chunks, note() {}, failure: (what) => new Error(what) };
  await readMessages(running, { rowAt: ['record'], spoolFor: ({ stream }) => spools[stream], hear() {} });
  return rows;
}

const key = fc.oneof(fc.constantFrom('stream', 'record', 'type', '"}', '\\'), fc.string({ unit: 'binary' }));
const row = fc.dictionary(key, fc.jsonValue({ stringUnit: 'binary', maxDepth: 4 }), { maxKeys: 4 });
const message = fc.record({
  stream: fc.constantFrom('a', 'b'),
  row,
  order: fc.shuffledSubarray([0, 1, 2, 3], { minLength: 4 }),
  isUsual: fc.boolean(),
  space: fc.constantFrom('', ' '),
});
function lineOf({ stream, row, order, isUsual, space }) {
  const members = [
    ['type', 'RECORD'],
    ['stream', stream],
    ['record', row],
    ['version', 1],
  ].map(([name, value]) => `"${name}":${space}${JSON.stringify(value)}`);
  return `{${(isUsual ? members : order.map((index) => members[index])).join(`,${space}`)}}\n`;
}

it("gives each stream its rows' own text, in any order of the keys", async () => {
  const property = fc.asyncProperty(fc.array(message, { maxLength: 12 }), async (messages) => {
    const of = (name) => messages.filter(({ stream }) => stream === name).map((each) => JSON.stringify(each.row));
    expect(await read([messages.map(lineOf).join('')])).toEqual({ a: of('a'), b: of('b') });
  });
  await fc.assert(property, { seed: 10, numRuns: 300 });
});

it('takes a damaged line only if it is still JSON, though it begins like those before', async () => {
  const first = '{"type":"RECORD","stream":"a","record":{"x":1}}\n';
  const damage = fc.constantFrom('', '"', ',', '}', ']', '{', ':', '\\', '0', 'e', '\t', '-');
  const property = fc.asyncProperty(row, fc.nat(), damage, async (each, at, put) => {
    const text = JSON.stringify(each);
    const place = at % text.length;
    const line = `{"type":"RECORD","stream":"a","record":${text.slice(0, place)}${put}${text.slice(place + 1)}}\n`;
    const outcome = (lines) =>
      read([lines]).then(
        ({ a }) => a.at(-1),
        ({ message }) => message,
      );
    expect(await outcome(first + line)).toEqual(await outcome(line));
  });
  await fc.assert(property, { seed: 11, numRuns: 600 });
});

it('vouches for the keys of a row only where it has just those', async () => {
  const value = fc.constantFrom(
    '1',
    '"x"',
    'null',
    '{"a":[1]}',
    '"\\ud800"',
    '"\\ud83d\\ude00"',
    '1e999',
    '0.123456789012345',
    '[0.123456789012345]',
  );
  const members = fc.array(fc.tuple(fc.constantFrom('a', 'b', 'a.', '('), value), { maxLength: 2 });
  const property = fc.asyncProperty(fc.array(members, { minLength: 1, maxLength: 4 }), async (rows) => {
    const vouched = [];
    const spool = { add: (_, keys) => vouched.push(keys) };
    const output = rows.map((each) => `{"type":"RECORD","record":${objectOf(each)}}\n`);
    await readMessages({ output }, { rowAt: ['record'], spoolFor: () => spool });
    const isSound = (each) => new Map(each).size === each.length && !/ud800|e999|0\.123/.test(objectOf(each));
    expect(vouched[0] !== undefined).toBe(isSound(rows[0]));
    for (const [index, keys] of vouched.entries())
      if (keys) expect([keys, isSound(rows[index])]).toEqual([rows[index].map(([name]) => name), true]);
  });
  await fc.assert(property, { seed: 13, numRuns: 500 });
});

it("takes Python's words for numbers as text, and leaves those in texts alone", async () => {
  const line = '{"type":"RECORD","stream":"a","record":{"x":NaN,"y":[-Infinity],"NaN":"\\" NaN"}}\n';
  expect((await read([line])).a).toEqual(['{"x":"NaN","y":["-Infinity"],"NaN":"\\" NaN"}']);
});

it('refuses a row in a message of another type', async () => {
  await expect(read(['{"type":"RECORDS","stream":"a","record":{"x":1}}\n'])).rejects.toThrow('not RECORD');
});

it.each([100, 130, 2000])('takes rows of %i columns', async (length) => {
  const wide = JSON.stringify(Object.fromEntries(Array.from({ length }, (_, index) => [`c${index}`, index])));
  expect((await read([`{"type":"RECORD","stream":"a","record":${wide}}\n`.repeat(2)])).a).toEqual([wide, wide]);
});

it('finds the members of an object as JSON.parse does', () => {
  const property = fc.property(row, fc.constantFrom(0, 2), (each, indent) => {
    const text = JSON.stringify({ value: each }, null, indent);
    const members = [...membersOf(textAt(text, ['value']))].map(([name, value]) => [name, JSON.parse(value)]);
    expect(members).toEqual(Object.entries(JSON.parse(text).value));
  });
  fc.assert(property, { seed: 12, numRuns: 300 });
});

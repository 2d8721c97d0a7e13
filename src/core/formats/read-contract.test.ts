import { expect, test } from 'vitest';
import { readContract } from './read-contract.js';

const HEAD = 'apiVersion: v3.2.0\nkind: DataContract\nid: c\n';

function findingsOf(text) {
  try {
    readContract(text, 'c.yaml');
    return [];
  } catch (error) {
    return error.findings.map(({ code, line, column }) => `${code} ${line}:${column}`);
  }
}

test('every fault of a contract is reported at once, at its place', () => {
  const text = `${HEAD}schema:
  - name: t
    properties:
      - {name: a, logicalType: intger}
      - {name: a, required: maybe}
      - logicalType: string
        logicalTypeOptions: {maxLength: long}
`;
  expect(findingsOf(text).sort()).toEqual([
    'duplicate-name 8:16',
    'invalid-value 10:41',
    'invalid-value 7:32',
    'invalid-value 8:29',
    'missing-key 9:9',
  ]);
});

test.each([
  ['', 'unknown-format'],
  ['id,town\n1,Oslo\n', 'unknown-format'],
  ['a: [1\n', 'syntax'],
  [`${HEAD}id: d\n`, 'duplicate-key'],
  [`${HEAD}---\n${HEAD}`, 'syntax'],
  [`${HEAD}schema: *nowhere\n`, 'syntax'],
  [`${HEAD}schema: {name: t}\n`, 'invalid-value'],
  [HEAD.replace('3.2.0', '2.2.2'), 'unsupported-version'],
  [`${HEAD}schema: [{name: t, quality: [{metric: rowCount, mustNotBeBetween: [10, 1]}]}]`, 'invalid-value'],
  ['fluidVersion: 0.7.4\nid: p\nexposes: [{exposeId: t, contract: {$ref: t.yaml}}]', 'unsupported-reference'],
  ['fluidVersion: 0.4.0\n', 'unsupported-version'],
  [`${HEAD}schema:\n- name: t\n  properties:\n  - &a {name: a, properties: [*a]}\n`, 'limit-exceeded'],
  [`${HEAD}schema:\n- name: t\n  properties:\n  - &a {name: a, properties: [*a], items: *a}\n`, 'limit-exceeded'],
  [
    `${HEAD}a0: &a0 [x, x]\n${Array.from({ length: 40 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]\n`).join('')}`,
    'limit-exceeded',
  ],
])('%j is refused as %s', (text, code) => {
  expect(findingsOf(text)[0]).toMatch(new RegExp(`^${code} `));
});

test.each(['\r\n', '\r'])('anchors, merges, a byte-order mark and the line end %j are read', (end) => {
  const text = `\ufeff${HEAD}schema:\n- name: t\n  properties:\n  - &id {name: a, logicalType: integer, required: true}\n  - {<<: *id, name: b}\n`;
  const { datasets } = readContract(text.replaceAll('\n', end), 'c.yaml');
  expect(datasets[0].rules.map(({ id }) => id)).toEqual(['t.a.type', 't.a.required', 't.b.type', 't.b.required']);
});

test('a rule points at the line that states it, and the text is kept', () => {
  const text = `${HEAD}schema:\n- name: t # a comment\n  properties:\n  - name: a\n    logicalTypeOptions:\n      minimum: 1\n`;
  const { datasets, source } = readContract(text, 'c.yaml');
  expect([source.locate(datasets[0].rules[0].at), source.text]).toEqual([{ file: 'c.yaml', line: 9, column: 7 }, text]);
});

test('rules that share an id are told apart', () => {
  const text = `${HEAD}schema:\n- name: t\n  quality: [{id: r, metric: rowCount, mustBe: 1}, {id: r, metric: rowCount, mustBe: 2}]\n`;
  expect(readContract(text, 'c.yaml').datasets[0].rules.map(({ id }) => id)).toEqual(['r', 'r#2']);
});

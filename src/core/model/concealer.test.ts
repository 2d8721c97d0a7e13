import { expect, it } from 'vitest';
import { Concealer } from './concealer.js';

const SECRET = `it's "Zebra" \\ é/@&+ 9`;

it.each([
  ['itself', SECRET],
  ['JSON', JSON.stringify(SECRET).slice(1, -1)],
  ["Python's JSON", JSON.stringify(SECRET).slice(1, -1).replace('é', '\\u00e9')],
  ["Python's repr", SECRET.replace('\\', '\\\\').replace("'", "\\'")],
  ['SQL', SECRET.replace("'", "''")],
  ['an address', encodeURIComponent(SECRET)],
  ['a form', new URLSearchParams({ s: SECRET }).toString().slice(2)],
])('hides a secret as %s spells it', (_, spelled) => {
  const concealer = new Concealer();
  concealer.add(SECRET);
  expect(concealer.hide(`before ${spelled} after`)).toBe('before *** after');
});

it('hides the proofs among settings at any depth, and leaves the rest', () => {
  const concealer = new Concealer();
  concealer.addAmong({
    host: 'db.example',
    PWD: '/home/shop',
    auth: [{ api_key: 'k-12345' }],
    url: 'x://u:pa55word@h',
  });
  expect(concealer.hide('db.example /home/shop k-12345 pa55word')).toBe('db.example /home/shop *** ***');
});

it('hides each line of a key that is logged line by line', () => {
  const concealer = new Concealer();
  concealer.add('first-line-of-a-long-key\nsecond-line-of-a-long-key\n');
  expect(concealer.hide('got second-line-of-a-long-key')).toBe('got ***');
});

import { createHmac } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { check, dlqList, dlqReplay } from '../../src/index.js';
import { AT, acquisition, counts, ID, localAt, NOTE, site } from '../support/landing.js';
import { jsonLines } from '../support/workspace.js';

const KEYED = { FLUID_PII_TOKENIZATION_KEY: 'a key' };
const token = (value, key = 'a key') => createHmac('sha256', key).update(value).digest('hex');
const EMAIL = {
  name: 'email',
  type: 'string',
  sensitivity: 'pii',
  validationRules: [{ type: 'regex', constraint: '@' }],
};
const tokenizing = (more = {}) =>
  acquisition({ schema: [ID, EMAIL], preLand: ['tokenize_pii'], binding: localAt('out.csv', 'csv'), ...more });

/** All that a run has left in its folder. */
const written = ({ cwd }) =>
  readdirSync(cwd, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !/^(in|mended)\./.test(entry.name))
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'latin1'))
    .join('\n');

test('tokens are keyed HMACs, rules see the clear value, and no clear value or key is written anywhere', async () => {
  const source =
    'id,email\n1,åsa@example.com\n2,\n3,nobody.example\nx,bo@example.com\ncy@example.com,4\n5,di@example.com,more\n';
  const here = site(tokenizing(), { 'in.csv': source }, KEYED);
  const run = await here.apply();
  expect([counts(run), await here.rows('out.csv')]).toEqual([
    [6, 2, 4, 0],
    [
      ['1', token('åsa@example.com')],
      ['2', null],
    ],
  ]);
  expect((await dlqList('p', here.context)).slice(0, 3).map(({ record, tokenized }) => [record, tokenized])).toEqual([
    [{ id: '3', email: token('nobody.example') }, ['email']],
    [{ id: 'x', email: token('bo@example.com') }, ['email']],
    [{ id: token('cy@example.com'), email: token('4') }, ['id', 'email']],
  ]);
  expect(written(here) + JSON.stringify(run)).not.toMatch(/example|a key/);
});

test('a key longer than a block works as HMAC says, and with none the run is refused', async () => {
  const here = site(tokenizing(), { 'in.csv': 'id,email\n1,a@b\n' });
  expect([(await here.apply()).exitCode, existsSync(join(here.cwd, 'out.csv'))]).toEqual([1, false]);
  await here.apply({ variables: { FLUID_PII_TOKENIZATION_KEY: 'k'.repeat(100) } });
  expect(await here.rows('out.csv', 'email')).toEqual([[token('a@b', 'k'.repeat(100))]]);
});

test('a check of what landed does not hold tokens to the rules of their values, and finds one in clear', async () => {
  const here = site(tokenizing(), { 'in.csv': 'id,email\n1,a@b\n' }, KEYED);
  await here.apply();
  const result = await check('c.yaml', here.context);
  expect([result.exitCode, result.rules.find(({ id }) => id === 't.email.regex')]).toMatchObject([
    0,
    { status: 'not_run', severity: 'informational' },
  ]);
  expect((await check('c.yaml', { ...here.context, data: ['in.csv'] })).exitCode).toBe(0);
  here.write('out.csv', 'id,email\n1,a@b\n');
  expect((await check('c.yaml', here.context)).exitCode).toBe(1);
});

test('a replay tokenizes a mended value once, passes a token through, and does not take one for mended', async () => {
  const here = site(tokenizing(), { 'in.csv': 'id,email\n1,a@b\nx,c@d\n3,bad\n4,worse\n' }, KEYED);
  await here.apply();
  const entries = await dlqList('p', here.context);
  entries[0].record.id = '2';
  entries[1].record.email = 'e@f';
  here.write('mended.json', entries);
  expect(counts(await dlqReplay('p', { ...here.context, from: 'mended.json' }))).toEqual([3, 2, 1, 0]);
  expect((await here.rows('out.csv')).map(([, email]) => email)).toEqual(
    ['a@b', 'c@d', 'e@f'].map((each) => token(each)),
  );
});

test('rows are not added under another key, or beside rows in clear', async () => {
  const contract = (preLand) => tokenizing({ schema: [ID, EMAIL, AT], mode: 'incremental_append', preLand });
  const here = site(contract([]), { 'in.csv': 'id,email,at\n1,a@b,2026-01-01\n' }, KEYED);
  await here.apply();
  here.write('c.yaml', contract(['tokenize_pii']));
  expect(counts(await here.apply())).toContain('in clear');
  await here.apply({ fullRefresh: true });
  expect(counts(await here.apply({ variables: { FLUID_PII_TOKENIZATION_KEY: 'other' } }))).toContain('its key');
  here.write('c.yaml', contract(['dlp_scan', 'tokenize_pii']));
  expect(counts(await here.apply())).toContain('its place among the hooks');
});

test('a personal column that cannot hold a token is refused by name', async () => {
  const here = site(tokenizing({ schema: [{ ...ID, sensitivity: 'pii' }] }), { 'in.csv': 'id\n1\n' }, KEYED);
  expect(await here.apply()).toMatchObject({ exitCode: 2, error: expect.stringContaining('t.id') });
});

const PERSONAL = {
  email: ['ana@example.com'],
  phone: ['+47 22 33 44 55', '(212) 555-0147'],
  card: ['4111 1111 1111 1111', '378282246310005'],
  iban: ['DE89 3704 0044 0532 0130 00', 'GB82WEST12345698765432'],
  national_id: ['123-45-6789', 'AB 12 34 56 C', '130 692 544', '12345678Z', '529.982.247-25'],
};
const LOOKALIKES = [
  '4111 1111 1111 1112',
  'DE89370400440532013001',
  '000-45-6789',
  '12345678A',
  '529.982.247-26',
  '2026-01-01 10:00:00+02:00',
  '0e8400e2-9b41-4d4a-9716-446655440000',
  '+12345678.50',
  'a@b',
];

test('dlp_scan counts each kind by its check digits, and alone changes nothing', async () => {
  const notes = [...Object.values(PERSONAL).flat(), ...LOOKALIKES];
  const here = site(acquisition({ preLand: ['dlp_scan'] }), {
    'in.csv': `id,note\n${notes.map((note) => `1,see ${note} now\n`).join('')}`,
  });
  const run = await here.apply();
  expect(counts(run)).toEqual([notes.length, notes.length, 0, 0]);
  expect(run.classifications).toEqual(
    Object.entries(PERSONAL).map(([kind, { length }]) => ({ expose: 't', column: 'note', kind, rows: length })),
  );
});

test('hooks run in their declared order: a scan before tokenizing feeds it, and one after it guards the sink', async () => {
  const files = {
    'in.jsonl': jsonLines(
      { id: 1, note: 'from a@example.com and aa@example.com', more: { to: 'b@example.com' } },
      { id: 2, note: 'plain' },
    ),
  };
  const contract = (preLand) =>
    tokenizing({
      schema: [ID, NOTE, { name: 'more', type: 'json' }],
      source: { connection: { uri: 'in.jsonl' } },
      preLand,
    });
  const before = site(contract(['dlp_scan', 'tokenize_pii']), files, KEYED);
  await before.apply();
  expect((await before.rows('out.csv'))[0]).toEqual([
    '1',
    `from ${token('a@example.com')} and ${token('aa@example.com')}`,
    `{"to":"${token('b@example.com')}"}`,
  ]);
  const after = site(contract(['tokenize_pii', 'dlp_scan']), files, KEYED);
  expect(counts(await after.apply())).toEqual([2, 1, 1, 0]);
  expect(written(before) + written(after)).not.toContain('example');
});

test('a text that outgrows its type with a token in it is rejected', async () => {
  const contract = tokenizing({
    schema: [ID, { name: 'note', type: 'varchar(20)' }],
    preLand: ['dlp_scan', 'tokenize_pii'],
  });
  const here = site(contract, { 'in.csv': 'id,note\n1,a@example.com\n2,b\n' }, KEYED);
  expect(counts(await here.apply())).toEqual([2, 1, 1, 0]);
  expect(written(here)).not.toContain('example');
});

import { expect, test } from 'vitest';
import { check } from '../../src/index.js';
import { lakehouse, lakelogic } from '../support/lakelogic.js';
import { counts } from '../support/landing.js';

const FIELDS = { id: 'int', code: 'string', day: 'date' };
const FILES = {
  'in.csv': 'id,code,day\n1,aa,2024-01-10\n2,b,2024-01-10\n3,,2024-03-01\n4,aa,2024-03-01\n',
  'codes.csv': 'key,start_date,end_date\naa,2024-01-01,2024-01-31\naa,2024-01-01,2024-01-31\n',
};
const links = [{ name: 'codes', path: 'codes.csv' }];
const failedIn = ({ rules }) => rules.filter(({ status }) => status === 'failed').map(({ id }) => id);

test.each([
  [{ not_null: 'code' }, 'code_not_null', ['1', '2', '4']],
  [{ accepted_values: { field: 'code', values: ['aa'] } }, 'code_accepted_values', ['1', '3', '4']],
  [{ regex_match: { field: 'code', pattern: '^.$', name: 'short' } }, 'short', ['2', '3']],
  [{ range: { field: 'id', min: 1, max: 4, inclusive: false } }, 'id_range', ['2', '3']],
  [
    { referential_integrity: { field: 'code', reference: 'codes', key: 'key' } },
    'code_referential_integrity',
    ['1', '3', '4'],
  ],
  [
    { lifecycle_window: { event_ts: 'day', event_key: 'code', reference: 'codes', reference_key: 'key' } },
    'code_lifecycle_window',
    ['1'],
  ],
])('%j quarantines by the name %s, and the table then passes its check', async (rule, name, kept) => {
  const here = lakehouse(lakelogic(FIELDS, { links, quality: { row_rules: [rule] } }), FILES);
  expect(counts(await here.apply())).toEqual([4, kept.length, 4 - kept.length, 0]);
  expect([await here.rows('id'), here.broken()]).toEqual([kept, Array(4 - kept.length).fill(name)]);
  if (!JSON.stringify(rule).includes('reference')) expect((await check('c.yaml', here.context)).exitCode).toBe(0);
});

test('a row is quarantined once, with every rule that it breaks', async () => {
  const fields = { ...FIELDS, code: { type: 'string', required: true }, id: { type: 'int', max: 2 } };
  const here = lakehouse(lakelogic(fields), FILES);
  expect(counts(await here.apply())).toEqual([4, 2, 2, 0]);
  expect(here.broken().sort()).toEqual(['id_range', 'id_range,code_required']);
});

test.each([
  [{ unique: 'code' }, 'code_unique'],
  [{ null_ratio: { field: 'code', max: 0.2 } }, 'code_null_ratio'],
  [{ row_count_between: { min: 5 } }, 'row_count_between'],
  [{ name: 'total', sql: 'SELECT sum(id) FROM source', must_be_between: [1, 9] }, 'total'],
  [{ name: 'most', sql: 'max(id)', must_be_less_than: 4 }, 'most'],
])('the dataset rule %j degrades, unless the contract says to fail', async (rule, name) => {
  const contract = (more) => lakelogic(FIELDS, { quality: { dataset_rules: [rule], ...more } });
  const here = lakehouse(contract({ fail_pipeline_on_dataset_error: true }), FILES);
  const refused = await here.apply();
  expect([refused.exitCode, refused.records_total, failedIn(refused)]).toEqual([1, 0, [name]]);
  here.write('c.yaml', contract());
  const landed = await here.apply();
  expect([landed.exitCode, counts(landed), failedIn(landed)]).toEqual([0, [4, 4, 0, 0], [name]]);
});

test.each([{ enabled: false }, { fail_on_quarantine: true }])(
  'with quarantine %j a bad row stops the load',
  async (quarantine) => {
    const transformations = [{ upper: { fields: ['code'] } }];
    const here = lakehouse(
      lakelogic(FIELDS, { quarantine, transformations, quality: { row_rules: [{ not_null: 'code' }] } }),
      FILES,
    );
    expect(await here.apply()).toMatchObject({
      exitCode: 1,
      records_total: 0,
      error: expect.stringContaining('code_not_null'),
    });
  },
);

test('a malformed line is rejected before the steps, and counted', async () => {
  const here = lakehouse(
    lakelogic({ id: 'int', code: 'string' }, { transformations: [{ upper: { fields: ['code'] } }] }),
    { 'in.csv': 'id,code\n1,a\n2,b,c\nx,d\n' },
  );
  expect([counts(await here.apply()), await here.rows()]).toEqual([[3, 1, 2, 0], ['1|A']]);
});

test.each([
  [undefined, ['1', '2'], 'The model lacks more'],
  ['allow', ['1|x', '2|'], ''],
  ['drop', ['1', '2'], ''],
  ['quarantine', ['2'], ''],
])('a column that the model lacks, under unknown_fields: %s', async (unknown_fields, rows, warning) => {
  const here = lakehouse(lakelogic({ id: 'int' }, { schema_policy: { unknown_fields } }), {
    'in.csv': 'id,more\n1,x\n2,\n',
  });
  const { warnings } = await here.apply();
  expect([await here.rows(), warnings.join().slice(0, 20)]).toEqual([rows, warning]);
});

test.each([
  ['delta', { materialization: { format: 'delta' } }],
  ['logic', { logic: 'x' }],
  ['source.type: kafka', { source: { type: 'kafka' } }],
  ['merge needs a primary_key', { materialization: { strategy: 'merge' } }],
  ['masking', { model: { fields: [{ name: 'id', type: 'int', masking: 'hash' }] } }],
])('what is not run is refused by name: %s', async (named, more) => {
  const here = lakehouse(lakelogic(FIELDS, more), FILES);
  expect(await here.apply()).toMatchObject({ exitCode: 2, records_total: 0, error: expect.stringContaining(named) });
});

test('what is not done, and leaves the rows right, is reported by name', async () => {
  const here = lakehouse(lakelogic(FIELDS, { lineage: { enabled: true }, schedule: 'daily' }), FILES);
  const { exitCode, unenforced } = await here.apply();
  expect([exitCode, unenforced.map(({ key }) => key)]).toEqual([0, ['lineage.enabled', 'schedule']]);
});

test('an overwrite whose rows are all rejected among its steps is refused', async () => {
  const here = lakehouse(lakelogic({ id: 'int' }, { transformations: [{ filter: 'true' }] }), { 'in.csv': 'id\nx\n' });
  expect(await here.apply()).toMatchObject({
    exitCode: 1,
    error: expect.stringContaining('Every row breaks t.id.type'),
  });
});

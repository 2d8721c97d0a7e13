import { expect, test } from 'vitest';
import { check } from '../../src/index.js';
import { lakehouse, lakelogic } from '../support/lakelogic.js';
import { counts } from '../support/landing.js';

const FIELDS = { id: 'int', tier: 'string', at: 'date' };
const csv = (...rows) => ['id,tier,at', ...rows, ''].join('\n');

/** Loads each delivery in turn, and gives the last run's result. */
async function loaded(here, ...deliveries) {
  let result = {};
  for (const rows of deliveries) {
    here.write('in.csv', csv(...rows));
    result = await here.apply();
    expect([result.error, result.exitCode]).toEqual([null, 0]);
  }
  return result;
}

test.each([
  ['overwrite', ['2|c', '3|d']],
  ['append', ['1|a', '2|b', '2|c', '3|d']],
  ['merge', ['1|a', '2|c', '3|d']],
])('%s', async (strategy, rows) => {
  const here = lakehouse(lakelogic(FIELDS, { primary_key: ['id'], materialization: { strategy } }));
  await loaded(here, ['1,a,', '2,b,'], ['2,c,', '3,d,']);
  expect(await here.rows('id, tier')).toEqual(rows);
});

test('an incremental load reads each file once', async () => {
  const source = { path: 'drop/', pattern: '*.csv', load_mode: 'incremental' };
  const here = lakehouse(lakelogic(FIELDS, { source, materialization: { strategy: 'append' } }), {
    'drop/1.csv': csv('1,a,'),
  });
  await here.apply();
  here.write('drop/2.csv', csv('2,b,'));
  expect([counts(await here.apply()), counts(await here.apply())]).toEqual([
    [1, 1, 0, 0],
    [0, 0, 0, 0],
  ]);
  expect(await here.rows('id')).toEqual(['1', '2']);
});

test('a watermark passes over the rows that an earlier run saw', async () => {
  const source = { load_mode: 'incremental', watermark_field: 'at' };
  const here = lakehouse(lakelogic(FIELDS, { source, materialization: { strategy: 'append' } }));
  const [first, second] = ['1,a,2024-01-01', '2,b,2024-01-02'];
  await loaded(here, [first], [first, second], [first, second], [second, '3,c,2024-01-10']);
  expect(await here.rows('id')).toEqual(['1', '2', '3']);
});

test('changes are merged in the order of their times, and a delete removes its row', async () => {
  const source = { load_mode: 'cdc', cdc_op_field: 'op', cdc_timestamp_field: 'at' };
  const here = lakehouse(
    lakelogic({ id: 'int', tier: 'string' }, { primary_key: ['id'], source, materialization: { strategy: 'merge' } }),
    {
      'in.csv': 'id,tier,at,op\n1,a,2024-01-01,I\n2,b,2024-01-01,I\n',
    },
  );
  await here.apply();
  here.write('in.csv', 'id,tier,at,op\n1,new,2024-01-03,U\n1,old,2024-01-02,U\n2,,2024-01-02,D\n');
  expect((await here.apply()).error).toBeNull();
  expect(await here.rows()).toEqual(['1|new']);
});

const dimension = (scd2 = {}, rest = {}) =>
  lakehouse(
    lakelogic(FIELDS, {
      primary_key: ['id'],
      materialization: { strategy: 'scd2', scd2: { timestamp_field: 'at', ...scd2 } },
      ...rest,
    }),
  );
const HISTORY = 'id, effective_from::DATE::TEXT, effective_to::DATE::TEXT, tier, is_current';

test('scd2 keeps a version for each change, whether they come together or apart, and again changes nothing', async () => {
  const changes = ['1,a,2024-01-01', '1,a,2024-01-15', '1,b,2024-02-01', '1,a,2024-03-01', '2,x,2024-02-01'];
  const [together, apart] = [dimension(), dimension()];
  await loaded(together, changes.toReversed(), changes);
  await loaded(apart, ...changes.map((change) => [change]));
  const history = [
    '1|1900-01-01|2024-02-01|a|false',
    '1|2024-02-01|2024-03-01|b|false',
    '1|2024-03-01|9999-12-31|a|true',
    '2|1900-01-01|9999-12-31|x|true',
  ];
  expect([await together.rows(HISTORY), await apart.rows(HISTORY)]).toEqual([history, history]);
  expect((await check('c.yaml', apart.context)).exitCode).toBe(0);
});

test('scd2 numbers its versions, keeps their surrogate keys, and heeds only the tracked columns', async () => {
  const here = dimension({
    surrogate_key: 'sk',
    version_column: 'n',
    track_columns: ['tier'],
    effective_to_default: null,
  });
  await loaded(here, ['1,a,2024-01-01']);
  const [key] = await here.rows('sk');
  await loaded(here, ['1,a,2024-01-05'], ['1,b,2024-02-01']);
  expect(await here.rows(`n, tier, sk = '${key}', effective_to IS NULL`)).toEqual(['1|a|true|false', '2|b|false|true']);
});

test('in scd2 a rejected row closes no version, and a late one is said not to land', async () => {
  const here = dimension({}, { quality: { row_rules: [{ not_null: 'tier' }] } });
  const { warnings } = await loaded(
    here,
    ['1,a,2024-01-01', '1,b,2024-02-01'],
    ['1,,2024-03-01', '1,z,2024-01-20', '2,x,'],
  );
  expect(await here.rows(HISTORY)).toEqual(['1|1900-01-01|2024-02-01|a|false', '1|2024-02-01|9999-12-31|b|true']);
  expect([here.broken(), warnings]).toEqual([
    ['tier_not_null', 'scd2_key_and_time'],
    [expect.stringContaining('1 change from before')],
  ]);
});

test('scd2 without a time of its own dates a change by its run', async () => {
  const here = dimension({ timestamp_field: undefined });
  await loaded(here, ['1,a,'], ['1,a,'], ['1,b,']);
  expect(await here.rows('tier, is_current, year(effective_from) > 2020')).toEqual(['a|false|false', 'b|true|true']);
});

test('a rejected row does not move the watermark, and a new row at it is warned of', async () => {
  const source = { load_mode: 'incremental', watermark_field: 'at' };
  const transformations = [
    { phase: 'pre', rename: { from: 'at', to: 'day' } },
    { derive: { field: 'size', sql: 'len(tier)' } },
  ];
  const fields = { id: 'int', day: 'date', size: { type: 'int', max: 1 } };
  const here = lakehouse(lakelogic(fields, { source, transformations, materialization: { strategy: 'append' } }));
  const rows = ['1,a,2024-01-01', '2,long,2099-01-01', '3,c,'];
  await loaded(here, rows);
  expect(here.broken()).toEqual(['at_watermark', 'size_range']);
  const { warnings } = await loaded(here, [...rows, '4,d,2024-01-02', '5,e,2024-01-01']);
  expect([await here.rows('id'), warnings.join()]).toEqual([
    ['1', '4'],
    expect.stringContaining('1 more row than before'),
  ]);
});

test('a change from before the row that the table holds neither replaces nor deletes it', async () => {
  const source = { load_mode: 'cdc', cdc_op_field: 'tier', cdc_timestamp_field: 'at' };
  const here = lakehouse(lakelogic(FIELDS, { primary_key: ['id'], source, materialization: { strategy: 'merge' } }));
  const { warnings } = await loaded(
    here,
    ['1,new,2024-01-05'],
    ['1,old,2024-01-02', '1,D,2023-01-01', '2,b,2020-01-01'],
  );
  expect([await here.rows('id, tier'), warnings]).toEqual([
    ['1|new', '2|b'],
    [expect.stringContaining('2 changes from before')],
  ]);
});

import { expect, test } from 'vitest';
import { applyContractTemplate, check, dlqReplay } from '../../src/index.js';
import { lakelogic } from '../support/lakelogic.js';
import { AT, acquisition, KEY, localAt, NOTE, site } from '../support/landing.js';

const FLAG = { name: 'is_deleted', type: 'boolean', tags: ['soft-delete-flag'] };
const TIME = { name: 'deleted_at', type: 'timestamp', tags: ['soft-delete-time'] };
const REASON = { name: 'why', type: 'string', tags: ['soft-delete-reason'] };
const ONE_LETTER = { gates: [{ rule: 'regex', column: 'note', pattern: '^.$', severity: 'error' }] };

/** Rows are `id,note,day`. A run on the nth of February gives each held row as `id note`, and the day of its deletion. */
function source(contract, { header = 'id,note,at', path = 'out.parquet', files = {} } = {}) {
  const here = site(contract, { 't.yaml': '', ...files }, { FLUID_PII_TOKENIZATION_KEY: 'k'.repeat(32) });
  const held = async () =>
    (
      await here.rows(path, `concat_ws(' ', id, note, CASE WHEN is_deleted THEN day(deleted_at::TIMESTAMP) END)`)
    ).flat();
  async function run(day, rows, options = {}) {
    here.write(
      'in.csv',
      `${header}\n${rows.map((row) => `${row.replace(/^(\w*,\w*),(\d)/, '$1,2026-01-0$2 00:00:00')}\n`).join('')}`,
    );
    const result = await here.apply({ now: new Date(`2026-02-0${day}T00:00:00Z`), ...options });
    return result.error ?? [result.runs[0].streams[0].records_flagged, ...(await held())];
  }
  const template = () =>
    applyContractTemplate({ ...here.context, baseTemplate: 't.yaml', contracts: ['c.yaml'], softDelete: true });
  return { ...here, held, run, template };
}

test.each([
  ['full_refresh', localAt('out.csv', 'csv'), 'out.csv'],
  ['incremental_merge', localAt('out/'), 'out/*.parquet'],
])('after the template, a %s flags a key that leaves its source, once, and revives it', async (mode, binding, path) => {
  const schema = [KEY, NOTE, AT];
  const here = source(acquisition({ schema, mode, binding, quality: ONE_LETTER }), { path });
  here.write('in.csv', 'id,note,at\n1,a,2026-01-01 00:00:00\n2,b,2026-01-02 00:00:00\n3,c,2026-01-03 00:00:00\n');
  expect((await here.apply()).error).toBeNull();
  expect(await here.template()).toMatchObject({ exitCode: 0, written: 1 });
  expect(await here.template()).toMatchObject({ exitCode: 0, written: 0 });

  expect(await here.run(1, ['2,b,2', '3,c,3'])).toEqual([1, '1 a 1', '2 b', '3 c']);
  // A row that is rejected is still in the source.
  expect(await here.run(2, ['2,bad,4', '4,d,4'])).toEqual([1, '1 a 1', '2 b', '3 c 2', '4 d']);
  expect(await here.run(3, ['1,a,1', '2,b,2', '4,d,4'])).toEqual([0, '1 a', '2 b', '3 c 2', '4 d']);
  expect(await here.rows(path, 'DISTINCT is_deleted, deleted_at IS NULL')).toEqual([
    [false, true],
    [true, false],
  ]);
  expect((await check('c.yaml', here.context)).exitCode).toBe(0);
  expect(await here.run(4, [])).toContain('--allow-data-loss');
  expect(await here.run(4, [], { allowDataLoss: true })).toEqual([3, '1 a 4', '2 b 4', '3 c 2', '4 d 4']);
  expect(await here.run(5, ['4,d,4'], { fullRefresh: true, yes: true })).toEqual([0, '4 d']);
});

test('a delete in a change feed keeps the last values of its row, however the feed is cut into runs', async () => {
  const schema = [KEY, { ...NOTE, required: true }, AT, { name: 'op', type: 'string' }];
  const here = source(acquisition({ schema, mode: 'incremental_merge' }), { header: 'id,note,at,op' });
  expect((await here.template()).contracts[0].notes).toEqual([expect.stringContaining('its op says')]);
  const first = ['1,a,1,I', '2,b,1,I', '2,,2,D', '3,c,2,delete', '4,,2,D', '5,e,2,I'];
  expect(await here.run(1, first)).toEqual([2, '1 a', '2 b 1', '3 c 1', '5 e']);
  expect(await here.run(2, first)).toEqual([0, '1 a', '2 b 1', '3 c 1', '5 e']);
  expect(await here.run(3, ['1,x,3,d', '2,B,3,U', '3,,3,D', '5,f,5,U'])).toEqual([1, '1 a 3', '2 B', '3 c 1', '5 f']);
  // A delete that is older than the held row is stale.
  expect(await here.run(4, ['5,,4,D'], { from: '2026-01-01' })).toEqual([0, '1 a 3', '2 B', '3 c 1', '5 f']);
  expect((await check('c.yaml', here.context)).exitCode).toBe(0);
});

test("a runner's deletes are flagged in the order of their sequence, with a reason", async () => {
  const plugin = `const run = async ({ land, runId, streams: [{ name }] }) => {
    await land(name, { batches: [[{ record: { id: 1, note: 'a' }, sequence: 1 }, { record: { id: 2, note: 'b' }, sequence: 2 }]] });
    await land(name, { batches: [[{ op: 'delete', record: { id: 1 }, sequence: 3 }, { record: { id: 2, note: 'c' }, sequence: 5 }, { op: 'delete', record: { id: 2 }, sequence: 4 }]] });
    return { runId, state: 'succeeded' };
  };
  export default { name: 'feed', runners: [{ name: 'feed', declaredCapabilities: ['cdc', 'at_least_once'], declaredModes: ['embedded'],
    plan: async () => ({ reads: [] }), run, replay: run, fingerprint: async () => [] }] };`;
  const contract = acquisition({
    schema: [KEY, NOTE, FLAG, TIME, REASON],
    mode: 'cdc',
    source: { kind: 'feed' },
    build: { engine: 'custom' },
  });
  const here = site(contract, { 'fluid.config.yaml': 'plugins: [./feed.mjs]', 'feed.mjs': plugin });
  expect((await here.apply({ now: new Date('2026-02-01T10:00:00Z') })).error).toBeNull();
  expect(await here.rows()).toEqual([
    ['1', 'a', true, '2026-02-01 10:00:00', 'deleted_at_source'],
    ['2', 'c', false, null, null],
  ]);
});

test("an append takes the source's own flag, and a row that is read again is known though it has a time", async () => {
  const schema = [{ name: 'id', type: 'bigint' }, NOTE, AT, FLAG, TIME];
  const here = source(acquisition({ schema, mode: 'incremental_append' }), { header: 'id,note,at,is_deleted' });
  expect(await here.run(1, ['1,a,1,', '2,b,1,true'])).toEqual([1, '1 a', '2 b 1']);
  expect(await here.run(2, ['1,a,1,', '2,b,1,true', '3,c,1,true'])).toEqual([1, '1 a', '2 b 1', '3 c 2']);
});

test('the rows that a refresh keeps hold their unique values, and a mended row takes the place of its own', async () => {
  const quality = { gates: [{ rule: 'unique', column: 'note', severity: 'error' }] };
  const here = source(acquisition({ schema: [KEY, NOTE, AT, FLAG, TIME], quality }));
  await here.run(1, ['1,a,1', '2,b,1', '3,c,1']);
  expect(await here.run(2, ['2,a,2', '3,c,1'])).toEqual([1, '1 a 2', '2 b', '3 c']);
  here.write('c.yaml', acquisition({ schema: [KEY, NOTE, AT, FLAG, TIME] }));
  expect((await dlqReplay('c.yaml', here.context)).error).toBeNull();
  expect(await here.held()).toEqual(['1 a 2', '2 a', '3 c']);
  // They would stay in clear.
  here.write(
    'c.yaml',
    acquisition({ schema: [KEY, { ...NOTE, sensitivity: 'pii' }, AT, FLAG, TIME], preLand: ['tokenize_pii'] }),
  );
  expect(await here.run(3, ['3,c,1'])).toContain('is in clear');
});

test('each stream of a shared expose flags only its own rows, and tags that cannot work are refused', async () => {
  const missing = { ...FLAG, tags: [...FLAG.tags, 'soft-delete-missing'] };
  const origin = { name: 'origin', type: 'string', tags: ['source-stream'] };
  const shared = (...more) =>
    acquisition({
      schema: [KEY, NOTE, AT, ...more],
      mode: 'incremental_merge',
      source: { streams: ['in', 'other'], connection: { uri: '{stream}.csv' } },
    });
  const here = source(shared(missing, TIME, origin), {
    files: { 'other.csv': 'id,note,at\n9,z,2026-01-01 00:00:00\n' },
  });
  expect(await here.run(1, ['1,a,1', '2,b,1'])).toEqual([0, '1 a', '2 b', '9 z']);
  expect(await here.run(2, ['2,b,1'])).toEqual([1, '1 a 2', '2 b', '9 z']);

  for (const [contract, named] of [
    [shared(missing), 'source-stream'],
    [shared(TIME), 'soft-delete-flag'],
    [shared({ ...FLAG, type: 'string' }), 'a boolean'],
    [acquisition({ schema: [KEY, AT, missing], mode: 'incremental_append' }), 'a merge'],
  ]) {
    here.write('c.yaml', contract);
    expect(await here.apply()).toMatchObject({ exitCode: 2, error: expect.stringContaining(named) });
  }
});

const lakeLogic = (materialization, origin = {}) =>
  lakelogic(
    { id: 'long', note: 'string', at: 'timestamp' },
    {
      primary_key: ['id'],
      source: origin,
      transformations: [{ lower: { fields: ['note'] }, phase: 'pre' }],
      quality: { row_rules: [{ name: 'short', sql: 'length(note) = 1' }] },
      schema_policy: { evolution: 'strict' },
      materialization: { target_path: 'out.parquet', ...materialization },
    },
  );

test.each(['merge', 'overwrite'])(
  'after the template, a LakeLogic %s flags what is gone, and not what is quarantined',
  async (strategy) => {
    const here = source(lakeLogic({ strategy }));
    expect([(await here.template()).written, (await here.template()).written]).toEqual([1, 0]);
    expect(await here.run(1, ['1,A,1', '2,b,1', '3,c,1'])).toEqual([0, '1 a', '2 b', '3 c']);
    for (const [day, flagged] of [
      [2, 1],
      [3, 0],
    ])
      expect(await here.run(day, ['2,bad,2', '3,c,1'])).toEqual([flagged, '1 a 2', '2 b', '3 c']);
    expect((await check('c.yaml', here.context)).exitCode).toBe(0);
  },
);

test("a LakeLogic feed's deletes set columns that the model leaves out, and none lands with values that break a rule", async () => {
  const marks = {
    soft_delete_column: 'state',
    soft_delete_value: "it's gone",
    soft_delete_time_column: 'gone_at',
    soft_delete_reason_column: 'why',
  };
  const feed = { cdc_op_field: 'kind', cdc_delete_values: ['X'] };
  const here = site(lakeLogic({ strategy: 'merge', ...marks }, feed));
  for (const rows of ['1,a,,I\n2,b,,I\n', '1,,,X\n3,c,,X\n4,bad,,X\n']) {
    here.write('in.csv', `id,note,at,kind\n${rows}`);
    expect(await here.apply({ now: new Date('2026-02-01T00:00:00Z') })).toMatchObject({
      error: null,
      records_rejected: 0,
    });
  }
  const gone = ["it's gone", '2026-02-01 00:00:00', 'deleted_at_source'];
  expect(await here.rows('out.parquet', '* EXCLUDE ("at")')).toEqual([
    ['1', 'a', ...gone],
    ['2', 'b', null, null, null],
    ['3', 'c', ...gone],
  ]);
  here.write('c.yaml', lakeLogic({ strategy: 'scd2', ...marks }));
  expect(await here.apply()).toMatchObject({ exitCode: 2, error: expect.stringContaining('soft_delete_column') });
});

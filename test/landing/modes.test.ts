import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { check, cursorSet, cursorShow, runsReplay } from '../../src/index.js';
import { AT, acquisition, counts, ID, KEY, localAt, NOTE, site } from '../support/landing.js';

const csv = (...rows) => `id,note,at\n${rows.map((row) => `${row}\n`).join('')}`;
const day = (number, clock = '00:00:00') => `2026-01-0${number} ${clock}`;
const appending = (more = {}) => acquisition({ schema: [ID, NOTE, AT], mode: 'incremental_append', ...more });
const merging = (mode, more = {}) => acquisition({ schema: [KEY, NOTE, AT], mode, ...more });
const ids = async (here, path = 'out.parquet') => (await here.rows(path, 'id')).flat().map(Number);
const cursorOf = async (here) => (await cursorShow('c.yaml', here.context))[0].value;

describe('a full refresh', () => {
  test('an empty source, or one with no good row, does not wipe the data without leave', async () => {
    const here = site(acquisition(), { 'in.csv': 'id,note\n1,a\n' });
    await here.apply();
    for (const source of ['id,note\n', '', 'id,note\nx,a\n']) {
      here.write('in.csv', source);
      expect(await here.apply()).toMatchObject({ exitCode: 1, error: expect.stringContaining('--allow-data-loss') });
      expect(await ids(here)).toEqual([1]);
    }
    here.write('in.csv', 'id,note\n');
    expect(counts(await here.apply({ allowDataLoss: true }))).toEqual([0, 0, 0, 0]);
    expect(await ids(here)).toEqual([]);
  });

  test("values land in the contract's types, exactly, and are never sniffed", async () => {
    const types = [
      'string',
      'bigint',
      'decimal(22,2)',
      'number',
      'timestamp',
      'timestamp(9)',
      'date',
      'boolean',
      'uuid',
      'json',
      'array',
    ];
    const schema = types.map((type, index) => ({ name: `c${index}`, type }));
    const row =
      '007,9007199254740993,12345678901234567890.10,0.1234567,2026-01-01T10:00:00+02:00,2026-01-01 00:00:00.123456789,2026-01-31,T,0E8400E2-9B41-4D4A-9716-446655440000,"{""a"":1}","[1,2]"';
    const here = site(acquisition({ schema }), { 'in.csv': `${schema.map(({ name }) => name)}\n${row}\n` });
    expect(counts(await here.apply())).toEqual([1, 1, 0, 0]);
    expect(await here.rows('out.parquet', 'CAST(COLUMNS(*) AS VARCHAR)')).toEqual([
      [
        '007',
        '9007199254740993',
        '12345678901234567890.10',
        '0.123456700000000000',
        '2026-01-01 08:00:00',
        '2026-01-01 00:00:00.123456789',
        '2026-01-31',
        'true',
        '0e8400e2-9b41-4d4a-9716-446655440000',
        '{"a":1}',
        '[1,2]',
      ],
    ]);
    expect((await check('c.yaml', here.context)).exitCode).toBe(0);
  });

  test('long numbers within JSON stay numbers with all their digits, and texts of digits stay texts', async () => {
    const more = '{"lat":59.913868800000014,"n":[0.12345678901234567890123],"code":"12345678901234567890"}';
    const contract = acquisition({
      schema: [ID, { name: 'more', type: 'json' }],
      source: { connection: { uri: 'in.jsonl' } },
      contract: { schemaPolicy: 'evolve_safe' },
    });
    const here = site(contract, { 'in.jsonl': `{"id":1,"more":${more},"other":${more}}\n` });
    await here.apply();
    expect(await here.rows()).toEqual([['1', more, more]]);
  });

  test('a value that its landed type cannot hold is rejected, and never rounded', async () => {
    const schema = [
      { name: 'n', type: 'integer' },
      { name: 'x', type: 'number' },
    ];
    const here = site(acquisition({ schema }), {
      'in.csv': 'n,x\n1,1\n9223372036854775808,1\n2,0.1234567890123456789\n1.5,1\n',
    });
    expect(counts(await here.apply())).toEqual([4, 1, 3, 0]);
  });

  test('several streams go to the exposes of their names, or together to a lone one', async () => {
    const source = { connection: { uri: 'in' }, streams: ['a', 'b'] };
    const files = { 'in/a.csv': 'id,note\n1,a\n', 'in/b/part.csv': 'note,id\nb,2\n', 'in/other.csv': 'id,note\n3,c\n' };
    const lone = site(acquisition({ source }), files);
    expect((await lone.apply()).streams.map(({ name, records }) => [name, records])).toEqual([
      ['a', 1],
      ['b', 1],
    ]);
    expect(await ids(lone)).toEqual([1, 2]);

    const contract = acquisition({ source });
    contract.exposes = ['b', 'a'].map((exposeId) => ({
      ...contract.exposes[0],
      exposeId,
      binding: localAt(`${exposeId}.parquet`),
    }));
    const apart = site(contract, files);
    await apart.apply();
    expect([await ids(apart, 'a.parquet'), await ids(apart, 'b.parquet')]).toEqual([[1], [2]]);
  });

  test('files that others put in a folder are not deleted without leave, and a source is never its own output', async () => {
    const here = site(acquisition({ binding: localAt('out/', 'csv') }), {
      'in.csv': 'id,note\n1,a\n',
      'out/theirs.csv': 'id,note\n9,z\n',
    });
    expect((await here.apply()).exitCode).toBe(1);
    expect((await here.apply({ allowDataLoss: true })).exitCode).toBe(0);
    expect(await ids(here, 'out/*.csv')).toEqual([1]);
    here.write('c.yaml', acquisition({ binding: localAt('in.csv', 'csv') }));
    expect(await here.apply()).toMatchObject({
      exitCode: 2,
      error: expect.stringContaining('both a source and an output'),
    });
  });
});

describe('an incremental append', () => {
  test('a later row with the same cursor lands once, even one that is like another, and no state grows', async () => {
    const rows = [`1,a,${day(1)}`, `2,b,${day(2)}`];
    const here = site(appending({ binding: localAt('out/') }), { 'in.csv': csv(...rows) });
    await here.apply();
    here.write('in.csv', csv(...rows, `3,c,${day(2)}`, `2,b,${day(2)}`));
    expect(counts(await here.apply())).toEqual([4, 2, 0, 2]);
    here.write('in.csv', csv(...rows, `2,b,${day(2)}`, `3,c,${day(2)}`));
    expect(counts(await here.apply())).toEqual([4, 0, 0, 4]);
    expect(counts(await here.apply())).toEqual([0, 0, 0, 0]);
    expect(await ids(here, 'out/*.parquet')).toEqual([1, 2, 2, 3]);
    expect(readdirSync(join(here.cwd, 'out')).filter((name) => name.endsWith('.parquet'))).toHaveLength(2);
  });

  test("the cursor keeps the source's precision, and compares numbers as numbers", async () => {
    const fine = site(appending(), { 'in.csv': csv(`1,a,${day(1, '00:00:00.123456789')}`) });
    await fine.apply();
    expect(await cursorOf(fine)).toBe('2026-01-01T00:00:00.123456789Z');
    fine.write('in.csv', csv(`1,a,${day(1, '00:00:00.123456789')}`, `2,a,${day(1, '00:00:00.123456790')}`));
    expect(counts(await fine.apply())).toEqual([2, 1, 0, 1]);

    const big = site(appending({ source: { cursor_field: 'id' } }), { 'in.csv': csv('9,a,', '9007199254740993,a,') });
    await big.apply();
    big.write('in.csv', csv('9007199254740992,a,', '9007199254740993,a,', '10000000000000000,a,'));
    expect(counts(await big.apply())).toEqual([3, 1, 0, 2]);
    expect(await cursorOf(big)).toBe('10000000000000000');
  });

  test('allowedLateness catches a late commit, and a row that is later still is counted as such', async () => {
    const here = site(appending({ source: { watermark: { allowedLateness: 'P1D' } } }), {
      'in.csv': csv(`1,a,${day(3)}`),
    });
    await here.apply();
    here.write('in.csv', csv(`1,a,${day(3)}`, `2,late,${day(2)}`, `3,later,${day(1, '23:59:59')}`));
    const { streams } = await here.apply();
    expect(streams[0].skipped).toEqual({ behind_cursor: 1, already_landed: 1, superseded: 0 });
    expect([await ids(here), await cursorOf(here)]).toEqual([[1, 2], '2026-01-03T00:00:00Z']);
  });

  test('a row with no cursor, or a bad one far ahead, is rejected once and moves nothing', async () => {
    const rows = [`1,a,${day(1)}`, '2,b,', 'x,c,9999-01-01'];
    const here = site(appending(), { 'in.csv': csv(...rows) });
    expect(counts(await here.apply())).toEqual([3, 1, 2, 0]);
    here.write('in.csv', csv(...rows, `4,d,${day(2)}`));
    expect(counts(await here.apply())).toEqual([4, 1, 0, 3]);
    expect(await cursorOf(here)).toBe('2026-01-02T00:00:00Z');
  });

  test('the cursor lives with the data: it outlives the state, and goes when the data does', async () => {
    const here = site(appending(), { 'in.csv': csv(`1,a,${day(1)}`, `2,b,${day(2)}`) });
    await here.apply();
    rmSync(join(here.cwd, '.fluid'), { recursive: true });
    here.write('in.csv', csv(`1,a,${day(1)}`, `2,b,${day(2)}`, `3,c,${day(3)}`));
    expect(counts(await here.apply())).toEqual([3, 1, 0, 2]);
    rmSync(join(here.cwd, 'out.parquet'));
    expect(counts(await here.apply())).toEqual([3, 3, 0, 0]);
  });

  test.each(['out.csv', 'out/'])(
    'rows that others left in %s are kept, with their other columns, and are not doubled',
    async (path) => {
      const theirs = { [path === 'out/' ? 'out/theirs.csv' : path]: `id,note,at,extra\n1,a,${day(1)},kept\n` };
      const here = site(appending({ binding: localAt(path, 'csv') }), {
        'in.csv': csv(`1,a,${day(1)}`, `2,b,${day(2)}`),
        ...theirs,
      });
      expect(counts(await here.apply())).toEqual([2, 1, 0, 1]);
      expect(await here.rows(path.replace(/\/$/, '/*.csv'), 'id, extra')).toEqual([
        ['1', 'kept'],
        ['2', null],
      ]);
    },
  );

  test('a file is known by its content once its time has changed, and one of the same size is not taken for it', async () => {
    const here = site(appending({ binding: localAt('out.csv', 'csv') }), { 'in.csv': csv(`1,a,${day(1)}`) });
    await here.apply();
    const landed = readFileSync(join(here.context.cwd, 'out.csv'), 'utf8');
    here.write('out.csv', landed);
    expect(counts(await here.apply())).toEqual([0, 0, 0, 0]);
    here.write('out.csv', landed.replace('1,a', '7,a'));
    await here.apply();
    expect(await ids(here, 'out.csv')).toEqual([1, 7]);
  });

  test('a backfill, a replay and a cursor that is set back land what is missing, once, and never move it back', async () => {
    const here = site(appending(), { 'in.csv': csv(`3,c,${day(3)}`) });
    const first = await here.apply();
    here.write('in.csv', csv(`0,z,2025-01-01`, `1,a,${day(1)}`, `2,b,${day(2)}`, `3,c,${day(3)}`, `4,d,${day(4)}`));
    expect(counts(await here.apply({ from: '2026-01-01', to: '2026-01-02' }))).toEqual([5, 1, 0, 4]);
    expect([await ids(here), await cursorOf(here)]).toEqual([[1, 3], '2026-01-03T00:00:00Z']);
    await here.apply();
    expect(counts(await runsReplay('p', first.run_id, here.context))).toEqual([5, 2, 0, 3]);
    expect([await ids(here), await cursorOf(here)]).toEqual([[0, 1, 2, 3, 4], '2026-01-04T00:00:00Z']);

    expect((await cursorSet('p', '2020-01-01', here.context)).exitCode).toBe(0);
    expect(await cursorOf(here)).toBe('2020-01-01T00:00:00Z');
    expect(counts(await here.apply())).toEqual([5, 0, 0, 5]);
    await expect(cursorSet('p', 'yesterday', here.context)).rejects.toMatchObject({ code: 'usage' });
  });

  test('a full refresh starts again, which the mode replace does only when confirmed', async () => {
    const here = site(appending(), { 'in.csv': csv(`5,e,${day(5)}`) });
    await here.apply();
    here.write('in.csv', csv(`1,a,${day(1)}`));
    await expect(here.apply({ mode: 'replace-and-build' })).rejects.toMatchObject({ code: 'load-refused' });
    await here.apply({ fullRefresh: true });
    expect([await ids(here), await cursorOf(here)]).toEqual([[1], '2026-01-01T00:00:00Z']);
  });

  test('the idempotency key skips a row that comes again, where a primary key alone rejects it', async () => {
    const runs = {};
    for (const [name, delivery] of Object.entries({
      plain: {},
      once: { guarantee: 'exactly_once' },
      keyed: { idempotencyKey: '{stream}:{record_pk}' },
    })) {
      const here = site(merging('incremental_append', { delivery }), {
        'in.csv': csv(`1,a,${day(1)}`, `1,a,${day(1)}`),
      });
      const first = counts(await here.apply());
      here.write('in.csv', csv(`1,changed,${day(2)}`));
      runs[name] = [first, counts(await here.apply())];
    }
    expect(runs).toEqual({
      plain: [
        [2, 1, 1, 0],
        [1, 0, 1, 0],
      ],
      once: [
        [2, 1, 0, 1],
        [1, 0, 1, 0],
      ],
      keyed: [
        [2, 1, 0, 1],
        [1, 0, 0, 1],
      ],
    });
  });
});

describe.each(['incremental_dedup', 'incremental_merge'])('%s', (mode) => {
  test('the newest row of each key stands, and a null key is rejected', async () => {
    const source = { watermark: { allowedLateness: 'P9D' } };
    const here = site(merging(mode, { source }), {
      'in.csv': csv(`1,new,${day(2)}`, `1,old,${day(1)}`, `,none,${day(1)}`, `2,b,${day(3)}`),
    });
    expect(counts(await here.apply())).toEqual([4, 2, 1, 1]);
    here.write('in.csv', csv(`1,older,${day(1)}`, `2,same time,${day(3)}`, `3,c,${day(3)}`));
    expect(counts(await here.apply())).toEqual([3, 2, 0, 1]);
    expect(await here.rows('out.parquet', 'note')).toEqual([['c'], ['new'], ['same time']]);
  });
});

describe('a partitioned folder', () => {
  test('a merge moves a row between partitions, writes only the files that it touches, and leaves no empty one', async () => {
    const contract = merging('incremental_merge', {
      binding: localAt('out'),
      sink: { partitionBy: ['note', 'month(at)'] },
    });
    const here = site(contract, { 'in.csv': csv(`1,a/b,${day(1)}`, `2,keep,${day(1)}`, `3,,${day(1)}`) });
    await here.apply();
    const kept = readdirSync(join(here.cwd, 'out/note=keep/at_month=2026-01'));
    here.write('in.csv', csv('1,moved,2026-02-01'));
    await here.apply();
    expect(readdirSync(join(here.cwd, 'out/note=keep/at_month=2026-01'))).toEqual(kept);
    expect(existsSync(join(here.cwd, 'out/note=a%2Fb'))).toBe(false);
    expect(await ids(here, 'out/**/*.parquet')).toEqual([1, 2, 3]);
    expect(await check('c.yaml', here.context)).toMatchObject({ exitCode: 0, rows: 3, warnings: [] });
  });

  test('a null and the text that names its folder both land, and a value too long for a name refuses the load', async () => {
    const contract = acquisition({ binding: localAt('out'), sink: { partitionBy: ['note'] } });
    const here = site(contract, { 'in.csv': `id,note\n1,\n2,__HIVE_DEFAULT_PARTITION__\n3,${'x'.repeat(237)}\n` });
    expect(counts(await here.apply())).toEqual([3, 3, 0, 0]);
    here.write('in.csv', `id,note\n4,${'é'.repeat(40)}\n`);
    expect(await here.apply()).toMatchObject({ exitCode: 1, error: expect.stringMatching(/^A value of note is too/) });
    expect(await ids(here, 'out/**/*.parquet')).toEqual([1, 2, 3]);
  });

  test('our readers follow the last commit, and a folder that has lost a file is not added to', async () => {
    const here = site(appending({ binding: localAt('out/', 'csv') }), { 'in.csv': csv(`1,a,${day(1)}`) });
    await here.apply();
    here.write('in.csv', csv(`2,b,${day(2)}`));
    await here.apply();
    here.write('out/stray.csv', csv(`3,c,${day(3)}`));
    expect(await check('c.yaml', here.context)).toMatchObject({ rows: 2, warnings: [{ code: 'skipped-files' }] });
    rmSync(
      join(
        here.cwd,
        'out',
        readdirSync(join(here.cwd, 'out')).find((name) => name.startsWith('part-')),
      ),
    );
    await expect(check('c.yaml', here.context)).rejects.toMatchObject({ code: 'file-not-found' });
    expect(await here.apply()).toMatchObject({ exitCode: 1, error: expect.stringContaining('has lost') });
  });
});

import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runsDiff, runsLogs, runsStatus, stats, sweepRetention } from '../../src/index.js';
import { renderLogs, renderRunsDiff, renderStats, renderStatus, renderSweep } from '../../src/report/runs.js';
import { commit, dlqFile, KEY, log, openStore, product, run, stream } from '../support/state-records.js';
import { fluid, workspace } from '../support/workspace.js';

const ids = ({ runs }) => runs.map(({ run_id }) => run_id);

async function stored(files = {}, more = {}) {
  const cwd = workspace({ 'fluid.config.yaml': '{}', ...files });
  const store = await openStore({ folder: join(cwd, '.fluid') });
  await store.saveProduct(product(more));
  return { store, cwd, at: { cwd, variables: {}, now: new Date('2026-06-04T09:00:01.500Z') } };
}

async function withRuns() {
  const made = await stored({ 'sub/c.yaml': fluid([]) });
  const runs = [
    run('one', '2026-06-01', { streams: [stream('s', 4), stream('gone', 3)] }),
    run('two', '2026-06-02', { records_total: 9, streams: [stream('s', 9)], duration_seconds: 1.6 }),
    run('set', '2026-06-03', { kind: 'cursor_set', build_id: 'c' }),
    run('bad', '2026-06-03', { state: 'failed', error: 'It \u001b broke.', records_total: 0, streams: [] }),
  ];
  for (const each of runs) await made.store.saveRun(KEY, each);
  return made;
}

describe('runs', () => {
  test('status lists failed runs, and only a load makes data fresh', async () => {
    const { at } = await withRuns();
    const status = await runsStatus('p', { ...at, last: 3 });
    expect(ids(status)).toEqual(['bad', 'set', 'two']);
    expect(status).toMatchObject({
      build_id: null,
      last_state: 'failed',
      freshness_seconds: 47 * 3600,
      error_rate_24h: 0.5,
      facets: { total_runs_seen: 4 },
    });
    expect(renderStatus(status, false)).toMatch(/^bad +b +load +failed .*\n {2}It \\u001b broke/m);
    expect(await runsStatus('p', { ...at, build: 'c' })).toMatchObject({ build_id: 'c', freshness_seconds: null });
  });

  test('an id stands for the highest major version, and a contract for its own', async () => {
    const { at, cwd, store } = await withRuns();
    await store.saveProduct(product({ major: 2 }));
    await store.saveProduct(product({ environment: 'prod' }));
    await store.saveRun({ ...KEY, environment: 'prod' }, run('in-prod', '2026-06-01'));
    expect(await runsStatus('p', { ...at, cwd: join(cwd, 'sub') })).toMatchObject({ runs: [], last_state: null });
    expect(ids(await runsStatus(join(cwd, 'sub/c.yaml'), { ...at, cwd: workspace() }))).toHaveLength(4);
    const elsewhere = { ...at, cwd: workspace(), stateRoot: join(cwd, '.fluid'), env: 'prod' };
    expect(ids(await runsStatus('p', elsewhere))).toEqual(['in-prod']);
  });

  test.each([
    [runsStatus, 'q', {}, 'unknown-product'],
    [runsStatus, 'p', { env: 'prod' }, 'unknown-product'],
    [runsStatus, 'sub/absent.yaml', {}, 'file-not-found'],
    [runsStatus, 'p', { build: 'x' }, 'unknown-name'],
    [runsStatus, 'p', { last: '-1' }, 'usage'],
    [runsLogs, 'p', { grep: '(' }, 'usage'],
    [runsLogs, 'p', { runId: 'x' }, 'unknown-name'],
    [runsDiff, 'p', { runB: 'one' }, 'usage'],
    [runsDiff, 'p', { runA: 'set', build: 'b' }, 'unknown-name'],
    [stats, 'p', { month: '2026-13' }, 'usage'],
    [sweepRetention, 'q', {}, 'unknown-product'],
  ])('bad request %# is refused', async (ask, target, options, code) => {
    await expect(ask(target, { ...(await withRuns()).at, ...options })).rejects.toMatchObject({ code });
  });

  test('without a store, none is created', async () => {
    const at = { cwd: workspace(), variables: {} };
    await expect(runsStatus('p', at)).rejects.toMatchObject({ code: 'unknown-product' });
    expect(await stats(undefined, at)).toMatchObject({ builds: [] });
    expect(await sweepRetention(undefined, at)).toMatchObject({ deleted_paths: [], exitCode: 0 });
    expect(readdirSync(at.cwd)).toEqual([]);
  });

  test('logs are filtered before they are limited, and outlive their run', async () => {
    const { at, store } = await stored();
    await store.addLogs(
      KEY,
      ['a1', 'a2', 'b\n3'].map((message) => log('swept', '2026-06-01', message)),
    );
    expect(await runsLogs('p', { ...at, grep: '^a', limit: 1 })).toMatchObject([{ message: 'a2' }]);
    expect(await runsLogs('p', { ...at, runId: 'swept', component: 'dlq' })).toEqual([]);
    expect(
      renderLogs(await runsLogs('p', at))
        .trimEnd()
        .split('\n'),
    ).toHaveLength(3);
  });

  test('a diff is of two named runs, or of one and the run of its build before it', async () => {
    const { at } = await withRuns();
    const diff = await runsDiff('p', { ...at, runB: 'two' });
    expect(diff).toMatchObject({ run_a: 'one', records_delta: 2, duration_delta: 0.1 });
    expect(diff.streams).toEqual([
      { name: 's', records_a: 4, records_b: 9, delta: 5 },
      { name: 'gone', records_a: 3, records_b: 0, delta: -3 },
    ]);
    expect(renderRunsDiff(diff)).toMatch(/^landed +7 +9 +\+2$/m);
    expect(await runsDiff('p', at)).toMatchObject({ run_a: 'two', run_b: 'bad', state_b: 'failed' });
    expect(await runsDiff('p', { ...at, runA: 'two', runB: 'one' })).toMatchObject({ records_delta: -2 });
  });
});

test('stats hold usage against budgets, and charge it across products', async () => {
  const budgets = { b: { rows: 15, bytes: 200, onExceed: 'abort' }, idle: { minutes: 1, onExceed: 'warn' } };
  const { at, store } = await stored({}, { budgets });
  const other = product({ product: 'q', environment: 'prod' });
  await store.saveProduct(other);
  await store.saveRun(KEY, run('1', '2026-06-01', { chargeback: { team: 'x' } }));
  await store.saveRun(KEY, run('2', '2026-06-02', { chargeback: { team: 'y' } }));
  await store.saveRun(other, run('3', '2026-06-02', { chargeback: { team: 'x' }, build_id: 'constructor' }));
  const all = await stats(undefined, at);
  expect(all.builds).toMatchObject([
    { build_id: 'b', rows: 16, bytes: 200, minutes: 0.05, exceeded: ['rows'], budget: { rows: 15, minutes: null } },
    { build_id: 'idle', runs: 0, exceeded: [] },
    { product_id: 'q', budget: null },
  ]);
  expect(all.chargeback).toMatchObject([
    { labels: { team: 'x' }, runs: 2, rows: 16 },
    { labels: { team: 'y' }, runs: 1 },
  ]);
  expect(renderStats(all)).toMatch(/16 of 15 .* over in rows/);
  expect((await stats(undefined, { ...at, env: 'prod' })).builds).toHaveLength(1);
  expect((await stats('q', { ...at, month: '2026-05' })).builds).toEqual([]);
});

describe('retention sweep', () => {
  const events = (...days) => days.map((day) => `${JSON.stringify({ eventTime: `${day}T00:00:00Z` })}\n`).join('');

  async function withDlq(files, more = {}) {
    const made = await stored(
      { ...Object.fromEntries(files.map(([name]) => [name, 'rows'])), ...more },
      { retention: { dlq: 'P7D' } },
    );
    for (const [name, day, holds, expose = 't'] of files)
      await made.store.saveCommit(KEY, commit(name, day, { expose, dlq: [dlqFile(join(made.cwd, name), holds)] }));
    const left = async () =>
      (await made.store.dlqFiles(KEY)).map(({ location }) => location.slice(made.cwd.length + 1));
    return { ...made, left };
  }

  test('each kind goes by its own duration, and a dry run says the same and removes nothing', async () => {
    const { at, cwd, store, left } = await withDlq(
      [
        ['old', '2026-05-27'],
        ['new', '2026-05-29'],
      ],
      {
        '.fluid/lineage/p/old.ndjson': events('2025-06-01'),
        '.fluid/lineage/p/long.ndjson': events('2025-06-01', '2025-06-05'),
        '.fluid/lineage/p/foreign.ndjson': 'not ours',
      },
    );
    for (const day of ['2026-03-01', '2026-05-01', '2026-05-10', '2026-06-01']) {
      await store.saveRun(KEY, run(day, day));
      await store.addLogs(KEY, [log(day, day, 'ran')]);
    }
    const foreseen = await sweepRetention(undefined, { ...at, dryRun: true });
    expect(foreseen).toMatchObject({
      deleted_paths: [join(cwd, 'old'), join(cwd, '.fluid/lineage/p/old.ndjson')],
      by_category: { run_state: 2, run_logs: 1, lineage: 1, dlq: 1 },
    });
    expect(await sweepRetention(undefined, at)).toEqual({ ...foreseen, dry_run: false });
    expect(foreseen.deleted_paths.filter(existsSync)).toEqual([]);
    expect([await left(), (await store.lastCommit(KEY, 't')).id]).toEqual([['new'], 'new']);
    expect((await stats('p', { ...at, month: '2026-05' })).builds).toMatchObject([{ runs: 2, rows: 16 }]);
    expect(await sweepRetention(undefined, at)).toMatchObject({ deleted_paths: [], bytes_freed: 0 });
  });

  test('resolved ids outlive the rejected rows before them, whatever the clocks said', async () => {
    const { at, left } = await withDlq([
      ['rejected', '2026-06-01'],
      ['resolved', '2026-01-01', 'resolved'],
      ['of-another', '2026-01-01', 'resolved', 'u'],
    ]);
    await sweepRetention('p', at);
    expect(await left()).toEqual(['rejected', 'resolved']);
    await sweepRetention('p', { ...at, now: new Date('2026-07-01') });
    expect(await left()).toEqual([]);
  });

  test('a file that cannot be removed is reported and kept in mind, and the others go', async () => {
    const { at, cwd, store, left } = await withDlq([['old', '2026-01-01']]);
    symlinkSync('loop', join(cwd, 'loop'));
    const dlq = [dlqFile(join(cwd, 'loop/rejected')), dlqFile(join(cwd, 'resolved'), 'resolved')];
    await store.saveCommit(KEY, commit('2', '2026-01-02', { dlq }));
    await store.announceDlqFile(KEY, { ...dlqFile(join(cwd, 'announced')), expose: 't', createdAt: '2026-01-03' });
    const result = await sweepRetention('p', at);
    expect(result).toMatchObject({ exitCode: 2, errors: [{ path: dlq[0].location }], by_category: { dlq: 1 } });
    expect(renderSweep(result)).toContain(dlq[0].location);
    expect(await left()).toEqual(['loop/rejected', 'resolved', 'announced']);
  });

  test("lineage is kept for the longest that any of a product's environments asks", async () => {
    const { at, store } = await stored(
      { '.fluid/lineage/p/r.ndjson': events('2026-05-01') },
      { retention: { lineage: 'P1D' } },
    );
    await store.saveProduct(product({ environment: 'prod' }));
    expect(await sweepRetention('p', { ...at, env: 'default' })).toMatchObject({ deleted_paths: [] });
  });
});

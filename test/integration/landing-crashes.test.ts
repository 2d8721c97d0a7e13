// The built command is killed, starved of disk and raced. After each, a second apply must leave every row exactly once.
import { spawn } from 'node:child_process';
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { check, dlqList, runsStatus } from '../../src/index.js';
import { BIN } from '../support/command.js';
import { AT, acquisition, ID, KEY, localAt, NOTE, site } from '../support/landing.js';

const SCENARIOS = {
  'an append to a partitioned folder': {
    mode: 'incremental_append',
    binding: localAt('out/'),
    sink: { partitionBy: ['note'] },
    files: 'out/**/*.parquet',
  },
  'an append to one CSV file': { mode: 'incremental_append', binding: localAt('out.csv', 'csv'), files: 'out.csv' },
  'a merge into a folder': { mode: 'incremental_merge', binding: localAt('out/'), files: 'out/*.parquet' },
  'a full refresh of one file': { mode: 'full_refresh', binding: localAt('out.parquet'), files: 'out.parquet' },
};

/** A source that grows by a good row at the last cursor, one at a new cursor, and a bad one. In a merge, its first row changes too. */
function growing({ files, ...scenario }, padding = '') {
  const { mode } = scenario;
  const here = site(acquisition({ schema: [mode === 'incremental_merge' ? KEY : ID, NOTE, AT], ...scenario }));
  const env = { ...process.env, TMPDIR: join(here.cwd, 'tmp') };
  mkdirSync(env.TMPDIR);
  const [good, bad] = [[], []];
  const at = (minute) => new Date(minute * 60_000).toJSON();
  return {
    ...here,
    grow() {
      const round = bad.length;
      good.push([good.length, `a${padding}`, at(round)], [good.length + 1, `b${padding}`, at(round + 1)]);
      bad.push([`x${round}`, 'a', at(round + 1)]);
      if (mode === 'incremental_merge') good[0] = [0, `v${round}`, at(round + 1)];
      here.write('in.csv', `id,note,at\n${[...good, ...bad].map((row) => `${row}\n`).join('')}`);
    },
    start({ variables = {}, before = '' } = {}) {
      const preload = variables.FAIL_AT_STEP ? ['-r', resolve('test/support/fail-at-step.cjs')] : [];
      const command = [process.execPath, ...preload, BIN, 'apply', 'c.yaml'];
      const child = spawn('bash', ['-c', `${before} exec "$@"`, 'bash', ...command], {
        cwd: here.cwd,
        env: { ...env, ...variables },
      });
      let stderr = '';
      child.stderr.on('data', (chunk) => (stderr += chunk));
      child.stdout.resume();
      return {
        child,
        ended: new Promise((done) => child.on('close', (status, signal) => done({ status, signal, stderr }))),
      };
    },
    /** What a reader sees between the failure and the next run is the data before it or after it. */
    async expectWhole() {
      expect([good.length - 2, good.length]).toContain((await check('c.yaml', here.context)).rows);
    },
    async recover() {
      expect((await here.apply()).error).toBeNull();
      expect(await here.rows(files, 'id::INT, note')).toEqual(good.map(([id, note]) => [id, note]));
      expect((await dlqList('p', here.context)).map(({ record }) => record.id).sort()).toEqual(
        bad.map(([id]) => id).sort(),
      );
    },
    async expectTidy() {
      const { runs } = await runsStatus('p', { ...here.context, last: 10_000 });
      expect(runs.filter(({ state }) => state === 'running')).toEqual([]);
      if (mode === 'incremental_append')
        expect(runs.reduce((sum, run) => sum + run.records_total, 0)).toBe(good.length);
      rmSync(env.TMPDIR, { recursive: true });
      expect(readdirSync(here.cwd, { recursive: true }).filter((path) => /draft|\.tmp$/.test(path))).toEqual([]);
    },
  };
}

async function started(scenario, padding) {
  const here = growing(scenario, padding);
  here.grow();
  await here.recover();
  return here;
}

describe.each(Object.entries(SCENARIOS))('%s', (_, scenario) => {
  test.each([
    ['SIGKILL', {}],
    ['a full disk', { FAIL_WITH: 'ENOSPC' }],
  ])('%s at each step loses and doubles nothing', async (_, more) => {
    const here = await started(scenario);
    for (let step = 1; ; step++) {
      here.grow();
      const { status, signal, stderr } = await here.start({ variables: { FAIL_AT_STEP: String(step), ...more } }).ended;
      await here.expectWhole();
      await here.recover();
      if (Number(/steps: (\d+)/.exec(stderr)?.[1]) < step) {
        expect([status, step > 10]).toEqual([0, true]);
        break;
      }
      if (more.FAIL_WITH) expect([0, 3], stderr).toContain(status);
      else expect(signal).toBe('SIGKILL');
    }
    await here.expectTidy();
  });

  test('SIGKILL at 50 seeded moments loses and doubles nothing', async () => {
    const here = await started(scenario);
    const shares = fc.sample(fc.noBias(fc.integer({ min: 400, max: 1000 })), {
      seed: Number(process.env.PROPERTY_SEED ?? 1),
      numRuns: 1000,
    });
    let span = 1000;
    let kills = 0;
    for (const share of shares) {
      here.grow();
      const began = performance.now();
      const { child, ended } = here.start();
      const timer = setTimeout(() => child.kill('SIGKILL'), (span * share) / 1000);
      const { signal } = await ended;
      clearTimeout(timer);
      // The moments follow the length of a run on this machine, as it is now.
      span = signal ? span * 1.02 : performance.now() - began;
      await here.recover();
      if (signal && ++kills === 50) break;
    }
    expect(kills).toBe(50);
    await here.expectTidy();
  });
});

test("a write that the kernel cuts off, in the engine's own writer, is exit 3 and loses nothing", async () => {
  const here = await started(SCENARIOS['an append to one CSV file'], 'x'.repeat(400_000));
  here.grow();
  const { status, stderr } = await here.start({ before: 'ulimit -f 1200;' }).ended;
  expect(status, stderr).toBe(3);
  expect((await check('c.yaml', here.context)).rows).toBe(2);
  await here.recover();
  await here.expectTidy();
});

describe.each(['an append to a partitioned folder', 'an append to one CSV file'])(
  'several applies at once, of %s',
  (name) => {
    test.each(['abort', 'queue', 'replace'])('land each row once under the lock policy %s', async (onContended) => {
      const here = await started({ ...SCENARIOS[name], concurrency: { lock: { onContended } } });
      for (let round = 0; round < 2; round++) {
        here.grow();
        const ends = await Promise.all([1, 2, 3].map(() => here.start().ended));
        expect(ends.filter(({ status }) => status !== 0 && (status !== 3 || onContended === 'queue'))).toEqual([]);
        await here.recover();
      }
      await here.expectTidy();
    });

    test('land each row once even with no state in common', async () => {
      const here = site(acquisition({ schema: [ID, NOTE, AT], ...SCENARIOS[name], files: undefined }));
      for (let round = 1; round <= 5; round++) {
        here.write(
          'in.csv',
          `id,note,at\n${Array.from({ length: round }, (_, id) => `${id},a,2026-01-01\n`).join('')}`,
        );
        const results = await Promise.all(['a', 'b', 'c'].map((stateRoot) => here.apply({ stateRoot })));
        expect(results.filter(({ error_code }) => ![null, 'write-conflict'].includes(error_code))).toEqual([]);
        expect(results.reduce((sum, { records_total }) => sum + records_total, 0)).toBe(1);
        expect(await check('c.yaml', here.context)).toMatchObject({ rows: round, exitCode: 0 });
      }
    });
  },
);

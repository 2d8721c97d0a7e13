import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { check, diff, runsStatus } from '../../src/index.js';
import { KEY, openStore } from '../support/state-records.js';
import { fluid, workspace } from '../support/workspace.js';

const SCHEMA = [
  { name: 'id', type: 'integer', tags: ['primary-key'] },
  { name: 'fare', type: 'decimal' },
  { name: 'plan', type: 'string' },
];
const ROWS = { id: 'rows', type: 'anomaly_detection', severity: 'warn' };
const FARE = { id: 'fare', type: 'anomaly_detection', selector: 'fare', severity: 'critical' };
const DRIFT = { id: 'drift', type: 'drift_detection', severity: 'error' };

function csv({
  rows = 400,
  from = 0,
  fare = (n) => 1000 + (n % 37),
  plan = (n) => (n % 4 ? 'member' : 'casual'),
} = {}) {
  return `id,fare,plan\n${Array.from({ length: rows }, (_, n) => `${from + n},${fare(from + n)},${plan(from + n)}\n`).join('')}`;
}

function product(rules, schema = SCHEMA) {
  const cwd = workspace({ 'c.yaml': fluid(schema, { dq: { rules } }) });
  async function run(data, options = {}) {
    writeFileSync(join(cwd, 'd.csv'), data);
    const result = await check('c.yaml', { cwd, variables: {}, ...options });
    return { ...result, of: Object.fromEntries(result.rules.map((rule) => [rule.id, rule])) };
  }
  async function record(count, options = {}, data = {}) {
    for (let n = 0; n < count; n++)
      await run(csv({ ...data, rows: 400 + n, from: 1000 * n }), { ...options, record: true });
  }
  return { cwd, run, record, store: () => openStore({ folder: join(cwd, '.fluid') }) };
}

const failed = ({ rules }) =>
  rules.filter(({ status }) => status !== 'passed').map(({ id, status }) => `${id} ${status}`);

describe('check --record', () => {
  test('without it, nothing is created or added', async () => {
    const { cwd, run, record, store } = product([ROWS, DRIFT]);
    await run(csv());
    expect(readdirSync(cwd)).toEqual(['c.yaml', 'd.csv']);
    await record(1);
    await run(csv());
    const state = await store();
    expect([await state.checks(KEY), await state.profiles(KEY, { dataset: 't', origin: 'own' })]).toMatchObject([
      [{}],
      [{}],
    ]);
  });

  test('it keeps a failed result without its samples, and what was covered', async () => {
    const [expose] = fluid(SCHEMA).exposes;
    const contract = { ...fluid(SCHEMA), exposes: [expose, { ...expose, exposeId: 'u' }] };
    const cwd = workspace({ 'c.yaml': contract, 'd.csv': 'id,fare,plan\n1,dear,x\n' });
    const ways = [
      {},
      { datasets: ['u'] },
      { where: 'id > 1' },
      { data: ['d.csv'], datasets: ['t'] },
      { nullValues: ['dear'] },
    ];
    for (const way of ways) await check('c.yaml', { cwd, stateRoot: 'kept', record: true, ...way });
    const checks = (await (await openStore({ folder: join(cwd, 'kept') })).checks(KEY)).reverse();
    expect(checks.map(({ coverage }) => coverage)).toEqual(['full', 'partial', 'filtered', 'other', 'other']);
    expect(checks[0]).toMatchObject({
      revision: expect.stringMatching(/^sha256:/),
      result: { status: 'failed', violations: 2 },
    });
    expect(JSON.stringify(checks)).not.toContain('dear');
    expect(await runsStatus('p', { cwd, stateRoot: 'kept' })).toMatchObject({ runs: [] });
  });

  test('a damaged store spoils the rules that need it, and no other check', async () => {
    const { cwd, run } = product([FARE]);
    const stateRoot = workspace({ 'state.db': 'no database '.repeat(500) });
    expect(await run(csv(), { stateRoot })).toMatchObject({ exitCode: 2, of: { fare: { status: 'errored' } } });
    await expect(run(csv(), { stateRoot, record: true })).rejects.toMatchObject({ code: 'unreadable-file' });
    writeFileSync(join(cwd, 'c.yaml'), JSON.stringify(fluid(SCHEMA)));
    expect(await run(csv(), { stateRoot })).toMatchObject({ exitCode: 0 });
  });
});

describe('rules of history', () => {
  test('they wait for enough history, and then have their own severity', async () => {
    const { run, record } = product([ROWS, FARE, DRIFT]);
    await record(2);
    expect(await run(csv({ rows: 40 }), { strict: true })).toMatchObject({
      exitCode: 0,
      of: { rows: { status: 'not_run', severity: 'informational' }, drift: { status: 'passed', severity: 'blocking' } },
    });
    await record(1);
    expect(failed(await run(csv({ from: 77 })))).toEqual([]);
    const few = await run(csv({ rows: 148 }));
    expect([few.exitCode, failed(few), few.of.rows.severity]).toEqual([0, ['rows failed'], 'degrading']);

    const dear = await run(csv({ fare: (n) => 2000 + (n % 37) }));
    expect([dear.exitCode, dear.violations, failed(dear)]).toEqual([1, 2, ['fare failed', 'drift failed']]);
    const holed = await run(csv({ fare: (n) => (n % 25 ? 1000 + (n % 37) : '') }));
    expect([failed(holed), holed.of.fare.actual]).toEqual([['fare failed'], '0.04']);
    const flipped = await run(csv({ plan: (n) => (n % 4 ? 'casual' : 'member') }));
    expect([failed(flipped), Number(flipped.of.drift.actual)]).toEqual([
      ['drift failed'],
      expect.closeTo(Math.log(3), 1),
    ]);
    expect(failed(await run(csv({ rows: 0 })))).toEqual(['rows failed', 'fare not_run', 'drift not_run']);
  });

  test('a threshold widens what passes, and a window forgets', async () => {
    const { run, record } = product([
      { ...ROWS, threshold: 15 },
      { ...DRIFT, selector: 'plan', threshold: 1.2, window: 'P7D' },
    ]);
    await record(3, { now: new Date('2026-06-01') });
    const data = csv({ rows: 148, plan: (n) => (n % 4 ? 'casual' : 'member') });
    expect(failed(await run(data, { now: new Date('2026-06-07') }))).toEqual([]);
    expect(failed(await run(data, { now: new Date('2026-06-09') }))).toEqual(['drift not_run']);
  });

  test('other files have a history of their own, and a filtered part has none', async () => {
    const { run, record } = product([DRIFT]);
    await record(1, { data: ['d.csv'] });
    expect(failed(await run(csv(), { data: ['d.csv'] }))).toEqual([]);
    expect(failed(await run(csv(), { data: ['d.csv'], where: 'id < 9' }))).toEqual(['drift not_run']);
    await record(1, { where: 'id < 9' });
    expect(failed(await run(csv()))).toEqual(['drift not_run']);
  });

  test('of a sensitive column only the shape is kept, which still shows drift', async () => {
    const { cwd, run, record, store } = product(
      [FARE, DRIFT],
      SCHEMA.map((each) => ({ ...each, sensitivity: 'pii' })),
    );
    await record(1, {}, { fare: () => 987654.25 });
    const [{ columns }] = await (await store()).profiles(KEY, { dataset: 't', origin: 'own' });
    expect(columns).toEqual([
      { label: 'fare', nulls: 0, spread: { by: 'rank', pairs: [['0', 400]] } },
      {
        label: 'plan',
        nulls: 0,
        spread: {
          by: 'rank',
          pairs: [
            ['0', 300],
            ['1', 100],
          ],
        },
      },
    ]);
    expect(readFileSync(join(cwd, '.fluid/state.db'), 'latin1')).not.toMatch(/987654|member/);
    expect((await run(csv({ fare: () => 1, plan: () => 'member' }))).of.drift).toMatchObject({ status: 'failed' });
  });

  test('columns of every kind are measured, and one that overflows spoils only its rules', async () => {
    const types = {
      at: 'timestamp',
      on: 'date',
      flag: 'boolean',
      list: 'array',
      thing: 'object',
      huge: 'double',
      absent: 'integer',
    };
    const schema = Object.entries(types).map(([name, type]) => ({ name, type }));
    const { run } = product(
      Object.keys(types).map((name) => ({ ...DRIFT, id: name, selector: name })),
      schema,
    );
    const lines = (year) =>
      `at,on,flag,list,thing,huge\n${[1, 2, 3, 4].map((n) => `${year}-06-01T00:00:0${n}Z,${year}-06-0${n},true,[1],{},${(-1) ** n}e308\n`).join('')}`;
    await run(lines(2025), { record: true });
    expect(failed(await run(lines(2026)))).toEqual(['at failed', 'on failed', 'huge errored']);
  });

  test.each([{ operator: '==' }, { threshold: 0 }, { window: 'soon' }])('%j is miswritten', async (keys) => {
    expect(await product([{ ...DRIFT, ...keys }]).run(csv())).toMatchObject({
      exitCode: 2,
      of: { drift: { status: 'errored' } },
    });
  });

  test('diff sees a threshold move', async () => {
    const contract = (threshold) =>
      fluid(SCHEMA, { dq: { rules: [{ ...DRIFT, threshold }] } }, {}, { metadata: { owner: { team: 't' } } });
    const cwd = workspace({ 'old.yaml': contract(0.1), 'new.yaml': contract(0.5) });
    expect(JSON.stringify(await diff('new.yaml', { cwd, baseline: 'old.yaml' }))).toMatch(/<= 0\.1.*<= 0\.5/);
  });
});

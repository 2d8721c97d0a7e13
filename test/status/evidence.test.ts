import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { rollback } from '../../src/index.js';
import { git } from '../support/git.js';
import { AT, localAt } from '../support/landing.js';
import { landed, project } from '../support/promoted.js';

const [GOOD, BROKEN] = ['id,note\n1,a\n', 'id,note\n,a\n'];
const unbuilt = (id, more) => ({ ...landed(id, more), builds: undefined });
const othersIn = ({ warnings }) => warnings.filter(({ code }) => code === 'other-data').map(({ message }) => message);

test('a check or a load by a copy of the contract, with its own data, counts only when it is vouched for', async () => {
  const here = project({ a: landed('a') }, { 'a.csv': GOOD });
  await here.promote();
  await here.check('a');
  const copy = (name) => cpSync(join(here.cwd, name), join(here.cwd, 'copy', name));
  for (const name of ['a.fluid.yaml', 'in.csv']) copy(name);
  const inCopy = { cwd: join(here.cwd, 'copy'), stateRoot: '../.fluid' };
  await expect(here.check('a', inCopy)).rejects.toThrow(/no data file.*other data/s);
  expect(await here.status('a')).toBe('healthy');
  here.write('a.csv', BROKEN);
  // From the root, the copy finds the served file in the working folder.
  expect(othersIn(await here.check('copy/a'))).toEqual([]);
  expect((await here.apply('a', inCopy)).warnings).toContainEqual(expect.stringContaining('other data'));
  expect(othersIn(await here.check('copy/a'))).toEqual([expect.stringContaining('copy/a.csv')]);
  expect(await here.status('a')).toBe('blocked rule-failed');
  expect((await here.view('a')).observability.run_history.latest_run).toBeNull();
  await here.check('copy/a', { asServed: true });
  expect(await here.status('a')).toBe('healthy');
  await here.check('a');
  await here.apply('a', { ...inCopy, asServed: true });
  expect(await here.status('a')).toBe('healthy');
  for (const wrong of [{ record: false }, { where: 'true' }, { data: ['in.csv'] }])
    await expect(here.check('a', { asServed: true, ...wrong })).rejects.toMatchObject({ code: 'usage' });
});

test('a block is lifted at its own place, whatever is found at another meanwhile', async () => {
  const contract = (top) => unbuilt('a', { binding: localAt('{{ env.DATA }}', 'csv'), top });
  const here = project({ a: contract() });
  await here.promote();
  async function found(DATA, text, more = {}) {
    here.write(DATA, text);
    const result = await here.check('a', { variables: { DATA }, ...more });
    return [(await here.view('a')).status.current, ...othersIn(result)];
  }
  expect(await found('own.csv', BROKEN)).toEqual(['blocked']);
  expect(await found('other.csv', GOOD)).toEqual(['blocked', expect.stringMatching(/other\.csv.*own\.csv/)]);
  expect((await here.view('a')).tests.summary.status).toBe('failed');
  await found('other.csv', BROKEN);
  expect((await found('other.csv', GOOD))[0]).toBe('blocked');
  expect(await found('./own.csv', GOOD)).toEqual(['healthy']);
  expect(await found('other.csv', GOOD)).toEqual(['healthy']);
  expect(await found('other.csv', BROKEN)).toEqual(['blocked']);
  expect(await found('own.csv', GOOD, { asServed: true })).toEqual(['healthy']);
  expect(await found('own.csv', GOOD)).toEqual(['healthy']);
  await found('own.csv', BROKEN);
  here.commit('a.fluid.yaml', contract({ description: 'Moved' }));
  await here.promote();
  expect(await found('other.csv', GOOD)).toEqual(['healthy']);
});

test('a revision or a rollback keeps what was found of the rules that it leaves unchanged', async () => {
  const semantics = { defaultAggTimeDimension: 'at', dimensions: [{ name: 'at', type: 'time' }] };
  const timed = (description, freshnessSLO = 'PT6H') =>
    unbuilt('a', { schema: [AT], expose: { qos: { freshnessSLO }, semantics }, top: { description } });
  const hoursOn = (hours) => new Date(Date.now() + hours * 3_600_000);
  const here = project({ a: timed('First') });
  async function checkAged(hours) {
    here.write('a.csv', `at\n${hoursOn(-hours).toISOString()}\n`);
    await here.check('a');
  }
  async function revise(...how) {
    here.commit('a.fluid.yaml', timed(...how));
    expect((await here.promote()).exitCode).toBe(0);
    return here.status('a');
  }
  await here.promote();
  await checkAged(4);
  expect(await revise('Second')).toBe('unknown not-checked');
  expect(await here.status('a', { now: hoursOn(3) })).toBe('degraded stale not-checked');
  await checkAged(9);
  git(here.cwd, 'config', 'user.name', 'Ana');
  git(here.cwd, 'config', 'user.email', 'ana@example.com');
  expect((await rollback('a', { ...here.context, variables: { PATH: process.env.PATH } })).promoter).toMatch(/ana/i);
  expect(await here.status('a')).toBe('degraded rule-failed');
  expect(await revise('Third')).toBe('degraded rule-failed not-checked');
  expect(await revise('Fourth')).toBe('degraded rule-failed not-checked');
  await checkAged(1);
  expect(await here.status('a')).toBe('healthy');
  await checkAged(9);
  expect(await revise('Fifth', 'PT5H')).toBe('unknown not-checked');
});

test('of several datasets only the one at fault is gone, and the others are checked', async () => {
  const id = { name: 'id', logicalType: 'integer', required: true };
  const contract = {
    ...{ apiVersion: 'v3.1.0', kind: 'DataContract', id: 'm', version: '1.0.0', status: 'active' },
    servers: [{ server: 'l', type: 'local', format: 'csv', path: '{object}.csv' }],
    schema: [
      { name: 'one', properties: [{ ...id, relationships: [{ to: 'two.id' }] }] },
      { name: 'two', properties: [id] },
      { name: 'three', properties: [id] },
    ],
  };
  const here = project({ m: contract }, { 'one.csv': GOOD, 'two.csv': GOOD, 'three.csv': GOOD });
  await here.promote();
  const assets = async () => (await here.view('m')).assets.map(({ status }) => status).join(' ');
  rmSync(join(here.cwd, 'two.csv'));
  await expect(here.check('m')).rejects.toMatchObject({ code: 'file-not-found' });
  expect(await assets()).toBe('available missing available');
  expect((await here.view('m')).observability.incidents).toMatchObject([
    { changes: [{ reason: 'The data of two is gone or unreadable.' }] },
  ]);
  writeFileSync(join(here.cwd, 'two.csv'), gzipSync(GOOD).subarray(0, 15));
  await expect(here.check('m')).rejects.toMatchObject({ code: 'unreadable-file' });
  expect(await assets()).toBe('unknown missing available');
});

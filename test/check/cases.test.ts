import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { check } from '../../src/index.js';

test.each(readdirSync('test/cases/check'))('the case %s gives its right answer', async (name) => {
  const { exit, rows, failing = [] } = JSON.parse(readFileSync(`test/cases/check/${name}/expected.json`, 'utf8'));
  const result = await check(`test/cases/check/${name}/contract.odcs.yaml`);
  const names = result.rules
    .filter(({ status }) => status !== 'passed')
    .map(({ id, kind, columns }) => [id, kind, ...columns]);

  expect([result.exitCode, result.rows]).toEqual([exit, rows]);
  expect(failing.filter((wanted) => !names.flat().includes(wanted))).toEqual([]);
  expect(names.filter((own) => !own.some((each) => failing.includes(each)))).toEqual([]);
});

test('all five dq rules of the FLUID case pass', async () => {
  const result = await check('test/cases/fluid/04-dq-rules/contract.fluid.yaml', { now: new Date('2027-01-01') });
  const dq = result.rules.filter(({ kind }) => kind !== 'type').map(({ id, status }) => `${id} ${status}`);
  expect(dq).toEqual([
    'id_present passed',
    'id_unique passed',
    'fare_not_negative passed',
    'known_plan passed',
    'recent passed',
  ]);
  expect([result.exitCode, result.rows]).toEqual([0, 6]);
});

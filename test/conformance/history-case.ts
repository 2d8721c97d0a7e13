// The figures behind the rules of history, which every engine must measure alike. The answers are model-labelled.
import { join } from 'node:path';
import { expect } from 'vitest';
import { check } from '../../src/index.js';
import { ruleOf } from '../support/checking.js';
import { KEY, openStore } from '../support/state-records.js';
import { odcs, workspace } from '../support/workspace.js';

const table = {
  name: 'watched',
  columns: [
    ['fare', 'int'],
    ['plan', 'text'],
    ['secret', 'text'],
    ['seen', 'timestamp'],
  ],
  rows: [
    ['1', 'a', 'x', '1970-01-01 00:00:01'],
    ['2', 'a', 'x'],
    ['6', 'b', 'x'],
    [null, null, 'y'],
  ],
};

export async function measuresHistory(load) {
  const cwd = workspace();
  const { server, options } = await load([table], cwd);
  const implementation = { id: 'drift', type: 'drift_detection', selector: 'fare,plan,secret,seen', severity: 'error' };
  const properties = [
    { name: 'fare', logicalType: 'integer' },
    { name: 'plan', logicalType: 'string' },
    { name: 'secret', logicalType: 'string', classification: 'confidential' },
    { name: 'seen', logicalType: 'timestamp' },
  ];
  const object = { name: table.name, quality: [{ type: 'custom', engine: 'fluid-contracts', implementation }] };
  const folder = workspace({ 'c.yaml': odcs(properties, object, { servers: [{ server: 'db', ...server }] }) });
  const run = (record) => check(join(folder, 'c.yaml'), { cwd, variables: {}, stateRoot: folder, record, ...options });

  expect(ruleOf(await run(true), 'drift')).toMatchObject({ status: 'not_run', severity: 'informational' });
  expect(ruleOf(await run(false), 'drift')).toMatchObject({ status: 'passed', actual: '0' });
  const store = await openStore({ folder });
  const [profile] = await store.profiles({ ...KEY, product: 'c', major: 1 }, { dataset: table.name, origin: 'own' });
  expect(profile.columns).toEqual([
    {
      label: 'fare',
      nulls: 1,
      mean: 3,
      deviation: expect.closeTo(Math.sqrt(7)),
      spread: {
        by: 'value',
        pairs: [
          [1, 1],
          [2, 1],
          [6, 1],
        ],
      },
    },
    { label: 'plan', nulls: 1, spread: { by: 'hash', pairs: [['ca978112ca1b', 2]] } },
    { label: 'secret', nulls: 0, spread: { by: 'rank', pairs: [['0', 3]] } },
    { label: 'seen', nulls: 3, spread: { by: 'value', pairs: [[1e9, 1]] } },
  ]);
}

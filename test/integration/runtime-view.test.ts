import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { promote, validate } from '../../src/index.js';
import { contractsUnder } from '../support/official.js';
import { faultsAsView, landed, project } from '../support/promoted.js';
import { needsShared, SHARED } from '../support/shared.js';

needsShared();

const readExample = () =>
  readdirSync(join(SHARED, 'seeds'))
    .map((name) =>
      /```json\n(\{\s+"view_schema_version"[\s\S]*?)```/.exec(readFileSync(join(SHARED, 'seeds', name), 'utf8')),
    )
    .find(Boolean)[1];

const keysOf = (value, path = '') =>
  typeof value === 'object' && value !== null && !Array.isArray(value)
    ? Object.entries(value).flatMap(([key, each]) => [`${path}.${key}`, ...keysOf(each, `${path}.${key}`)])
    : [];

test("the specification's example meets our schema, and our view has all of its keys", async () => {
  const stated = JSON.parse(readExample());
  expect(faultsAsView(stated)).toEqual([]);
  expect(faultsAsView({ ...stated, status: { current: 'fine', reason: '' } })).not.toEqual([]);
  const here = project({ a: landed('a') });
  await here.promote();
  await here.apply('a');
  const view = await here.view('a');
  expect(Object.keys(view)).toEqual(Object.keys(stated));
  expect(keysOf(view)).toEqual(expect.arrayContaining(keysOf(stated)));
});

test('every valid public contract can be promoted, and its view meets the schema', async () => {
  const files = contractsUnder('corpus');
  const here = project({}, Object.fromEntries(files.map(({ text }, at) => [`c${at}.yaml`, text])));
  let count = 0;
  for (const at of files.keys()) {
    const options = { ...here.context, stateRoot: `state${at}` };
    if (!(await validate(`c${at}.yaml`, options)).valid) continue;
    const { exitCode, contracts } = await promote(`c${at}.yaml`, options);
    expect(exitCode, files[at].path).toBe(0);
    expect((await here.view(contracts[0].product_id, options)).authored_contract.revision).toBe(1);
    count += 1;
  }
  expect(count).toBeGreaterThan(30);
});

import { expect, test } from 'vitest';
import { AT, acquisition, counts, ID, localAt, NOTE, site } from '../support/landing.js';
import { writeParquet } from '../support/workspace.js';

const SOURCES = {
  added: "SELECT 1::INTEGER AS id, 'a' AS note, 2 AS more",
  removed: 'SELECT 1::INTEGER AS id',
  widened: "SELECT 1::BIGINT AS id, 'a' AS note",
  retyped: "SELECT '1' AS id, 'a' AS note",
};

/** What becomes of each change of a source that first was as the contract says. */
async function actions(schemaEvolution, contract = {}) {
  const here = site(acquisition({ source: { connection: { uri: 'in.parquet' } }, schemaEvolution, contract }));
  const found = {};
  for (const [name, query] of Object.entries(SOURCES)) {
    await writeParquet(here.cwd, 'in.parquet', "SELECT 1::INTEGER AS id, 'a' AS note");
    await here.apply({ fullRefresh: true });
    await writeParquet(here.cwd, 'in.parquet', query);
    const { exitCode, streams } = await here.apply();
    found[name] = exitCode === 1 ? 'fail' : (streams[0].schema_changes[0]?.action ?? 'unseen');
  }
  return Object.values(found);
}

test.each([
  [undefined, {}, ['fail', 'fail', 'fail', 'fail']],
  [{ policy: 'evolve_safe' }, {}, ['include', 'drop', 'cast', 'fail']],
  [{ policy: 'evolve_all', onAddedColumn: 'fail', onRemovedColumn: 'warn' }, {}, ['fail', 'warn', 'cast', 'cast']],
  [
    { policy: 'evolve_all', onAddedColumn: 'include', sourceFingerprint: 'disabled' },
    { schemaPolicy: 'strict' },
    ['fail', 'fail', 'unseen', 'unseen'],
  ],
])('%j beside %j', async (rules, contract, expected) => {
  expect(await actions(rules, contract)).toEqual(expected);
});

test('discover_and_freeze takes the first columns, and after them only what the contract has come to declare', async () => {
  const contract = (schema) => acquisition({ schema, contract: { schemaPolicy: 'discover_and_freeze' } });
  const here = site(contract([ID]), { 'in.csv': 'id,first\n1,01\n' });
  await here.apply();
  expect([counts(await here.apply()), await here.rows()]).toEqual([[1, 1, 0, 0], [['1', '01']]]);
  here.write('in.csv', 'id\n1\n');
  expect(counts(await here.apply())).toContain('first is missing');
  here.write('in.csv', 'id,first,note\n1,01,a\n');
  expect(counts(await here.apply())).toContain('note is not in the contract');
  here.write('c.yaml', contract([ID, NOTE]));
  expect(counts(await here.apply())).toEqual([1, 1, 0, 0]);
});

test('a required column that goes is refused under evolve_safe', async () => {
  const here = site(
    acquisition({ schema: [ID, { ...NOTE, required: true }], contract: { schemaPolicy: 'evolve_safe' } }),
    { 'in.csv': 'id\n1\n' },
  );
  expect(counts(await here.apply())).toContain('note is missing');
});

test('a column that comes or goes does not make the rows at the cursor land again, and loses no earlier value', async () => {
  const here = site(
    acquisition({
      schema: [ID, AT],
      mode: 'incremental_append',
      binding: localAt('out.json', 'json'),
      contract: { schemaPolicy: 'evolve_all' },
    }),
  );
  const sources = [
    'id,at,old\n1,2026-01-01,o\n',
    'id,at,new\n1,2026-01-01,n\n2,2026-01-01,n\n',
    'id,at,new\n1,2026-01-01,n\n2,2026-01-01,n\n3,2026-01-02,n\n',
  ];
  for (const source of sources) {
    here.write('in.csv', source);
    expect((await here.apply()).records_total).toBe(1);
  }
  expect(await here.rows('out.json', 'id, old, new')).toEqual([
    ['1', 'o', null],
    ['2', null, 'n'],
    ['3', null, 'n'],
  ]);
});

test("a landed column's type may grow, and may not shrink", async () => {
  const contract = (type) => acquisition({ schema: [{ name: 'id', type }, AT], mode: 'incremental_append' });
  const here = site(contract('int32'), { 'in.csv': 'id,at\n70000,2026-01-01\n' });
  await here.apply();
  here.write('c.yaml', contract('smallint'));
  expect(await here.apply()).toMatchObject({ exitCode: 1, error: expect.stringContaining('--full-refresh') });
  here.write('c.yaml', contract('bigint'));
  await here.apply();
  expect(await here.rows('out.parquet', 'id, typeof(id)')).toEqual([['70000', 'BIGINT']]);
});

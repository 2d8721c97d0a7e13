import { readdirSync, watch } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { sql } from '../../src/core/sql/sql.js';
import { sinkSuite } from '../conformance/sink-suite.js';
import { openTable, tableSuite } from '../conformance/table-suite.js';
import { inDuckDb } from '../support/duckdb-file.js';
import { acquisition, counts, site, transformation } from '../support/landing.js';
import { largeMerge } from '../support/large-merge.js';
import { workspace } from '../support/workspace.js';

function fresh(table = 't', path = join(workspace({}), 'shop.duckdb')) {
  const target = { kind: 'duckdb', path, candidates: [{ table }] };
  return { target, path, table: `main.${table}`, run: (script) => inDuckDb(path, script) };
}

tableSuite(fresh);

const inFile = (table) => ({ platform: 'local', format: 'other', location: { path: 'shop.duckdb', table } });

sinkSuite(() => ({
  binding: inFile('t'),
  async relation(cwd) {
    await inDuckDb(join(cwd, 'shop.duckdb'), `COPY t TO '${join(cwd, 'seen.parquet')}'`);
    return `'${join(cwd, 'seen.parquet')}'`;
  },
}));

test('nothing is created before a draft is published, and then only the database', async () => {
  const folder = workspace({});
  const { stage, held } = await openTable(fresh('t', join(folder, 'deep/shop.duckdb')).target);
  const draft = await stage('replace', 'SELECT 1 AS id');
  await draft.merged();
  expect([await held(), readdirSync(folder)]).toEqual([undefined, []]);
  await draft.publish();
  expect(readdirSync(join(folder, 'deep'))).toEqual(['shop.duckdb']);
});

test('a table that the workbench reads stays in reach while another of its file is written', async () => {
  const { target, path, run } = fresh();
  await run("CREATE TABLE other AS SELECT 4 AS id; CREATE TABLE t (id INT); COMMENT ON TABLE t IS 'Ours.'");
  const { bench, land } = await openTable(target);
  const holder = { kind: 'duckdb', path, label: 'shop' };
  const [other] = await bench.open([{ kind: 'table', candidates: [{ table: 'other' }], columns: [], holder }]);
  await land('append', 'FROM other');
  await land('append', 'FROM t');
  expect(await bench.rows(sql`SELECT count(*) FROM ${other.relation}, t`)).toEqual([['2']]);
  const [[comment]] = await bench.rows(sql`SELECT comment FROM duckdb_tables() WHERE table_name = 't'`);
  expect(comment).toMatch(/^Ours\. \[fluid:\w+\]$/);
});

test('a file that is no database is left alone', async () => {
  const path = join(workspace({ 'shop.duckdb': 'id\n1\n'.repeat(9000) }), 'shop.duckdb');
  await expect(openTable(fresh('t', path).target)).rejects.toMatchObject({ code: 'unreadable-file' });
});

test('after a SIGKILL while the file is written, the next run leaves every row once', async () => {
  const merge = await largeMerge(inFile('t'));
  const run = () => inDuckDb(join(merge.cwd, 'shop.duckdb'), merge.summary('t'));
  const { status } = await merge.start((child) => {
    const watcher = watch(merge.cwd, (_, file) => file?.startsWith('shop.duckdb') && child.kill('SIGKILL'));
    onTestFinished(() => watcher.close());
  });
  expect(status).toBeNull();
  // The run comes first, so that it is the one to meet what was left.
  expect((await merge.apply()).state).toBe('succeeded');
  expect(await run()).toBe(merge.after);
});

test('exposes share a file, and a build reads one of them and writes another', async () => {
  const { builds, exposes } = acquisition({ binding: inFile('t') });
  const doubled = { ...exposes[0], exposeId: 'doubled', binding: inFile('doubled') };
  const sql = 'SELECT id * 2 AS id, note FROM t';
  const top = {
    exposes: [...exposes, doubled],
    builds: [
      { ...builds[0], outputs: ['t'] },
      { id: 'double', pattern: 'embedded-logic', engine: 'sql', properties: { sql }, outputs: ['doubled'] },
    ],
  };
  const { apply, cwd } = site(acquisition({ top }), { 'in.csv': 'id,note\n1,a\n2,b\n' });
  expect([counts(await apply()), counts(await apply())]).toEqual(Array(2).fill([4, 4, 0, 0]));
  expect(await inDuckDb(join(cwd, 'shop.duckdb'), 'FROM doubled ORDER BY 1')).toBe('2|a\n4|b');
});

test('a build that asks for Spark and runs on DuckDB says so', async () => {
  const contract = transformation('SELECT 1 AS id', { binding: inFile('t'), build: { engine: 'spark' } });
  expect((await site(contract).apply()).unenforced).toMatchObject([{ key: 'builds[0].engine' }]);
});

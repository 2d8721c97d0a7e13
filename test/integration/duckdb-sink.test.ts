import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sql } from '../../src/core/sql/sql.js';
import { openTable, tableSuite } from '../conformance/table-suite.js';
import { inDuckDb } from '../support/duckdb-file.js';
import { workspace } from '../support/workspace.js';

function fresh(table = 't', path = join(workspace({}), 'shop.duckdb')) {
  const target = { kind: 'duckdb', path, candidates: [{ table }] };
  return { target, path, table: `main.${table}`, run: (script) => inDuckDb(path, script) };
}

tableSuite(fresh);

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

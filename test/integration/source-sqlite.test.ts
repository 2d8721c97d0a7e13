import { readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import { beforeEach, describe, expect, it } from 'vitest';
import { AT, acquisition, counts, ID, NOTE, site } from '../support/landing.js';
import { expectExact, landValues, rejectedIn, tableSourceSuite } from '../support/source-suite.js';
import { workspace } from '../support/workspace.js';

describe('a SQLite source', () => {
  let file: string;
  beforeEach(() => {
    file = join(workspace(), 'shop #1?.db');
  });
  function run(script) {
    const connection = new Database(file);
    connection.exec(script);
    connection.close();
  }
  const database = { run, source: () => ({ kind: 'sqlite', connection: { uri: `sqlite:///${file}` } }) };
  const reading = (contract = {}) =>
    site(acquisition({ ...contract, source: { ...database.source(), ...contract.source } }));

  tableSourceSuite({ ...database, types: { time: 'DATETIME', foldedText: 'TEXT COLLATE NOCASE' } });

  it('keeps every value exact', async () => {
    await expectExact(database, [
      ['INTEGER', 'bigint', '9223372036854775807', '9223372036854775807'],
      ['REAL', 'double', '0.1 + 0.2', '0.30000000000000004'],
      ['REAL', 'number', '1e-30', '1e-30'],
      ['TEXT', 'decimal(30,20)', "'1.23456789012345678901'", '1.23456789012345678901'],
      ['DATETIME', 'timestamp', "'2026-03-01T10:00:00.123456+05:30'", '2026-03-01 04:30:00.123456'],
      ['BOOLEAN', 'boolean', '0', 'false'],
      ['BLOB', 'binary', "X'00ff'", '\\x00\\xFF'],
      ['', 'binary', "'\\x41'", '\\x5Cx41'],
      ['TEXT', 'string', "'a' || char(0) || 'b'", 'a\0b'],
    ]);
  });

  it('judges each value of a column of mixed types by itself', async () => {
    const place = await landValues(database, [
      ['INTEGER', 'bigint', '1', "'n/a'", '1.5', "X'ff'"],
      ['TEXT', 'string', "'é'", 'NULL', 'NULL', 'NULL', "CAST(X'e9' AS TEXT)"],
    ]);
    expect(place.landed).toEqual([['1', 'é']]);
    const values = (await rejectedIn(place)).map(({ record }) => record.c0 ?? record.c1);
    expect(values.sort()).toEqual(['1.5', '\\xE9', '\\xFF', 'n/a']);
  });

  it('follows a time cursor through offsets and spellings, and rejects what is no time', async () => {
    run(
      "CREATE TABLE t (id INTEGER, at TEXT); INSERT INTO t VALUES (1, '2026-01-01T00:00:00Z'), (2, '2026-01-02T10:00:00Z')",
    );
    const { apply } = reading({ mode: 'incremental_append', schema: [ID, AT] });
    await apply();
    run(
      "INSERT INTO t VALUES (3, '2026-01-02 11:00:00'), (4, '2026-01-02T03:00:00-08:00'), (5, '2026-01-02T03:00:00-08'), (6, '09:00'), (7, 12)",
    );
    expect(counts(await apply())).toEqual([6, 3, 2, 1]);
  });

  it('reads a file in UTF-16, and generated columns, and changes no byte of it', async () => {
    run(
      "PRAGMA encoding = 'UTF-16be'; CREATE TABLE t (id INT, note AS ('é😀' || id), big INT); INSERT INTO t VALUES (1, 9007199254740993)",
    );
    const before = readFileSync(file);
    const { apply, rows } = reading({ schemaEvolution: { policy: 'evolve_safe' } });
    await apply();
    expect(await rows()).toEqual([['1', 'é😀1', '9007199254740993']]);
    expect(readFileSync(file).equals(before)).toBe(true);
  });

  it('reads what has been committed to the log of a writer that is still at work', async () => {
    const writer = new Database(file);
    writer.exec(
      "PRAGMA journal_mode = WAL; CREATE TABLE t (id, note); INSERT INTO t VALUES (1, 'a'); BEGIN; INSERT INTO t VALUES (2, 'b')",
    );
    expect(counts(await reading({ schema: [ID, NOTE] }).apply())).toEqual([1, 1, 0, 0]);
    writer.exec('ROLLBACK');
  });

  it('lets writers in again once it has read, and gives up on one that keeps it out', async () => {
    run('CREATE TABLE t (id, note)');
    const { apply } = reading();
    await apply();
    const writer = new Database(file);
    writer.exec('BEGIN EXCLUSIVE');
    expect(await apply()).toMatchObject({ exitCode: 3, error_code: 'connection-failed' });
    writer.exec('ROLLBACK');
  });

  it('refuses a file that is absent or cut off', async () => {
    const { apply } = reading();
    expect(await apply()).toMatchObject({ exitCode: 2, error_code: 'file-not-found' });
    run(
      "CREATE TABLE t AS WITH RECURSIVE n (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n LIMIT 9999) SELECT id, 'a' AS note FROM n",
    );
    truncateSync(file, 40_960);
    expect(await apply()).toMatchObject({ exitCode: 2, error_code: 'unreadable-file', records_total: 0 });
  });
});

import { link, mkdir, readdir, rm, stat } from 'node:fs/promises';
import { basename, dirname, join as joinPath } from 'node:path';
import type { Change, Draft, Sink, SinkContext, TableTarget, Wanted } from '../../../api/sink.js';
import { writeConflict } from '../../../api/stored-commit.js';
import { asWriteFailure } from '../../../api/table-change.js';
import type { Attachment, Workbench } from '../../../api/workbench.js';
import { FluidError, hasCode } from '../../../core/diagnostics/errors.js';
import { explainingFile, systemCode } from '../../../core/diagnostics/system-errors.js';
import type { Commit, LandedColumn } from '../../../core/model/commit.js';
import { matchNames } from '../../../core/model/names.js';
import { holdsAll } from '../../../core/model/widening.js';
import { castTo } from '../../../core/sql/duckdb/types.js';
import { and, name, type Sql, sql, TRUE, text } from '../../../core/sql/sql.js';
import { commentWith, type Place, survey } from './catalog.js';
import { asLanded, mergedRows, planLoad, statementsOf } from './statements.js';

/**
 * A table in a DuckDB file. A process that has the file open keeps others from writing to it, so it is attached only
 * for each piece of work. A draft's rows wait on the workbench, and its transaction is all within `publish`.
 */
export function openDuckDbSink(target: Extract<TableTarget, { kind: 'duckdb' }>, context: SinkContext): Sink {
  const { bench, label, declared } = context;
  const { path, candidates } = target;
  let seen: { readonly commit: Commit | undefined } | undefined;
  /** The file, for as long as the rules of a draft query it. */
  let auditing: Attachment | undefined;

  async function attach(writes: boolean): Promise<Attachment | undefined> {
    const found = await explainingFile('read', label, stat(path).catch(unless('ENOENT')));
    return found && bench.attach({ path, label, writes });
  }

  async function withPlace<T>(writes: boolean, work: (place: Place | undefined) => Promise<T>): Promise<T> {
    const database = await attach(writes);
    try {
      return await work(database && (await survey(bench, database.catalog, candidates, label)));
    } finally {
      await database?.release();
    }
  }

  async function endAudit(): Promise<void> {
    await auditing?.release();
    auditing = undefined;
  }

  function refuseConflict(place: Place | undefined): void {
    if (seen && seen.commit?.id !== place?.commit?.id) throw writeConflict(label);
  }

  async function stage(change: Change): Promise<Draft> {
    const { relation: staged, count } = await bench.store(sql`FROM ${change.rows}`);
    const plan = (place: Place | undefined) => planLoad(bench, change, staged, place, label);
    await withPlace(false, plan);
    const [[bytes] = []] = await bench.rows(
      sql`SELECT coalesce(sum(strlen(CAST(_fluid_row AS VARCHAR))) * ${count} // count(*), 0) FROM (FROM ${staged} LIMIT 1000) AS _fluid_row`,
    );
    return {
      count,
      bytes: Number(bytes),
      async merged() {
        auditing ??= await attach(false);
        const place = auditing && (await survey(bench, auditing.catalog, candidates, label));
        return { engine: bench, source: await bench.sourceOf(mergedRows(await plan(place), place), label, declared) };
      },
      async publish(commit) {
        await endAudit();
        await createDatabase(bench, path, change.id, label);
        await withPlace(true, async (place) => {
          refuseConflict(place);
          if (place === undefined) throw writeConflict(label);
          const statements = await statementsOf(bench, await plan(place), place);
          await transact(bench, recorded(statements, place, change.id, commit));
        }).catch((error: unknown) => Promise.reject(explain(error, label)));
        seen = { commit };
      },
      async discard() {
        await endAudit();
        await bench.rows(sql`DROP TABLE IF EXISTS ${staged}`).catch(() => undefined);
      },
    };
  }

  return {
    inspect: () =>
      withPlace(false, async (place) => {
        const { exists = false, hasRows = false, commit } = place ?? {};
        seen = { commit };
        return {
          exists,
          hasRows,
          commit,
          columns: place?.exists ? await bench.columnsOf(sql`FROM ${place.relation}`) : undefined,
        };
      }),

    held: (wanted) =>
      withPlace(false, async (place) => {
        if (!place?.hasRows) return undefined;
        const filter = filterFor(wanted, await bench.columnsOf(sql`FROM ${place.relation}`));
        const { relation } = await bench.store(sql`FROM ${place.relation} AS _fluid_old WHERE ${filter}`);
        return bench.sourceOf(await asLanded(bench, relation, place.commit?.columns ?? []), label, declared);
      }),

    stage,
    close: endAudit,
  };
}

const unless =
  (...codes: readonly string[]) =>
  (error: unknown): undefined | Promise<never> =>
    codes.includes(systemCode(error) ?? '') ? undefined : Promise.reject(error);

/** It is made under another name, since DuckDB cannot open what a run that is killed meanwhile would leave. */
async function createDatabase(bench: Workbench, path: string, id: string, label: string): Promise<void> {
  const [folder, prefix] = [dirname(path), `.${basename(path)}.fluid-`];
  const work = async (): Promise<void> => {
    if (await stat(path).catch(unless('ENOENT'))) return;
    await mkdir(folder, { recursive: true });
    const blank = joinPath(folder, `${prefix}${id}`);
    await bench.rows(sql`ATTACH ${text(blank)} AS _fluid_blank (TYPE duckdb)`);
    await bench.rows(sql`DETACH _fluid_blank`);
    // Another run may have made the file, and cleared this one away.
    await link(blank, path).catch(unless('EEXIST', 'ENOENT'));
    for (const file of await readdir(folder))
      if (file.startsWith(prefix)) await rm(joinPath(folder, file), { force: true });
  };
  await explainingFile('write', label, work()).catch((error: unknown) => Promise.reject(explain(error, label)));
}

/** The comment comes after the statements that shape the table, and before those that change its rows. */
function recorded(statements: { shape: Sql[]; rows: Sql[] }, place: Place, id: string, commit: Commit): Sql[] {
  const { relation, commits, comment, mark = id } = place;
  return [
    sql`CREATE SCHEMA IF NOT EXISTS ${name(place.catalog)}.${name(place.schema)}`,
    ...statements.shape,
    ...(place.mark && statements.shape.length === 0
      ? []
      : [sql`COMMENT ON TABLE ${relation} IS ${text(place.mark ? comment : commentWith(mark, comment))}`]),
    ...statements.rows,
    sql`CREATE TABLE IF NOT EXISTS ${commits} (mark VARCHAR NOT NULL, has_rows BOOLEAN NOT NULL, record VARCHAR NOT NULL)`,
    sql`DELETE FROM ${commits} WHERE mark = ${text(mark)} OR NOT EXISTS
      (FROM duckdb_tables() WHERE database_name = ${text(place.catalog)} AND contains(comment, mark))`,
    sql`INSERT INTO ${commits} (mark, has_rows, record) VALUES (${text(mark)}, EXISTS (FROM ${relation}), ${text(JSON.stringify(commit))})`,
  ];
}

async function transact(bench: Workbench, statements: readonly Sql[]): Promise<void> {
  await bench.rows(sql`BEGIN`);
  try {
    for (const statement of statements) await bench.rows(statement);
    await bench.rows(sql`COMMIT`);
  } catch (error) {
    // It fails where the COMMIT has already ended the transaction, or the workbench is about to close.
    await bench.rows(sql`ROLLBACK`).catch(() => undefined);
    throw error;
  }
}

/** DuckDB's words for a broken constraint may quote a key. */
function explain(cause: unknown, label: string): unknown {
  if (hasCode(cause, 'unreadable-file') && /IO Error/.test(cause.message))
    return new FluidError('unwritable-file', `Cannot write to ${label}: ${cause.message}`, { cause });
  if (!hasCode(cause, 'query-failed') || !/constraint/i.test(cause.message) || /^Binder/.test(cause.message))
    return asWriteFailure(cause, label);
  const kind = /not null|check|primary key|unique|foreign key/i.exec(cause.message)?.[0].toUpperCase() ?? 'table';
  return new FluidError('load-refused', `${label} refused the rows: they break a ${kind} constraint.`);
}

/** Where the table's type is of another sort than the contract's, all rows pass. */
function filterFor(wanted: Wanted, columns: readonly LandedColumn[]): Sql {
  const names = columns.map((column) => column.name);
  function own({ name: given, storage }: LandedColumn): Sql | undefined {
    const held = columns[matchNames([given], names)[0]?.[0] ?? -1];
    if (!held || !(holdsAll(storage, held.storage) || holdsAll(held.storage, storage))) return undefined;
    return sql`_fluid_old.${name(held.name)}${storage.kind === 'text' ? sql` COLLATE "binary"` : sql``}`;
  }
  switch (wanted.is) {
    case 'all':
      return TRUE;
    case 'since': {
      const held = own(wanted.column);
      return held ? sql`${held} >= ${castTo(text(wanted.value), wanted.column.storage)}` : TRUE;
    }
    case 'keyed': {
      const same = wanted.columns.map((column) => {
        const held = own(column);
        return held ? sql`${held} IS NOT DISTINCT FROM _fluid_key.${name(column.name)}` : TRUE;
      });
      return sql`EXISTS (SELECT 1 FROM ${wanted.keys} AS _fluid_key WHERE ${and(...same)})`;
    }
  }
}

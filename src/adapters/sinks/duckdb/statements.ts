// The SQL by which staged rows meet a table.
import type { Change } from '../../../api/sink.js';
import { type Fitting, fitColumns, mayReadBackChanged, type TypedColumn } from '../../../api/table-change.js';
import type { Workbench } from '../../../api/workbench.js';
import { hasCode } from '../../../core/diagnostics/errors.js';
import type { LandedColumn } from '../../../core/model/commit.js';
import { isNested } from '../../../core/model/storage.js';
import { duckdbType, nameList } from '../../../core/sql/duckdb/types.js';
import { and, FALSE, join, name, type Sql, sql, TRUE, text, verbatim } from '../../../core/sql/sql.js';
import { columnsOf, type Place } from './catalog.js';

/** A change whose rows are kept on the workbench, and how their columns go into the table's. */
export interface Load {
  readonly change: Change;
  readonly staged: Sql;
  readonly held: readonly TypedColumn[];
  readonly fittings: readonly Fitting[];
}

/** Between floats and exact numbers, the way through text keeps 0.1 from gaining digits. */
function converted(value: Sql, from: TypedColumn, to: TypedColumn, cast = sql`CAST`): Sql {
  if (from.type === to.type) return value;
  const isFloat = from.storage.kind === 'float' || to.storage.kind === 'float';
  return sql`${cast}(${isFloat ? sql`CAST(${value} AS VARCHAR)` : value} AS ${verbatim(to.type)})`;
}

/** Whether each value comes back from the other type as it went. */
async function survives(bench: Workbench, table: Sql, from: TypedColumn, to: TypedColumn): Promise<boolean> {
  const value = name(from.name);
  const back = converted(converted(value, from, to, sql`TRY_CAST`), to, from, sql`TRY_CAST`);
  const changed = await bench
    .rows(sql`SELECT 1 FROM ${table} WHERE ${back} IS DISTINCT FROM ${value} LIMIT 1`)
    // Some types have no cast at all.
    .catch((error: unknown) => (hasCode(error, 'query-failed') ? [[]] : Promise.reject(error)));
  return changed.length === 0;
}

/** Held rows in the types in which they landed. As a FLOAT has it, 0.1 is not what was sent, and its row would land again. */
export async function asLanded(bench: Workbench, rows: Sql, landed: readonly LandedColumn[]): Promise<Sql> {
  const values = [];
  for (const own of await columnsOf(bench, rows)) {
    const { storage } = landed.find((each) => each.name.toLowerCase() === own.name.toLowerCase()) ?? own;
    const other = { name: own.name, type: duckdbType(storage), storage };
    const isOther =
      other.type !== own.type && mayReadBackChanged(storage, own.storage) && (await survives(bench, rows, own, other));
    values.push(sql`${converted(name(own.name), own, isOther ? other : own)} AS ${name(own.name)}`);
  }
  return sql`(SELECT ${join(values)} FROM ${rows})`;
}

export async function planLoad(
  bench: Workbench,
  change: Change,
  staged: Sql,
  place: Place | undefined,
  label: string,
): Promise<Load> {
  const held = place?.exists ? await columnsOf(bench, place.relation) : [];
  const fittings = await fitColumns({
    change,
    held,
    label,
    staged: await columnsOf(bench, staged),
    last: place?.commit,
    survives: (side, from, to) => survives(bench, side === 'held' && place ? place.relation : staged, from, to),
  });
  return { change, staged, held, fittings };
}

/** The new rows, with the table's names and types. */
function newRows({ staged, fittings }: Load): Sql {
  const values = fittings.map(({ from, to }) => sql`${converted(name(from.name), from, to)} AS ${name(to.name)}`);
  return sql`SELECT ${join(values)} FROM ${staged}`;
}

/** The held rows, with the types that the table is to have. */
function oldRows({ held, fittings }: Load, table: Sql): Sql {
  const values = held.map((column) => {
    const to = fittings.find((each) => each.to.name === column.name)?.to ?? column;
    return sql`${converted(name(column.name), column, to)} AS ${name(column.name)}`;
  });
  return sql`(SELECT ${join(values)} FROM ${table})`;
}

const keyOf = ({ change, fittings }: Load): Fitting[] =>
  change.key.flatMap((key) => fittings.filter(({ from }) => from.name === key));

/** Whether the row `_fluid_old` is taken out. */
function goes(load: Load): Sql {
  const { kind, removes } = load.change;
  if (kind === 'replace' || !removes?.count) return kind === 'replace' ? TRUE : FALSE;
  const same = keyOf(load).map(
    ({ from, to }) =>
      sql`_fluid_old.${name(to.name)} IS NOT DISTINCT FROM ${converted(sql`_fluid_gone.${name(from.name)}`, from, to)}`,
  );
  return sql`EXISTS (SELECT 1 FROM ${removes.keys} AS _fluid_gone WHERE ${and(...same)})`;
}

/** What the table would hold. */
export function mergedRows(load: Load, place: Place | undefined): Sql {
  if (!place?.exists) return sql`(${newRows(load)})`;
  const kept =
    load.change.kind === 'replace'
      ? sql`SELECT * FROM ${oldRows(load, sql`(FROM ${place.relation} LIMIT 0)`)}`
      : sql`SELECT * FROM ${oldRows(load, place.relation)} AS _fluid_old WHERE NOT ${goes(load)}`;
  return sql`(${kept} UNION ALL BY NAME ${newRows(load)})`;
}

function create(table: Sql, columns: readonly TypedColumn[], key: readonly TypedColumn[]): Sql {
  const parts = columns.map((column) => sql`${name(column.name)} ${verbatim(column.type)}`);
  // DuckDB cannot index a nested value.
  if (key.length > 0 && !key.some(({ storage }) => isNested(storage)))
    parts.push(sql`PRIMARY KEY (${nameList(key.map((column) => column.name))})`);
  return sql`CREATE TABLE ${table} (${join(parts)})`;
}

/** Whether the table has nothing but columns and this primary key, so that a copy would lose nothing. */
async function isBare(bench: Workbench, place: Place, key: readonly string[]): Promise<boolean> {
  const own = sql`database_name = ${text(place.catalog)} AND schema_name = ${text(place.schema)} AND table_name = ${text(place.table)}`;
  const names = sql`[${join(key.map(text))}]`;
  const extras = await bench.rows(sql`SELECT 1 FROM duckdb_indexes() WHERE ${own}
    UNION ALL SELECT 1 FROM duckdb_columns() WHERE ${own} AND (column_default IS NOT NULL OR comment IS NOT NULL)
    UNION ALL SELECT 1 FROM duckdb_tables() WHERE ${own} AND (NOT has_primary_key OR contains(sql, ' COLLATE '))
    UNION ALL SELECT 1 FROM duckdb_constraints() WHERE ${own}
      AND NOT (constraint_type = 'PRIMARY KEY' AND constraint_column_names = ${names})
      AND NOT (constraint_type = 'NOT NULL' AND list_has_all(${names}, constraint_column_names))`);
  return extras.length === 0;
}

/** DuckDB takes no ALTER after a change of rows in the same transaction, and none to the type of a key. */
export async function statementsOf(bench: Workbench, load: Load, place: Place): Promise<{ shape: Sql[]; rows: Sql[] }> {
  const { change, held, fittings } = load;
  const { relation } = place;
  const key = keyOf(load);
  const keyColumns = key.map(({ to }) => to);
  const insert = (rows: Sql): Sql => sql`INSERT INTO ${relation} BY NAME ${rows}`;
  const added = fittings.filter(({ step }) => step === 'add').map(({ to }) => to);
  if (!place.exists) return { shape: [create(relation, added, keyColumns)], rows: [insert(newRows(load))] };

  const finalOf = (column: TypedColumn): TypedColumn =>
    fittings.find(({ to }) => to.name === column.name)?.to ?? column;
  const keyNames = keyColumns.map((column) => column.name);
  if (key.some(({ step }) => step === 'retype') && (await isBare(bench, place, keyNames))) {
    const { relation: all } = await bench.store(sql`FROM ${mergedRows(load, place)}`);
    const shape = [sql`DROP TABLE ${relation}`, create(relation, [...held.map(finalOf), ...added], keyColumns)];
    return { shape, rows: [insert(sql`FROM ${all}`)] };
  }

  const retypes = held
    .filter((column) => finalOf(column).type !== column.type)
    .map((column) => {
      const to = finalOf(column);
      // The rows that are about to be replaced need not fit.
      const value = converted(name(column.name), column, to, change.kind === 'replace' ? sql`TRY_CAST` : sql`CAST`);
      return sql`ALTER TABLE ${relation} ALTER ${name(column.name)} TYPE ${verbatim(to.type)} USING ${value}`;
    });
  const additions = added.map(
    (column) => sql`ALTER TABLE ${relation} ADD COLUMN ${name(column.name)} ${verbatim(column.type)}`,
  );
  return {
    shape: [...retypes, ...additions],
    rows: [
      // Until an INSERT has loaded a unique index, it does not learn of deleted rows, and takes new ones for their twins.
      insert(sql`${newRows(load)} WHERE FALSE`),
      sql`DELETE FROM ${relation} AS _fluid_old WHERE ${goes(load)}`,
      insert(newRows(load)),
    ],
  };
}

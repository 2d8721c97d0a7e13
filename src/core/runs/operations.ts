// A transformation as one query of DuckDB over a stored table, whose order of rows it keeps.
import { suggest } from '../diagnostics/closest.js';
import { FluidError } from '../diagnostics/errors.js';
import type { LandedColumn } from '../model/commit.js';
import type { Literal, Lookup, Operation } from '../model/pipeline.js';
import { duckdbType } from '../sql/duckdb/types.js';
import { cast, FALSE, join, NULL, name, type Sql, sql, TRUE, text, verbatim } from '../sql/sql.js';

export interface Table {
  readonly relation: Sql;
  readonly columns: readonly LandedColumn[];
}

const isSame = (one: string, other: string): boolean => one.toLowerCase() === other.toLowerCase();

export const columnOf = ({ columns }: Pick<Table, 'columns'>, wanted: string): LandedColumn | undefined =>
  columns.find((column) => isSame(column.name, wanted));

export function requireColumn(table: Table, wanted: string, of = 'The rows have'): LandedColumn {
  const found = columnOf(table, wanted);
  if (found) return found;
  const names = table.columns.map((column) => column.name);
  throw new FluidError('query-failed', `${of} no column "${wanted}". ${suggest(wanted, names)}`);
}

/** Each value takes the place of the column of its name, or comes last. */
export function withColumns({ columns }: Pick<Table, 'columns'>, values: readonly (readonly [string, Sql])[]): Sql {
  const kept = columns.map(
    ({ name: own }) => [own, values.findLast(([each]) => isSame(each, own))?.[1] ?? sql`source.${name(own)}`] as const,
  );
  const added = values.filter(([each]) => !columnOf({ columns }, each));
  return join([...kept, ...added].map(([own, value]) => sql`${value} AS ${name(own)}`));
}

const enclosed = (source: string): Sql => sql`(${verbatim(source.replace(/;\s*$/, ''))}${verbatim('\n')})`;

function literal(value: Literal): Sql {
  if (typeof value === 'string') return text(value);
  return value === null ? NULL : typeof value === 'number' ? verbatim(String(value)) : value ? TRUE : FALSE;
}

/** Keys of unlike types, as a number in one file and its digits in another, are compared as text. */
function keysOf(lookup: Lookup, rows: Table, reference: Table): { own: Sql; theirs: Sql } {
  const [on, key] = [requireColumn(rows, lookup.on), requireColumn(reference, lookup.key, `${lookup.link} has`)];
  const isNumber = ({ storage }: LandedColumn): boolean => ['integer', 'decimal', 'float'].includes(storage.kind);
  const areAlike = duckdbType(on.storage) === duckdbType(key.storage) || (isNumber(on) && isNumber(key));
  const spelt = (value: Sql): Sql => (areAlike ? value : cast(value, 'text'));
  return { own: spelt(sql`source.${name(on.name)}`), theirs: spelt(name(key.name)) };
}

/** Of the reference's rows with one key, the first counts, so that no row is multiplied. */
export function lookUp(lookup: Lookup, rows: Table, reference: Table): { query: Sql; faults: Sql } {
  const { own, theirs } = keysOf(lookup, rows, reference);
  const values = lookup.fields.map(({ value }) => name(requireColumn(reference, value, `${lookup.link} has`).name));
  const found = sql`(SELECT ${theirs} AS fluid_key, ${join(values.map((value, at) => sql`${value} AS ${name(`fluid_${at}`)}`))}
    FROM ${reference.relation} QUALIFY row_number() OVER (PARTITION BY ${theirs} ORDER BY rowid) = 1) AS found`;
  const fields = lookup.fields.map(({ name: field, otherwise }, at) => {
    const value = sql`found.${name(`fluid_${at}`)}`;
    return [field, otherwise === undefined ? value : sql`coalesce(${value}, ${literal(otherwise)})`] as const;
  });
  const joined = (how: Sql): Sql => sql`${rows.relation} AS source ${how} JOIN ${found} ON ${own} = found.fluid_key`;
  const [strict, lenient] = lookup.addsUnused ? [sql`RIGHT`, sql`FULL`] : [sql`INNER`, sql`LEFT`];
  return {
    query: sql`SELECT ${withColumns(rows, fields)} FROM ${joined(lookup.dropsOrphans ? strict : lenient)}
      ORDER BY source.rowid NULLS LAST, found.fluid_key`,
    // The orphans, and the keys for which the reference has several values.
    faults: sql`SELECT (SELECT count(${own}) FROM ${joined(sql`ANTI`)}),
      (SELECT count(*) FROM (SELECT 1 FROM ${reference.relation} WHERE ${theirs} IS NOT NULL GROUP BY ${theirs} HAVING count(DISTINCT row(${join(values)})) > 1))`,
  };
}

/** Text is read as a JSON array. */
const listOf = ({ name: own, storage }: LandedColumn): Sql =>
  storage.kind === 'list' ? name(own) : sql`CAST(CAST(${name(own)} AS JSON) AS VARCHAR[])`;

export const hasNoItems = (column: LandedColumn): Sql => sql`coalesce(len(${listOf(column)}), 0) = 0`;

/** A query of the contract's own may call the rows by its `aliases` too. */
export function queryOf(operation: Exclude<Operation, Lookup>, rows: Table, aliases: readonly string[]): Sql {
  const from = sql`FROM ${rows.relation} AS source`;
  const named = (names: readonly string[]): Sql[] => names.map((each) => name(requireColumn(rows, each).name));
  const setting = (values: readonly (readonly [string, Sql])[]): Sql =>
    sql`SELECT ${withColumns(rows, values)} ${from}`;
  switch (operation.is) {
    case 'query': {
      const all = operation.readsOrder ? sql`*, rowid` : sql`*`;
      const tables = [...new Set(['source', ...aliases])].map(
        (alias) => sql`${name(alias)} AS (SELECT ${all} FROM ${rows.relation})`,
      );
      return sql`WITH ${join(tables)} SELECT * FROM ${enclosed(operation.sql)}`;
    }
    case 'filter':
      return sql`SELECT * ${from} WHERE ${enclosed(operation.sql)} ORDER BY source.rowid`;
    case 'set':
      return setting(operation.columns.map(([own, source]) => [own, enclosed(source)]));
    case 'explode':
      return setting([[operation.output, sql`unnest(${listOf(requireColumn(rows, operation.column))})`]]);
    case 'select':
      return sql`SELECT ${join(named(operation.columns))} ${from}`;
    case 'drop': {
      const kept = rows.columns.filter((column) => !operation.columns.some((each) => isSame(each, column.name)));
      return sql`SELECT ${join(kept.map((column) => name(column.name)))} ${from}`;
    }
    case 'rename': {
      // A source that has taken up the new name needs no renaming.
      const due = operation.names.filter(
        ([old, fresh]) => columnOf(rows, old) ?? !requireColumn(rows, columnOf(rows, fresh) ? fresh : old),
      );
      const renamed = rows.columns.flatMap(({ name: own }) => {
        const [, fresh] = due.find(([old]) => isSame(old, own)) ?? [];
        return fresh === undefined && due.some(([, taken]) => isSame(taken, own))
          ? []
          : [sql`${name(own)} AS ${name(fresh ?? own)}`];
      });
      return sql`SELECT ${join(renamed)} ${from}`;
    }
    case 'deduplicate': {
      const key = named(operation.key.length > 0 ? operation.key : rows.columns.map((column) => column.name));
      const order = named(operation.by).map(
        (column) => sql`${column} ${operation.descends ? sql`DESC` : sql`ASC`} NULLS LAST`,
      );
      return sql`SELECT * ${from} QUALIFY row_number() OVER (PARTITION BY ${join(key)} ORDER BY ${join([...order, sql`source.rowid`])}) = 1
        ORDER BY source.rowid`;
    }
  }
}

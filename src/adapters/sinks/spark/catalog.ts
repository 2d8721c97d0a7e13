// What Spark's catalog says of a table, and of its last commit, which is one of its properties.
import type { Engine } from '../../../api/engine.js';
import type { TableTarget } from '../../../api/sink.js';
import { standingCommit, type TypedColumn } from '../../../api/table-change.js';
import { FluidError, hasCode } from '../../../core/diagnostics/errors.js';
import type { TableName } from '../../../core/model/address.js';
import type { Commit } from '../../../core/model/commit.js';
import { join, name, type Sql, sql, text } from '../../../core/sql/sql.js';

const RECORD = 'fluid.commit';
const HAS_ROWS = 'fluid.has_rows';
const IS_OURS = 'fluid.created';

/** The formats whose catalogs replace a table in one step. */
const TRANSACTIONAL = /^(iceberg|delta)$/i;

/** An engine, and the catalog that its address names. */
export interface Spark {
  readonly engine: Engine;
  readonly catalog: string | undefined;
}

export interface Described {
  readonly columns: readonly TypedColumn[];
  readonly isTransactional: boolean;
}

export interface Place {
  readonly table: TableName;
  readonly held?: Described & {
    /** Whether it has the name of `retired`, since a run has died between two renames. */
    readonly isRetired: boolean;
    /** Whether a build created it, and so may create it anew. */
    readonly isOurs: boolean;
    readonly hasRows: boolean;
    readonly commit: Commit | undefined;
  };
}

function namespaceOf({ catalog }: Spark, { schema }: TableName): string[] {
  const levels = schema?.split('.') ?? (catalog === undefined ? [] : ['default']);
  return catalog === undefined ? levels : [catalog, ...levels];
}

const dotted = (parts: readonly string[]): Sql => join(parts.map(name), '.');

export const relationOf = (spark: Spark, table: TableName): Sql => dotted([...namespaceOf(spark, table), table.table]);

/** The name that a table has while a new one takes its place. */
export const retired = (table: TableName): TableName => ({ ...table, table: `${table.table}__fluid_old` });

/** The names, in lower case, of the tables beside this one. Undefined if there is no such schema. */
export async function tablesBeside(spark: Spark, table: TableName): Promise<string[] | undefined> {
  const namespace = namespaceOf(spark, table);
  try {
    const rows = await spark.engine.rows(
      namespace.length > 0 ? sql`SHOW TABLES IN ${dotted(namespace)}` : sql`SHOW TABLES`,
    );
    return rows.filter(([, , isTemporary]) => !isTemporary).map(([, own]) => String(own).toLowerCase());
  } catch (error) {
    if (hasCode(error, 'query-failed') && /SCHEMA_NOT_FOUND|Namespace does not exist/.test(error.message))
      return undefined;
    throw error;
  }
}

export async function createSchemaOf(spark: Spark, table: TableName): Promise<void> {
  await spark.engine.rows(sql`CREATE SCHEMA IF NOT EXISTS ${dotted(namespaceOf(spark, table))}`);
}

export async function rename(spark: Spark, from: TableName, to: TableName): Promise<void> {
  await spark.engine.rows(sql`ALTER TABLE ${relationOf(spark, from)} RENAME TO ${relationOf(spark, to)}`);
}

export async function describe(spark: Spark, table: TableName, label: string): Promise<Described> {
  const relation = relationOf(spark, table);
  const storages = await spark.engine.describe(sql`SELECT * FROM ${relation}`);
  const rows = await spark.engine.rows(sql`DESCRIBE TABLE EXTENDED ${relation}`);
  const details = new Map(rows.slice(storages.length).map(([key, value]) => [key, String(value)]));
  if (details.get('Type') === 'VIEW')
    throw new FluidError('write-failed', `${label} is a view. Bind the expose to a table.`);
  return {
    columns: storages.map((storage, index) => ({
      name: String(rows[index]?.[0]),
      type: String(rows[index]?.[1]),
      storage,
    })),
    isTransactional: TRANSACTIONAL.test(details.get('Provider') ?? ''),
  };
}

export async function survey(spark: Spark, candidates: TableTarget['candidates'], label: string): Promise<Place> {
  for (const table of candidates) {
    const tables = (await tablesBeside(spark, table)) ?? [];
    const found = [table, retired(table)].find((each) => tables.includes(each.table.toLowerCase()));
    if (found === undefined) continue;
    const relation = relationOf(spark, found);
    // A session remembers what it has read of a table.
    await spark.engine.rows(sql`REFRESH TABLE ${relation}`);
    const described = await describe(spark, found, label);
    const properties = new Map(
      (await spark.engine.rows(sql`SHOW TBLPROPERTIES ${relation}`)).map(([key, value]) => [key, String(value)]),
    );
    const hasRows = (await spark.engine.rows(sql`SELECT 1 FROM ${relation} LIMIT 1`)).length > 0;
    const record = properties.get(RECORD);
    const stored =
      record === undefined ? [] : [Buffer.from(record, 'hex').toString(), properties.get(HAS_ROWS) === 'true'];
    const commit = standingCommit(stored, hasRows, label);
    return {
      table,
      held: { ...described, isRetired: found !== table, isOurs: properties.has(IS_OURS), hasRows, commit },
    };
  }
  return { table: candidates.at(-1) ?? candidates[0] };
}

/** The record is in hex, since Spark hides a property whose value has a word such as "token" in it. */
export function propertiesOf(commit: Commit, { hasRows, isOurs }: { hasRows: boolean; isOurs: boolean }): Sql {
  const entries = [
    [RECORD, Buffer.from(JSON.stringify(commit)).toString('hex')],
    [HAS_ROWS, String(hasRows)],
    ...(isOurs ? [[IS_OURS, 'true']] : []),
  ];
  return sql`TBLPROPERTIES (${join(entries.map(([key = '', value = '']) => sql`${text(key)} = ${text(value)}`))})`;
}

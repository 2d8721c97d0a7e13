// Spark's SQL for the new rows of a table.
import type { Replacement } from '../../../api/site.js';
import { type Fitting, fitColumns, type TypedColumn } from '../../../api/table-change.js';
import { FluidError, hasCode } from '../../../core/diagnostics/errors.js';
import type { Layout } from '../../../core/model/recipe.js';
import type { Storage } from '../../../core/model/storage.js';
import type { SiteColumn } from '../../../core/runs/in-place.js';
import { join, name, type Sql, sql, verbatim } from '../../../core/sql/sql.js';
import type { Spark } from './catalog.js';

/** Undefined where the value had better keep the type that it has. */
function sparkType(storage: Storage): string | undefined {
  switch (storage.kind) {
    case 'text':
      return 'STRING';
    case 'boolean':
    case 'date':
      return storage.kind;
    case 'integer': {
      const bits = storage.width.bits + (storage.width.signed ? 0 : 1);
      return bits <= 16 ? 'SMALLINT' : bits <= 32 ? 'INT' : bits <= 64 ? 'BIGINT' : 'DECIMAL(20,0)';
    }
    case 'decimal':
      return `DECIMAL(${storage.digits.precision},${storage.digits.scale})`;
    case 'float':
      return storage.bits === 32 ? 'FLOAT' : 'DOUBLE';
    case 'timestamp':
      return storage.zoned ? 'TIMESTAMP_LTZ' : 'TIMESTAMP_NTZ';
    default:
      return undefined;
  }
}

function typed({ value, storage, isCast, name: own }: SiteColumn): Sql {
  const type = isCast ? sparkType(storage) : undefined;
  return sql`${type === undefined ? value : sql`CAST(${value} AS ${verbatim(type)})`} AS ${name(own)}`;
}

export const queryOf = ({ columns, from }: Replacement): Sql => sql`SELECT ${join(columns.map(typed))} FROM ${from}`;

export function partitioning({ partitions }: Layout): Sql {
  const parts = partitions.map(({ column, transform, size = 0 }) => {
    if (transform === 'identity') return name(column);
    const isSized = transform === 'bucket' || transform === 'truncate';
    return isSized
      ? sql`${verbatim(transform)}(${size}, ${name(column)})`
      : sql`${verbatim(transform)}s(${name(column)})`;
  });
  return parts.length > 0 ? sql`PARTITIONED BY (${join(parts)})` : sql``;
}

function converted(value: Sql, from: TypedColumn, to: TypedColumn, cast = sql`CAST`): Sql {
  if (from.type === to.type) return value;
  return sql`${cast}(${value} AS ${verbatim(to.storage.kind === 'text' ? 'STRING' : to.type)})`;
}

/**
 * The statements that put staged rows in place of those of a table that others have made. Every value is tried first,
 * since a plain table has lost its rows by the time that an overwrite fails.
 */
export async function overwriting(
  { engine }: Spark,
  { columns, label }: Replacement,
  target: { readonly relation: Sql; readonly columns: readonly TypedColumn[] },
  staged: { readonly relation: Sql; readonly columns: readonly TypedColumn[] },
): Promise<Sql[]> {
  const fittings = await fitColumns({
    change: { kind: 'replace', columns },
    staged: staged.columns,
    held: target.columns,
    last: undefined,
    label,
    async survives(_, from, to) {
      const value = name(from.name);
      const there = converted(value, from, to, sql`try_cast`);
      const room = /^(?:var)?char\((\d+)\)$/.exec(to.type)?.[1];
      const isCut = room === undefined ? sql`FALSE` : sql`length(${there}) > ${Number(room)}`;
      const changed = await engine
        .rows(
          sql`SELECT 1 FROM ${staged.relation} WHERE ${isCut} OR ${converted(there, to, from, sql`try_cast`)} IS DISTINCT FROM ${value} LIMIT 1`,
        )
        // Some types have no cast at all.
        .catch((error: unknown) => (hasCode(error, 'query-failed') ? [[]] : Promise.reject(error)));
      return changed.length === 0;
    },
  });
  const narrow = fittings.find(({ step }) => step === 'retype');
  if (narrow)
    throw new FluidError(
      'load-refused',
      `The column "${narrow.to.name}" of ${label} is too narrow for the new values. Make it ${narrow.to.type}.`,
    );

  const added = fittings
    .filter(({ step }) => step === 'add')
    .map(({ to }) => sql`${name(to.name)} ${verbatim(to.type)}`);
  const fitted = ({ from, to }: Fitting): Sql => sql`${converted(name(from.name), from, to)} AS ${name(to.name)}`;
  return [
    // Or the partitions that have no new row would keep their old ones.
    sql`SET spark.sql.sources.partitionOverwriteMode = static`,
    ...(added.length > 0 ? [sql`ALTER TABLE ${target.relation} ADD COLUMNS (${join(added)})`] : []),
    sql`INSERT OVERWRITE ${target.relation} (${join(fittings.map(({ to }) => name(to.name)))})
      SELECT ${join(fittings.map(fitted))} FROM ${staged.relation}`,
  ];
}

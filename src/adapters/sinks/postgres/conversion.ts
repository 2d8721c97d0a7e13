// A value in another column's type, and whether it stays the same value.
import { type PostgresLink, sqlStateOf } from '../../../api/postgres.js';
import type { TypedColumn } from '../../../api/table-change.js';
import { name, type Sql, sql, verbatim } from '../../../core/sql/sql.js';
import { isSo } from './catalog.js';

export function converted(value: Sql, from: TypedColumn, to: TypedColumn): Sql {
  if (from.type === to.type) return value;
  // A float that is cast to a numeric keeps only 15 digits. Its text has all that it needs.
  const source =
    from.storage.kind === 'float'
      ? sql`CAST(${value} AS TEXT)`
      : from.storage.kind === 'list' && to.storage.kind === 'json'
        ? sql`to_jsonb(${value})`
        : value;
  return sql`CAST(${source} AS ${verbatim(to.type)})`;
}

/** Whether each value comes back from the other type as it went. */
export async function survives(link: PostgresLink, table: Sql, from: TypedColumn, to: TypedColumn): Promise<boolean> {
  const value = name(from.name);
  const there = converted(value, from, to);
  // JSON has no way back to an array, and no equality unless it is jsonb.
  const differs =
    to.storage.kind === 'json' && (from.storage.kind === 'list' || from.storage.kind === 'json')
      ? sql`CAST(${there} AS JSONB) IS DISTINCT FROM to_jsonb(${value})`
      : sql`${converted(there, to, from)} IS DISTINCT FROM ${value}`;
  await link.run('SAVEPOINT trial');
  const hasChanged = await isSo(link, sql`SELECT FROM ${table} WHERE ${differs}`).catch(async (error: unknown) => {
    // A value is out of range or misspelled, a domain refuses it, or there is no such cast or comparison.
    if (!/^(22...|23...|42846|42883)$/.test(sqlStateOf(error) ?? '')) throw error;
    await link.run('ROLLBACK TO trial');
    return true;
  });
  await link.run('RELEASE trial');
  return !hasChanged;
}

// A value in another column's type, and whether it stays the same value.
import { type PostgresLink, sqlStateOf } from '../../../api/postgres.js';
import { mayReadBackChanged, type TypedColumn } from '../../../api/table-change.js';
import type { LandedColumn } from '../../../core/model/commit.js';
import { join, name, type Sql, sql, verbatim } from '../../../core/sql/sql.js';
import { cutName, findColumn, isSo } from './catalog.js';
import { postgresType, storageOfType } from './types.js';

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

/**
 * Held rows in the types in which they landed, by the way back that `survives` has tried. As the table has it, a value
 * in a `char(5)` or a `real` is not the one that was sent, and its row would land again.
 */
export async function asLanded(
  link: PostgresLink,
  rows: Sql,
  held: readonly TypedColumn[],
  landed: readonly LandedColumn[],
): Promise<{ columns: TypedColumn[]; from: Sql }> {
  const cut = landed.map((each) => ({ ...each, name: cutName(each.name) }));
  const columns = [];
  const values = [];
  for (const own of held) {
    const sent = findColumn(cut, own.name) ?? own;
    const type = mayReadBackChanged(sent.storage, own.storage) ? postgresType(sent) : own.type;
    const other = { name: own.name, type, storage: storageOfType(type) };
    const column = type !== own.type && (await survives(link, rows, own, other)) ? other : own;
    columns.push(column);
    values.push(sql`${converted(name(own.name), own, column)} AS ${name(own.name)}`);
  }
  return { columns, from: sql`(SELECT ${join(values)} FROM ${rows}) AS landed` };
}

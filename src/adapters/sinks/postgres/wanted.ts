// The rows that a run wants, as a filter for the server.
import type { PostgresLink } from '../../../api/postgres.js';
import type { SinkContext, Wanted } from '../../../api/sink.js';
import type { Storage } from '../../../core/model/storage.js';
import { isNull, join, name, or, type Sql, sql, TRUE, text, verbatim } from '../../../core/sql/sql.js';
import { columnsOf, findColumn, type HeldColumn, isSo } from './catalog.js';
import { converted, survives } from './conversion.js';
import { type Parcel, pack, unpack } from './transfer.js';

const KEYS = sql`pg_temp._fluid_keys`;

const sortOf = ({ kind }: Storage): string =>
  ['integer', 'decimal', 'numeric'].includes(kind) ? 'exact' : kind === 'date' ? 'timestamp' : kind;

/** A column in the order in which cursors run. For text that is by its bytes, whatever its collation. */
export function inCursorOrder({ name: own, storage }: Pick<HeldColumn, 'name' | 'storage'>): Sql {
  return storage.kind === 'text' ? sql`${name(own)} COLLATE "C"` : name(own);
}

function since({ column, value }: Extract<Wanted, { is: 'since' }>, columns: readonly HeldColumn[]): Sql {
  const held = findColumn(columns, column.name);
  if (held === undefined || sortOf(held.storage) !== sortOf(column.storage) || value.includes('\0')) return TRUE;
  const atLeast = (bound: Sql): Sql => sql`${inCursorOrder(held)} >= ${bound}`;
  switch (sortOf(held.storage)) {
    // A bare whole number can use the index of an integer column.
    case 'exact':
      return atLeast(/^-?\d+$/.test(value) ? sql`${BigInt(value)}` : sql`CAST(${text(value)} AS NUMERIC)`);
    case 'timestamp':
    case 'float':
      return atLeast(sql`CAST(${text(value)} AS ${verbatim(held.type)})`);
    case 'text':
      return atLeast(text(value));
    default:
      return TRUE;
  }
}

/** Sends keys to the server, and gives the condition that a row of the table has one of them. */
export async function keyFilter(
  link: PostgresLink,
  keys: Parcel,
  columns: readonly HeldColumn[],
): Promise<Sql | undefined> {
  await unpack(link, KEYS, keys);
  await link.run(sql`ANALYZE ${KEYS}`);
  const sent = await columnsOf(link, KEYS);
  const pairs: [own: Sql, key: Sql][] = [];
  for (const key of sent) {
    const held = findColumn(columns, key.name);
    if (held === undefined) return undefined;
    const [own, value] = [name(held.name), name(key.name)];
    const areAlike = held.type === key.type || [held, key].every(({ storage }) => sortOf(storage) === 'exact');
    if (areAlike) pairs.push([own, value]);
    else if (await survives(link, KEYS, key, held)) pairs.push([own, converted(value, key, held)]);
    else return undefined;
  }
  const isListed = sql`(${join(pairs.map(([own]) => own))}) IN (SELECT ${join(pairs.map(([, key]) => key))} FROM ${KEYS})`;
  const hasNull = or(...sent.map((key) => isNull(name(key.name))));
  if (!(await isSo(link, sql`SELECT FROM ${KEYS} WHERE ${hasNull}`))) return isListed;
  // As text, a row shows its nulls. This takes a scan of the table, so it is only for keys that need it.
  const asText = (side: 0 | 1): Sql => sql`CAST(ROW(${join(pairs.map((pair) => pair[side]))}) AS TEXT)`;
  return or(isListed, sql`${asText(0)} IN (SELECT ${asText(1)} FROM ${KEYS})`);
}

/** Where the server cannot compare as the workbench would, all rows pass. */
export async function filterFor(
  link: PostgresLink,
  wanted: Wanted,
  columns: readonly HeldColumn[],
  context: SinkContext,
): Promise<Sql> {
  switch (wanted.is) {
    case 'all':
      return TRUE;
    case 'since':
      return since(wanted, columns);
    case 'keyed':
      return (await keyFilter(link, await pack(wanted.columns, wanted.keys, context), columns)) ?? TRUE;
  }
}

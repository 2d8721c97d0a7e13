// The statements that keep a deleted row and flag it. A delete becomes an upsert, and is then sifted as any other.
import type { LandedColumn } from '../model/commit.js';
import type { SoftDelete } from '../model/soft-delete.js';
import { castTo, duckdbType } from '../sql/duckdb/types.js';
import {
  and,
  choose,
  isNotNull,
  isTrue,
  join,
  NULL,
  name,
  not,
  type Sql,
  sql,
  TRUE,
  text,
  verbatim,
} from '../sql/sql.js';
import type { Shape, Slot } from './shape.js';
import { IS_REJECTED, isWhole, LANDS, landedName, newestFirst } from './sifting.js';
import { FATES, STAGED, stagedValue } from './staging.js';

/** The columns of a soft delete, and what they are set to. */
export interface Marks {
  readonly flag: Slot;
  readonly time: Slot | undefined;
  readonly reason: Slot | undefined;
  readonly deleted: Sql;
  readonly live: Sql;
  readonly now: Sql;
}

const REASONS = { sent: 'deleted_at_source', missing: 'missing_from_source' } as const;

/** A delete whose values break a rule, as those of one that has only its key may. */
const IS_BARE = name('_fluid_is_bare');
const IS_DELETE = and(LANDS, STAGED.isDelete);

export function liveValueOf({ value }: SoftDelete): Sql {
  return typeof value === 'string' ? NULL : text(typeof value === 'boolean' ? String(!value) : String(Number(!value)));
}

/** The columns as they land where neither the contract nor the source gives them a type. */
export function markColumns({ flag, value, time, reason }: SoftDelete): LandedColumn[] {
  const string = { kind: 'text', origin: 'string' } as const;
  const integer = { kind: 'integer', width: { signed: true, bits: 64 } } as const;
  const instant = { kind: 'timestamp', zoned: false, nanoseconds: false } as const;
  return [
    {
      name: flag,
      storage: typeof value === 'boolean' ? { kind: 'boolean' } : Number.isInteger(value) ? integer : string,
    },
    ...(time === undefined ? [] : [{ name: time, storage: instant }]),
    ...(reason === undefined ? [] : [{ name: reason, storage: string }]),
  ];
}

export function marksOf(softDelete: SoftDelete, { slots }: Shape, now: Date): Marks {
  const [flag, time, reason] = [softDelete.flag, softDelete.time, softDelete.reason].map((own) =>
    slots.find(({ landed }) => landed.name.toLowerCase() === own?.toLowerCase()),
  );
  if (flag === undefined) throw new TypeError(`The column ${softDelete.flag} has no slot.`);
  return {
    flag,
    time,
    reason,
    deleted: castTo(text(String(softDelete.value)), flag.landed.storage),
    live: castTo(liveValueOf(softDelete), flag.landed.storage),
    now: time ? castTo(text(now.toISOString()), time.landed.storage) : NULL,
  };
}

export const isMark = ({ flag, time, reason }: Marks, { index }: Slot): boolean =>
  [flag, time, reason].some((mark) => mark?.index === index);

const own = (slot: Slot): Sql => sql`own.${stagedValue(slot)}`;
const ofHeld = (slot: Slot): Sql => sql`held.${landedName(slot)}`;
const isFlagged = (flag: Sql, { deleted }: Marks): Sql => isTrue(sql`${flag} = ${deleted}`);
const sameKey = (key: readonly Slot[], other: (slot: Slot) => Sql): Sql =>
  and(...key.map((slot) => sql`${own(slot)} = ${other(slot)}`));

/** In a merge, a delete needs no more than its key. */
export function admitDeletes(table: Sql, { key }: Shape): Sql[] {
  return [
    sql`ALTER TABLE ${table} ADD COLUMN ${IS_BARE} BOOLEAN`,
    sql`UPDATE ${table} SET ${IS_BARE} = TRUE, ${STAGED.fate} = ${FATES.lands}, ${STAGED.broken} = NULL, ${STAGED.entry} = NULL
      WHERE ${and(IS_REJECTED, STAGED.isDelete, isWhole(key))}`,
  ];
}

/** A delete lands with the values that it came with. */
export function flagAsDelivered(table: Sql, marks: Marks, merges: boolean): Sql {
  return sql`UPDATE ${table} SET ${stagedValue(marks.flag)} = ${marks.deleted}, ${STAGED.isDelete} = FALSE
    WHERE ${and(IS_DELETE, ...(merges ? [sql`${IS_BARE} IS NULL`] : []))}`;
}

/** A delete takes the values of its key's newest upsert in the batch, or else those of the held row. */
export function flagWithLastValues(
  table: Sql,
  shape: Shape,
  marks: Marks,
  held: Sql | undefined,
  hasSequence: boolean,
): Sql[] {
  const { key, slots } = shape;
  const values = slots.filter((slot) => !isMark(marks, slot));
  const take = (from: Sql, value: (slot: Slot) => Sql): Sql =>
    sql`UPDATE ${table} AS own SET ${join(values.map((slot) => sql`${stagedValue(slot)} = ${value(slot)}`))},
      ${stagedValue(marks.flag)} = ${marks.deleted}, ${STAGED.isDelete} = FALSE, ${STAGED.broken} = NULL
      FROM ${from} AS held WHERE ${and(IS_DELETE, sameKey(key, value))}`;
  const columns = join(key.map(stagedValue));
  const newest = sql`(SELECT ${join(values.map((slot) => sql`${stagedValue(slot)} AS ${landedName(slot)}`))} FROM ${table}
    WHERE ${and(LANDS, not(STAGED.isDelete))} AND (${columns}) IN (SELECT ${columns} FROM ${table} WHERE ${IS_DELETE})
    QUALIFY row_number() OVER (PARTITION BY ${columns} ORDER BY ${join(newestFirst(shape, hasSequence))}) = 1)`;
  return [newest, ...(held ? [held] : [])].map((from) => take(from, ofHeld));
}

/** Gives each row its flag, and each flagged one its time and reason: the source's, or those that it has had, or new ones. */
export function stampRows(table: Sql, { key }: Shape, marks: Marks, held: Sql | undefined): Sql[] {
  const { flag, time, reason } = marks;
  const fill = (slot: Slot, value: Sql): Sql => sql`${stagedValue(slot)} = coalesce(${own(slot)}, ${value})`;
  const byTime = time ? choose([[isNotNull(own(time)), marks.deleted]], marks.live) : marks.live;
  const stamps = [
    ...(time ? [[time, marks.now] as const] : []),
    ...(reason ? [[reason, text(REASONS.sent)] as const] : []),
  ];
  const where = and(LANDS, isFlagged(own(flag), marks));
  const fromHeld =
    held &&
    sql`UPDATE ${table} AS own SET ${join(stamps.map(([slot]) => fill(slot, ofHeld(slot))))} FROM ${held} AS held
      WHERE ${and(where, sameKey(key, ofHeld), isFlagged(ofHeld(flag), marks))}`;
  const anew = sql`UPDATE ${table} AS own SET ${join(stamps.map(([slot, value]) => fill(slot, value)))} WHERE ${where}`;
  return [
    sql`UPDATE ${table} AS own SET ${fill(flag, byTime)} WHERE ${own(flag)} IS NULL`,
    ...(stamps.length === 0 ? [] : [...(fromHeld ? [fromHeld] : []), anew]),
  ];
}

/** How many of the rows that land are flagged, and were not. */
export function countFlagged(table: Sql, { key }: Shape, marks: Marks, held: Sql | undefined): Sql {
  const wasFlagged =
    held &&
    sql`EXISTS (SELECT 1 FROM ${held} AS held WHERE ${and(sameKey(key, ofHeld), isFlagged(ofHeld(marks.flag), marks))})`;
  return sql`SELECT ${STAGED.part}, count(*) FROM ${table} AS own
    WHERE ${and(LANDS, isFlagged(own(marks.flag), marks), ...(wasFlagged ? [not(wasFlagged)] : []))} GROUP BY ALL`;
}

/** The key of each row that was read. `screened` are the tables of a pipeline's earlier steps. */
export function keysRead(table: Sql, key: readonly Slot[], screened: readonly Sql[]): Sql {
  // Those tables have other columns, so the key is taken from what the DLQ keeps.
  const fromEntry = ({ landed }: Slot): Sql => {
    const pointer = `/record/${landed.name.replaceAll('~', '~0').replaceAll('/', '~1')}`;
    return sql`TRY_CAST(${STAGED.entry} ->> ${text(pointer)} AS ${verbatim(duckdbType(landed.storage))})`;
  };
  const others = screened.map(
    (each) => sql`SELECT ${join(key.map(fromEntry))} FROM ${each} WHERE ${isNotNull(STAGED.entry)}`,
  );
  return sql`(${join([sql`SELECT ${join(key.map(stagedValue))} FROM ${table}`, ...others], ' UNION ALL ')})`;
}

/** In the result of `rowsLeftBehind`, whether a row has just been flagged. */
export const IS_MISSING = name('_fluid_is_missing');

/**
 * The held rows that no row of the batch replaces. A live one is flagged if its key is not among those that were
 * `read`, which are all of its source's.
 */
export function rowsLeftBehind(table: Sql, { key, slots }: Shape, marks: Marks, held: Sql, read: Sql): Sql {
  const isAmong = (rows: Sql, where: Sql = TRUE): Sql =>
    sql`EXISTS (SELECT 1 FROM ${rows} AS own WHERE ${and(where, sameKey(key, ofHeld))})`;
  const isMissing = and(not(isFlagged(ofHeld(marks.flag), marks)), not(isAmong(read)));
  const stamps = new Map([
    [marks.flag, marks.deleted],
    [marks.time, marks.now],
    [marks.reason, text(REASONS.missing)],
  ]);
  const columns = slots.map((slot) => {
    const stamp = stamps.get(slot);
    return sql`${stamp ? choose([[IS_MISSING, stamp]], landedName(slot)) : landedName(slot)} AS ${landedName(slot)}`;
  });
  const hasKey = key.map((slot) => isNotNull(ofHeld(slot)));
  return sql`(SELECT ${join(columns)}, ${IS_MISSING}
    FROM (SELECT *, ${isMissing} AS ${IS_MISSING} FROM ${held} AS held WHERE ${and(...hasKey, not(isAmong(table, LANDS)))}))`;
}

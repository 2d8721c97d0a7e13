// The statements that settle the fate of staged rows, by comparing them with each other and with what has landed.
import { parseInstant } from '../model/cursor.js';
import { castTo } from '../sql/duckdb/types.js';
import { and, call, cast, FALSE, isNotNull, join, name, not, or, type Sql, sql, TRUE, text } from '../sql/sql.js';
import type { Shape, Slot } from './shape.js';
import { FATES, STAGED, stagedValue } from './staging.js';

export type Cursor = NonNullable<Shape['cursor']>;

export interface Window {
  readonly from: string | undefined;
  readonly to: string | undefined;
  readonly includesEnd: boolean;
}

export const LANDS = sql`${STAGED.fate} = ${FATES.lands}`;
export const IS_REJECTED = sql`${STAGED.fate} = ${FATES.rejected}`;
const IS_UPSERT = and(LANDS, not(STAGED.isDelete));

export const landedName = ({ landed }: Slot): Sql => name(landed.name);

/**
 * A document as the path and value of each of its parts. A table may give it back with its keys in another order at any
 * depth, with only the last of a repeated key, with other escapes and spellings of numbers, and with `null` as no value.
 */
function documentParts(json: Sql): Sql {
  const atom = cast(sql`atom`, 'text');
  const value = sql`CASE WHEN type IN ('BIGINT', 'UBIGINT', 'DOUBLE') THEN ${call('plainDecimal', atom)} ELSE coalesce(${atom}, type) END`;
  return sql`(SELECT list_sort(list(fullkey || ':' || part)) FROM (SELECT fullkey, arg_max(${value}, id) AS part
    FROM json_tree(${json}) WHERE parent IS NOT NULL OR type <> 'NULL' GROUP BY fullkey))`;
}

/** Values as one, equal to its like though it holds nulls. */
function tuple(slots: readonly Slot[], value: (slot: Slot) => Sql): Sql {
  const parts = slots.map((slot) => {
    const part = slot.landed.storage.kind === 'json' ? documentParts(value(slot)) : value(slot);
    return sql`${name(`v${slot.index}`)} := ${part}`;
  });
  return sql`struct_pack(${join(parts.length > 0 ? parts : [sql`nothing := 0`])})`;
}

function settle(table: Sql, fate: keyof typeof FATES, rowIds: Sql, more: readonly Sql[] = []): Sql {
  return sql`UPDATE ${table} SET ${join([sql`${STAGED.fate} = ${FATES[fate]}`, ...more])} WHERE rowid IN (${rowIds})`;
}

/** Staged rows under their landed names. */
export function asLanded(slots: readonly Slot[], staged: Sql, where: Sql = IS_UPSERT): Sql {
  return sql`(SELECT ${join(slots.map((slot) => sql`${stagedValue(slot)} AS ${landedName(slot)}`))} FROM ${staged} WHERE ${where})`;
}

function cursorLiteral({ kind, landed }: Cursor, value: string): Sql {
  if (kind === 'time') return cast(text(String(parseInstant(value))), { signed: true, bits: 128 });
  return kind === 'text' ? text(value) : castTo(text(value), landed.storage);
}

/** A row whose cursor cannot be read lies in every window. */
export function outsideWindow(table: Sql, part: number, cursor: Cursor, { from, to, includesEnd }: Window): Sql {
  const end = to === undefined ? undefined : cursorLiteral(cursor, to);
  const isOutside = or(
    from === undefined ? FALSE : sql`${STAGED.cursor} < ${cursorLiteral(cursor, from)}`,
    end === undefined ? FALSE : includesEnd ? sql`${STAGED.cursor} > ${end}` : sql`${STAGED.cursor} >= ${end}`,
  );
  return sql`UPDATE ${table} SET ${STAGED.fate} = ${FATES.behind_cursor} WHERE ${STAGED.part} = ${part} AND ${isOutside}`;
}

/** Held rows from a cursor's value on. */
export function heldSince(held: Sql, { landed }: Cursor, from: string | undefined): Sql {
  if (from === undefined) return held;
  return sql`(SELECT * FROM ${held} AS held WHERE ${name(landed.name)} >= ${castTo(text(from), landed.storage)})`;
}

/** Of rows that are alike, as many are skipped as have landed. So a second such row still lands, and no state is needed. */
function beyondCount(table: Sql, where: Sql, own: Sql, others: Sql): Sql {
  const counted = sql`(SELECT alike, count(*) AS times FROM ${others} AS others GROUP BY alike)`;
  const numbered = sql`(SELECT *, row_number() OVER (PARTITION BY alike ORDER BY id) AS place
    FROM (SELECT rowid AS id, ${own} AS alike FROM ${table} WHERE ${where}) WHERE hash(alike) IN (SELECT hash(alike) FROM counted))`;
  const ids = sql`WITH counted AS MATERIALIZED ${counted} SELECT id FROM ${numbered} AS own
    JOIN counted ON own.alike IS NOT DISTINCT FROM counted.alike AND place <= times`;
  return settle(table, 'already_landed', ids);
}

export function skipLanded(table: Sql, slots: readonly Slot[], held: Sql): Sql {
  return beyondCount(
    table,
    IS_UPSERT,
    tuple(slots, stagedValue),
    sql`(SELECT ${tuple(slots, landedName)} AS alike FROM ${held} AS held)`,
  );
}

/** Held rows that do not say which stream they came from. */
export function heldUnnamed(held: Sql, stream: Slot): Sql {
  return sql`(SELECT * FROM ${held} AS held WHERE ${landedName(stream)} IS NULL)`;
}

/** Equal for rows that were read alike, in whichever file or line. */
export const FINGERPRINT = sql`md5(concat(json_extract(${STAGED.entry}, '$.record'), json_extract(${STAGED.entry}, '$.malformed.text')))`;

/** `fingerprints` has the one column `alike`. */
export function skipRejectedBefore(table: Sql, part: number, fingerprints: Sql): Sql {
  return beyondCount(table, and(IS_REJECTED, sql`${STAGED.part} = ${part}`), FINGERPRINT, fingerprints);
}

export const isWhole = (slots: readonly Slot[]): Sql => and(...slots.map((slot) => isNotNull(stagedValue(slot))));

/** The rows after the first of each key, which are sought only among those whose hash repeats. */
function repeats(table: Sql, slots: readonly Slot[], where: Sql, order: readonly Sql[] = [sql`rowid`]): Sql {
  const key = tuple(slots, stagedValue);
  const suspects = sql`SELECT hash(${key}) FROM ${table} WHERE ${where} GROUP BY 1 HAVING count(*) > 1`;
  return sql`SELECT rowid FROM ${table} WHERE ${where} AND hash(${key}) IN (${suspects})
    QUALIFY row_number() OVER (PARTITION BY ${key} ORDER BY ${join(order)}) > 1`;
}

function amongHeld(table: Sql, slots: readonly Slot[], where: Sql, held: Sql): Sql {
  return sql`SELECT rowid FROM (SELECT rowid, ${tuple(slots, stagedValue)} AS alike FROM ${table} WHERE ${where}) AS own
    SEMI JOIN (SELECT ${tuple(slots, landedName)} AS alike FROM ${held} AS held) AS other ON own.alike IS NOT DISTINCT FROM other.alike`;
}

/** The different values that rows which still land have in these columns. */
export function keysOf(table: Sql, slots: readonly Slot[]): Sql {
  return sql`SELECT DISTINCT * FROM ${asLanded(slots, table, and(LANDS, isWhole(slots)))}`;
}

/** Held rows that have one of these keys. */
export function heldWith(held: Sql, slots: readonly Slot[], keys: Sql): Sql {
  return sql`SELECT * FROM ${held} AS held SEMI JOIN ${keys} AS keys USING (${join(slots.map(landedName))})`;
}

/** Skips each row that is alike in `compared` to an earlier or a held one, unless its key has a null. */
export function skipRedelivered(
  table: Sql,
  key: readonly Slot[],
  compared: readonly Slot[],
  held: Sql | undefined,
): Sql[] {
  const where = and(IS_UPSERT, isWhole(key));
  return [...(held ? [amongHeld(table, compared, where, held)] : []), repeats(table, compared, where)].map((ids) =>
    settle(table, 'already_landed', ids),
  );
}

export function newestFirst({ cursor }: Shape, hasSequence: boolean): Sql[] {
  const newest = [...(hasSequence ? [STAGED.sequence] : []), ...(cursor ? [STAGED.cursor] : []), sql`rowid`];
  return newest.map((each) => sql`${each} DESC NULLS LAST`);
}

export function keepNewest(table: Sql, shape: Shape, hasSequence: boolean): Sql {
  return settle(table, 'superseded', repeats(table, shape.key, LANDS, newestFirst(shape, hasSequence)));
}

/** A row loses to a held one of its key that has a higher cursor. */
export function supersedeOlder(table: Sql, { key, cursor }: Shape, held: Sql | undefined, losesTies: boolean): Sql[] {
  if (cursor === undefined || held === undefined) return [];
  const older = sql`SELECT own.rowid FROM ${table} AS own JOIN ${held} AS held ON ${and(...key.map((slot) => sql`own.${stagedValue(slot)} = held.${landedName(slot)}`))}
    WHERE ${LANDS} AND own.${stagedValue(cursor)} ${losesTies ? sql`<=` : sql`<`} held.${landedName(cursor)}`;
  return [settle(table, 'superseded', older)];
}

/** What changes nothing is skipped: a row as it is held, an older one, and a delete of what is not there. */
export function skipUnchanged(table: Sql, shape: Shape, held: Sql | undefined, losesTies: boolean): Sql[] {
  const { key, slots } = shape;
  const deletes = and(LANDS, STAGED.isDelete);
  const all = sql`SELECT rowid FROM ${table} WHERE ${deletes}`;
  if (held === undefined) return [settle(table, 'already_landed', all)];
  return [
    settle(table, 'already_landed', sql`${all} EXCEPT ${amongHeld(table, key, deletes, held)}`),
    settle(table, 'already_landed', amongHeld(table, slots, IS_UPSERT, held)),
    ...supersedeOlder(table, shape, held, losesTies),
  ];
}

/** Held rows but those that this commit replaces or deletes. */
export function heldThatStay(table: Sql, key: readonly Slot[], held: Sql): Sql {
  return sql`(SELECT * FROM ${held} AS held ANTI JOIN ${asLanded(key, table, LANDS)} AS own USING (${join(key.map(landedName))}))`;
}

/** Rejects the rows that repeat a held one, or else an earlier one, and sets the check's place in `broken`. */
export function rejectRepeats(
  table: Sql,
  slots: readonly Slot[],
  held: Sql | undefined,
  check: { index: number; of: number },
): Sql {
  const where = and(IS_UPSERT, isWhole(slots));
  const bits = sql`coalesce(${STAGED.broken}, repeat('0', ${check.of}))`;
  const broken = sql`${STAGED.broken} = left(${bits}, ${check.index}) || '1' || substr(${bits}, ${check.index + 2})`;
  return settle(table, 'rejected', held ? amongHeld(table, slots, where, held) : repeats(table, slots, where), [
    broken,
  ]);
}

/** The lowest and the highest cursor, as text. */
export function cursorRange(table: Sql, where: Sql = TRUE): Sql {
  return sql`SELECT ${cast(sql`min(${STAGED.cursor})`, 'text')}, ${cast(sql`max(${STAGED.cursor})`, 'text')} FROM ${table} WHERE ${where}`;
}

// Settles which staged rows are new, and which repeat, lose to or clash with another.
import type { Change, Sink, Wanted } from '../../api/sink.js';
import type { Workbench } from '../../api/workbench.js';
import { formatInstant, readCursor, windowStart } from '../../core/model/cursor.js';
import { isMark } from '../../core/runs/flagging.js';
import type { Idempotency } from '../../core/runs/idempotency.js';
import { typedRows } from '../../core/runs/landed-values.js';
import type { Shape, Slot } from '../../core/runs/shape.js';
import {
  type Cursor,
  cursorRange,
  heldSince,
  heldThatStay,
  heldUnnamed,
  heldWith,
  keepNewest,
  keysOf,
  LANDS,
  outsideWindow,
  rejectRepeats,
  skipLanded,
  skipRedelivered,
  skipUnchanged,
  type Window,
} from '../../core/runs/sifting.js';
import { nameList } from '../../core/sql/duckdb/types.js';
import { type Sql, sql } from '../../core/sql/sql.js';
import type { Flagging } from './flag-rows.js';
import type { Batch, Staged } from './stage.js';

export interface Sieve {
  readonly bench: Workbench;
  /** Undefined where no held row stays. */
  readonly sink: Sink | undefined;
  readonly merges: boolean;
  /** Whether, in a merge, a held row with the same cursor is the newer one. */
  readonly losesTies: boolean;
  /** For each part, the cursors that are wanted of it. */
  readonly windows: readonly (Window | undefined)[];
  /** Where the batch may hold rows that have landed: the columns by which one is known again. */
  readonly recognisedBy: readonly Slot[] | undefined;
  /** Whether held rows that name no stream may be this one's. */
  readonly hasUnnamed: boolean;
  readonly idempotency: Idempotency | undefined;
  readonly flagging: Flagging | undefined;
  /** In a replace that keeps the held rows of other keys, where those are. */
  readonly carried: Sink | undefined;
}

export interface Sifted {
  /** The rows that a comparison of keys has rejected. */
  readonly clashes: number;
  readonly removes: Change['removes'];
  /** The rows that were skipped for held ones that name no stream. */
  readonly doubtful: number;
}

/** The lowest and the highest cursor among some staged rows. */
export async function rangeOf(
  bench: Workbench,
  table: Sql,
  { kind }: Cursor,
  where: Sql,
): Promise<(string | undefined)[]> {
  const [range = []] = await bench.rows(cursorRange(table, where));
  return range.map((value) => {
    if (typeof value !== 'string') return undefined;
    return kind === 'time' ? formatInstant(BigInt(value)) : readCursor(kind, value);
  });
}

export async function sift({ shape, parts }: Batch, { table, checks }: Staged, sieve: Sieve): Promise<Sifted> {
  const { bench, idempotency, flagging } = sieve;
  const sink = sieve.sink ?? sieve.carried;
  const replacesByKey = sieve.merges || sieve.carried !== undefined;
  const { cursor, key, stream } = shape;
  const run = async (...statements: readonly Sql[]): Promise<number> => {
    let changed = 0;
    for (const statement of statements) changed += Number((await bench.rows(statement))[0]?.[0] ?? 0);
    return changed;
  };
  async function held(wanted: Wanted, slots: readonly Slot[]): Promise<Sql | undefined> {
    const source = await sink?.held(wanted);
    return (
      source &&
      typedRows(
        source,
        [...new Set(slots)].map(({ landed }) => landed),
        shape.dataset,
      )
    );
  }
  /** The held rows that share a value of `by` with a row that still lands. */
  async function heldAlike(by: readonly Slot[], slots: readonly Slot[]): Promise<Sql | undefined> {
    const keys = sink && (await bench.store(keysOf(table, by)));
    const rows = keys?.count
      ? await held({ is: 'keyed', columns: by.map(({ landed }) => landed), keys: keys.relation }, [...by, ...slots])
      : undefined;
    return rows && keys && (await bench.store(heldWith(rows, by, keys.relation))).relation;
  }

  await flagging?.admit(table, sieve.merges);
  for (const [index, window] of sieve.windows.entries())
    if (cursor && window && (window.from ?? window.to) !== undefined)
      await run(outsideWindow(table, index, cursor, window));
  await flagging?.convert(table, sieve);

  if (sieve.merges) {
    await run(
      keepNewest(
        table,
        shape,
        parts.some(({ controls }) => controls.sequence),
      ),
    );
    const earlier = await heldAlike(key, shape.slots);
    await run(...skipUnchanged(table, shape, earlier, sieve.losesTies && !flagging));
    const clashes = await rejectClashes();
    const removed =
      earlier && (await bench.store(sql`SELECT * FROM (${keysOf(table, key)}) INTERSECT ${asKeys(earlier, key)}`));
    return { clashes, removes: removed && { keys: removed.relation, count: removed.count }, doubtful: 0 };
  }

  let doubtful = 0;
  const isOwn = (slot: Slot): boolean => slot !== stream && !(flagging && isMark(flagging.marks, slot));
  if (sieve.recognisedBy && sieve.sink) await skipKnown(sieve.recognisedBy.filter(isOwn));
  if (idempotency) {
    const { key: by, compared } = idempotency;
    const earlier = sieve.sink && (await heldAlike(by, compared));
    await run(...skipRedelivered(table, by, compared, earlier));
    if (earlier && stream && sieve.hasUnnamed && compared.includes(stream)) {
      const values = compared.filter((slot) => slot !== stream);
      doubtful += await run(...skipRedelivered(table, by, values, heldUnnamed(earlier, stream)));
    }
  }
  return { clashes: await rejectClashes(), removes: undefined, doubtful };

  async function skipKnown(slots: readonly Slot[]): Promise<void> {
    const [lowest] = cursor ? await rangeOf(bench, table, cursor, LANDS) : [];
    // A delivery of no rows may have no columns either.
    if (cursor ? lowest === undefined : slots.length === 0) return;
    const value = cursor && lowest !== undefined ? windowStart(lowest, cursor.landed.storage, undefined) : undefined;
    const wanted: Wanted =
      cursor && value !== undefined ? { is: 'since', column: cursor.landed, value } : { is: 'all' };
    const named = stream ? [...slots, stream] : slots;
    const all = await held(wanted, [...named, ...shape.slots.filter(({ index }) => index === cursor?.index)]);
    if (all === undefined) return;
    const rows = cursor ? heldSince(all, cursor, value) : all;
    await run(skipLanded(table, named, rows));
    if (stream && sieve.hasUnnamed) doubtful += await run(skipLanded(table, slots, heldUnnamed(rows, stream)));
  }

  /** In a merge, a rejected row leaves the held one of its key in place, which another row may then clash with. */
  async function rejectClashes(): Promise<number> {
    const tests = [];
    for (const [index, { isKey, rule }] of checks.entries()) {
      if (!isKey || (sieve.merges && rule.demand.is === 'primaryKey')) continue;
      const slots = shape.slots.filter(({ column }) => rule.columns.includes(column));
      const earlier = await heldAlike(slots, replacesByKey ? key : []);
      const check = { index, of: checks.length };
      if (earlier)
        tests.push(rejectRepeats(table, slots, replacesByKey ? heldThatStay(table, key, earlier) : earlier, check));
      tests.push(rejectRepeats(table, slots, undefined, check));
    }
    let clashes = 0;
    for (let found = 1; found > 0; found = replacesByKey ? found : 0) {
      found = await run(...tests);
      clashes += found;
    }
    return clashes;
  }
}

function asKeys(held: Sql, key: Shape['key']): Sql {
  return sql`SELECT ${nameList(key.map(({ landed }) => landed.name))} FROM ${held}`;
}

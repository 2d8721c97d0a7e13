// The one pass that types a delivery, judges each row, and runs the hooks.

import type { Frame } from '../checks/frame.js';
import { SUSPECT, screened } from '../checks/judged-rows.js';
import { type Measure, malformedMeasure, measureOf } from '../checks/measure.js';
import { mentions, sqlOf } from '../checks/own-sql.js';
import { anySpot } from '../checks/reach.js';
import { describeBreachOf } from '../checks/samples.js';
import { scanColumns } from '../checks/scan-columns.js';
import { orUnrunnable, Unrunnable } from '../checks/unrunnable.js';
import type { Rule } from '../model/rule.js';
import {
  and,
  choose,
  FALSE,
  integer,
  isNotNull,
  isTrue,
  join,
  NULL,
  name,
  not,
  or,
  type Sql,
  sql,
  TRUE,
  text,
  when,
} from '../sql/sql.js';
import type { HookEffect } from './hook.js';
import { entryOf, isSealed, throughHooks } from './hooked-values.js';
import type { Shape, Slot } from './shape.js';

/** What becomes of a staged row. */
export const FATES = { lands: 0, rejected: 1, behind_cursor: 2, already_landed: 3, superseded: 4 } as const;

/** The staged columns, beside one for each slot. */
export const STAGED = {
  part: name('_fluid_part'),
  fate: name('_fluid_fate'),
  /** A `0` or `1` for each check; null where all are `0`. */
  broken: name('_fluid_broken'),
  /** What the DLQ keeps of a row, as JSON. */
  entry: name('_fluid_entry'),
  isDelete: name('_fluid_is_delete'),
  sequence: name('_fluid_order'),
  /** The cursor, in a type that orders it: for a time, nanoseconds. */
  cursor: name('_fluid_cursor'),
  /** In a replay, the DLQ entry that the row comes from. */
  replayed: name('_fluid_replayed'),
} as const;

export const stagedValue = ({ index }: Slot): Sql => name(`_fluid_value${index}`);

/** What a delivery says of its rows besides their values. */
export interface Controls {
  readonly isDelete?: Sql | undefined;
  /** Whether a delete is held to all the rules, since it may land as a flagged row. */
  readonly areDeletesJudged?: boolean | undefined;
  readonly sequence?: Sql | undefined;
  readonly replayed?: Sql | undefined;
  /** A list of the columns whose values the hooks have already rewritten. */
  readonly sealed?: Sql | undefined;
}

/** One way in which a row can be at fault. Its place among the checks is its place in `broken`. */
export interface Check {
  readonly rule: Rule;
  readonly rejects: boolean;
  readonly problem: string;
  readonly columns: readonly string[];
  /** The hook whose mark it is. */
  readonly hook?: string | undefined;
  /** Whether it compares rows, and so is set after this pass. */
  readonly isKey?: boolean | undefined;
}

export interface PreparedHook {
  readonly name: string;
  readonly effect: HookEffect;
}

export interface StagingRequest {
  readonly shape: Shape;
  readonly frame: Frame;
  readonly part: number;
  readonly controls: Controls;
  readonly rowRules: readonly Rule[];
  readonly keyRules: readonly Rule[];
  readonly hooks: readonly PreparedHook[];
  /** Whether every row keeps its entry, since a later comparison of keys may reject any. */
  readonly keepsEntries: boolean;
}

export interface Staging {
  readonly query: Sql;
  readonly checks: readonly Check[];
  readonly unrunnable: ReadonlyMap<Rule, Unrunnable>;
}

export type Flagged = Check & { readonly when: Sql };

function checkOf(frame: Frame, rule: Rule, isKey: boolean): Check {
  const source = sqlOf(rule);
  const mentioned = frame.dataset.columns.filter((column) => source !== undefined && mentions(source, column));
  const columns = [...new Set([...rule.columns, ...mentioned].map(({ label }) => label))];
  const problem = describeBreachOf(frame, rule, columns.join(', ') || 'the row', isKey);
  return { rule, rejects: rule.severity === 'blocking' && rule.demand.is !== 'metric', problem, columns, isKey };
}

/** A delete has only its key, and a token is not the value that its column's rules are about. */
function isExempt(request: StagingRequest, { rule, columns }: Check): Sql {
  const { shape, controls } = request;
  const isOnKey =
    ['type', 'primaryKey', 'required'].includes(rule.demand.is) &&
    rule.columns.every((column) => shape.key.some((slot) => slot.column === column));
  const isOnValue = !['required', 'primaryKey', 'type'].includes(rule.demand.is);
  return or(
    isOnKey || controls.areDeletesJudged ? FALSE : (controls.isDelete ?? FALSE),
    ...(isOnValue ? columns.map((own) => isSealed(request, own)) : []),
  );
}

/** The checks are the same, and in the same order, for every part of one commit. */
export function planStaging(request: StagingRequest): Staging {
  const { shape, frame, controls } = request;
  const { source } = frame;
  const unrunnable = new Map<Rule, Unrunnable>();
  const readable = malformedMeasure({ ...frame, source: { ...source, malformed: source.malformed ?? NULL } });
  const ofRules = request.rowRules.map((rule): Flagged => {
    const check = checkOf(frame, rule, false);
    const measure = orUnrunnable(() => measureOf(frame, rule));
    if (measure instanceof Unrunnable) unrunnable.set(rule, measure);
    const found = measure instanceof Unrunnable ? FALSE : (measure.flag?.when ?? FALSE);
    return { ...check, when: and(found, not(isExempt(request, check))) };
  });
  const slots = shape.slots.map((slot) => throughHooks(request, slot));
  const flagged: Flagged[] = [
    ...(readable
      ? [
          {
            rule: readable.rule,
            rejects: true,
            problem: 'the row cannot be split into values',
            columns: [],
            when: source.malformed ? isNotNull(source.malformed) : FALSE,
          },
        ]
      : []),
    ...ofRules,
    ...slots.flatMap(({ marks }) => marks),
    ...request.keyRules.map((rule) => ({ ...checkOf(frame, rule, true), when: FALSE })),
  ];

  const measures = flagged.map(({ rule, when: found }): Measure => ({ rule, flag: { when: found, shown: [] } }));
  const scan = scanColumns(frame, measures, [frame], false);
  const flags = scan.measures.map(
    ({ flag }) => scan.flags.find(({ alias }) => alias === flag?.when)?.expression ?? FALSE,
  );
  const isRejected = choose([[SUSPECT, isTrue(or(...flags.filter((_, index) => flagged[index]?.rejects)))]], FALSE);
  const bits = flags.map((flag) => (flag === FALSE ? text('0') : choose([[flag, text('1')]], text('0'))));
  const { cursor } = shape;
  const cursorValue =
    cursor && (cursor.kind === 'time' ? anySpot(frame.reach(cursor.column)).value().nanos : slots[cursor.index]?.value);
  const columns = [
    ...shape.slots.map((slot) => sql`${slots[slot.index]?.value ?? NULL} AS ${stagedValue(slot)}`),
    sql`CAST(${request.part} AS SMALLINT) AS ${STAGED.part}`,
    sql`CAST(${choose([[isRejected, integer(FATES.rejected)]], integer(FATES.lands))} AS TINYINT) AS ${STAGED.fate}`,
    sql`${when(SUSPECT, sql`concat(${join(bits)})`)} AS ${STAGED.broken}`,
    sql`${when(request.keepsEntries ? TRUE : isRejected, entryOf(request))} AS ${STAGED.entry}`,
    sql`${controls.isDelete ?? FALSE} AS ${STAGED.isDelete}`,
    ...(controls.sequence ? [sql`${controls.sequence} AS ${STAGED.sequence}`] : []),
    ...(controls.replayed ? [sql`${controls.replayed} AS ${STAGED.replayed}`] : []),
    ...(cursorValue ? [sql`${cursorValue} AS ${STAGED.cursor}`] : []),
  ];
  const query = scan.finish(sql`SELECT ${join(columns)} FROM ${screened(scan, columns)} AS judged`);
  return { query, checks: flagged, unrunnable };
}

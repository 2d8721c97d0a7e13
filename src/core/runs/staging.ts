// The one pass that types a delivery, judges each row, and runs the hooks.
import type { Frame } from '../checks/frame.js';
import { fileOf, SUSPECT, screened } from '../checks/judged-rows.js';
import { type Measure, malformedMeasure, measureOf, readsWrongType } from '../checks/measure.js';
import { mentions, sqlOf } from '../checks/own-sql.js';
import { anySpot } from '../checks/reach.js';
import { describeBreachOf } from '../checks/samples.js';
import { scanColumns } from '../checks/scan-columns.js';
import { orUnrunnable, Unrunnable } from '../checks/unrunnable.js';
import { cellText } from '../checks/values/value.js';
import type { Rule, Severity } from '../model/rule.js';
import { isNested } from '../model/storage.js';
import { duckdbType } from '../sql/duckdb/types.js';
import {
  and,
  call,
  cast,
  choose,
  FALSE,
  integer,
  isNotNull,
  isNull,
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
  verbatim,
  when,
} from '../sql/sql.js';
import type { HookColumn, HookEffect } from './hook.js';
import { landedValue } from './landed-values.js';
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

type Flagged = Check & { readonly when: Sql };

export function hookColumn({ landed: { name: own, storage }, isPersonal }: Slot): HookColumn {
  return { name: own, isPersonal, holdsText: storage.kind === 'text' || storage.kind === 'json' || isNested(storage) };
}

function isSealed({ controls }: StagingRequest, own: string): Sql {
  return controls.sealed ? isTrue(sql`list_contains(${controls.sealed}, ${text(own)})`) : FALSE;
}

/** A slot's value after the hooks, and what they mark on the way. */
function throughHooks(request: StagingRequest, slot: Slot): { value: Sql; marks: Flagged[] } {
  const { frame, hooks, shape } = request;
  const { column, landed } = slot;
  const typed = landedValue(frame, column, landed);
  if (hooks.length === 0) return { value: typed, marks: [] };
  const { share } = frame.layers;
  const subject = hookColumn(slot);
  const marks: Flagged[] = [];
  const mark = (hook: string, kind: string, rejects: boolean, problem: string, found: Sql): void => {
    const severity: Severity = rejects ? 'blocking' : 'informational';
    const id = `${hook}.${column.label}.${kind}`;
    const rule: Rule = { id, kind, severity, columns: [column], demand: { is: 'readable' }, at: shape.dataset.at };
    marks.push({ rule, rejects, problem: `${column.label} ${problem}`, columns: [landed.name], hook, when: found });
  };

  const original = share(cellText({ sql: share(typed), storage: landed.storage }));
  let current = original;
  let rewriter: string | undefined;
  for (const { name: hook, effect } of hooks) {
    for (const each of effect.marks?.(subject, current) ?? [])
      mark(hook, each.kind, each.rejects, each.problem, each.when);
    const rewritten = subject.holdsText ? effect.rewrite?.(subject, current) : undefined;
    if (rewritten === undefined) continue;
    current = share(choose([[isSealed(request, landed.name), current]], rewritten));
    rewriter = hook;
  }
  if (rewriter === undefined) return { value: typed, marks };

  const room = column.type.kind === 'string' ? column.type.maxLength : undefined;
  const asJson = sql`TRY_CAST(TRY_CAST(${current} AS JSON) AS ${verbatim(duckdbType(landed.storage))})`;
  const value =
    landed.storage.kind === 'text' ? current : share(choose([[sql`${current} = ${original}`, typed]], asJson));
  const outgrows = room === undefined ? FALSE : sql`length(${current}) > ${room}`;
  const isSpoiled = or(outgrows, value === current ? FALSE : and(isNotNull(current), isNull(value)));
  if (isSpoiled !== FALSE) mark(rewriter, 'fit', true, `does not fit its type after ${rewriter}`, isSpoiled);
  return { value, marks };
}

/** The row as it was read, but for what the hooks must not let through. */
function entryOf(request: StagingRequest): Sql {
  const { frame, hooks, shape } = request;
  const { source } = frame;
  const withheld = (subject: HookColumn, original: Sql, isMistyped: Sql): Sql =>
    hooks.reduce(
      (current, { effect }) =>
        (effect.rewriteRejected
          ? effect.rewriteRejected(subject, current, isMistyped)
          : effect.rewrite?.(subject, current)) ?? current,
      original,
    );
  const cells = source.columns.map((cell) => {
    const slot = shape.slots.find(({ landed }) => landed.name === cell.name);
    const original = cellText(cell);
    const isTyped = ['json', 'boolean', 'integer'].includes(cell.storage.kind) || isNested(cell.storage);
    const asRead = call('toJson', isTyped ? cell.sql : original);
    const subject = slot ? hookColumn(slot) : { name: cell.name, holdsText: true, isPersonal: false };
    const kept = withheld(subject, original, slot ? readsWrongType(frame, [slot.column]) : FALSE);
    if (kept === original) return { own: text(cell.name), json: asRead, isChanged: FALSE };
    const isChanged = sql`${kept} IS DISTINCT FROM ${original}`;
    return { own: text(cell.name), json: choose([[isChanged, call('toJson', kept)]], asRead), isChanged };
  });
  const changed = cells.filter(({ isChanged }) => isChanged !== FALSE).map((cell) => when(cell.isChanged, cell.own));
  const labels = sql`[${join(source.files.map(({ path }) => text(path)))}]`;

  // Nothing tells which part of a line that could not be split is personal.
  const line = source.malformed && sql`json_extract_string(${source.malformed}, '$.text')`;
  const isPersonal = shape.slots.some((slot) => slot.isPersonal);
  const malformed =
    line &&
    sql`json_merge_patch(${source.malformed}, json_object('text', ${withheld({ name: '', holdsText: true, isPersonal }, line, TRUE)}))`;
  return cast(
    sql`json_object('record', json_object(${join(cells.flatMap(({ own, json }) => [own, json]))}),
      'tokenized', list_filter([${join([cast(NULL, 'text'), ...changed])}], lambda _n: _n IS NOT NULL),
      'file', ${source.files.length > 0 ? sql`${labels}[${fileOf(source)} + 1]` : NULL},
      'op', ${when(request.controls.isDelete ?? FALSE, text('delete'))},
      'malformed', ${source.malformed && malformed ? when(isNotNull(source.malformed), malformed) : NULL})`,
    'text',
  );
}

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
    isOnKey ? FALSE : (controls.isDelete ?? FALSE),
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

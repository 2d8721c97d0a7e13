import { fileOf } from '../checks/judged-rows.js';
import { readsWrongType } from '../checks/measure.js';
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
  isNotNull,
  isNull,
  isTrue,
  join,
  NULL,
  or,
  type Sql,
  sql,
  TRUE,
  text,
  verbatim,
  when,
} from '../sql/sql.js';
import type { HookColumn } from './hook.js';
import { landedValue } from './landed-values.js';
import type { Slot } from './shape.js';
import type { Flagged, StagingRequest } from './staging.js';

function hookColumn({ landed: { name: own, storage }, isPersonal }: Slot): HookColumn {
  return { name: own, isPersonal, holdsText: storage.kind === 'text' || storage.kind === 'json' || isNested(storage) };
}

export function isSealed({ controls }: StagingRequest, own: string): Sql {
  return controls.sealed ? isTrue(sql`list_contains(${controls.sealed}, ${text(own)})`) : FALSE;
}

/** A slot's value after the hooks, and what they mark on the way. */
export function throughHooks(request: StagingRequest, slot: Slot): { value: Sql; marks: Flagged[] } {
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
export function entryOf(request: StagingRequest): Sql {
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

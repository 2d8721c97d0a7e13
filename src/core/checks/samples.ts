import { describeType } from '../model/column-type.js';
import { type Column, holdsSensitive } from '../model/contract.js';
import { formatDecimal } from '../model/decimal.js';
import type { MalformedRow, Reject, Sample } from '../model/results.js';
import type { Constraint, Rule } from '../model/rule.js';
import { listed, shortened } from '../model/wording.js';
import { NULL } from '../sql/sql.js';
import type { Frame } from './frame.js';
import type { Shown } from './measure.js';
import { hintFor } from './spelling-hints.js';
import { describeComparison } from './thresholds.js';

export const MASK = '[masked]';
const MAX_VALUE = 200;

export type Place = Pick<Sample, 'file' | 'row' | 'key'>;

/** A row that a rule counted, with the values that the measure shows. */
export interface Hit extends Place {
  readonly shown: readonly Shown[];
  readonly values: readonly (string | null)[];
  /** Whether a comparison of keys found it, and the row that a duplicate repeats, if that has a number. */
  readonly byKey?: { readonly first: Place | undefined };
}

export function readMalformed(json: string): MalformedRow {
  const { line, cause, text } = JSON.parse(json);
  return { line: line === null ? null : Number(line), cause: String(cause), text: String(text) };
}

function display(shown: readonly Shown[], originals: readonly (string | null)[]) {
  const values = shown.flatMap(({ column }, index) => (column ? [{ column, original: originals[index] ?? null }] : []));
  const displayed = values.map(({ column, original }) =>
    original !== null && holdsSensitive(column) ? MASK : original && shortened(original, MAX_VALUE),
  );
  const subject = values
    .map(({ column }, index) => `${column.label}=${displayed[index] === null ? 'null' : `'${displayed[index]}'`}`)
    .join(', ');
  return { values, displayed, subject };
}

/** `order_id='17', line='2'`, with sensitive values masked. */
export function spellKey(shown: readonly Shown[], values: readonly (string | null)[]): string {
  return display(shown, values).subject;
}

function placeOf({ file, row, key }: Place): Place {
  return { file, row, ...(key !== undefined && { key }) };
}

/** A bad row, from what each rule that blames it has found. `record` holds its values as JSON text. */
export function toReject(
  frame: Frame,
  place: Place,
  blames: readonly { readonly rule: Rule; readonly hit: Hit }[],
  record: Reject['record'],
): Reject {
  const unread = blames.find(({ rule }) => rule.demand.is === 'readable');
  return {
    ...placeOf(place),
    dataset: frame.dataset.name,
    reasons: blames.map(({ rule, hit }) => ({ rule: rule.id, message: toSample(frame, rule, hit).message })),
    record,
    malformed: unread && readMalformed(unread.hit.values[0] ?? ''),
  };
}

export function asTexts(cells: readonly unknown[]): (string | null)[] {
  return cells.map((cell) => (typeof cell === 'string' ? cell : null));
}

export function toSample(frame: Frame, rule: Rule, hit: Hit): Sample {
  const place = placeOf(hit);
  if (rule.demand.is === 'readable') {
    const { line, cause, text } = readMalformed(hit.values[0] ?? '');
    const problem = `${line === null ? 'it' : `line ${line}`} ${cause}`;
    const value = frame.dataset.columns.some(holdsSensitive) ? MASK : shortened(text, MAX_VALUE);
    return { ...place, ...(line !== null && { line }), column: null, value, problem, message: problem };
  }

  const { values, displayed, subject } = display(hit.shown, hit.values);
  const [only, ...others] = values;
  const isSingle = only !== undefined && others.length === 0;
  const problem = describeProblem(frame, rule, hit, subject || 'the row');
  const hint =
    isSingle && only.original !== null ? hintFor(rule.demand, only.column, only.original, frame.settings) : undefined;
  return {
    ...place,
    column: values.map(({ column }) => column.label).join(', ') || null,
    value: isSingle || only === undefined ? (displayed[0] ?? null) : displayed.map((each) => each ?? 'null').join(', '),
    problem,
    ...(hint !== undefined && { hint }),
    message: hint === undefined ? problem : `${problem}. ${hint}`,
  };
}

function describeProblem(frame: Frame, { demand, columns }: Rule, hit: Hit, subject: string): string {
  const [column] = columns;
  const first = hit.byKey?.first;
  if (first) return `${subject} repeats row ${first.row}${first.file === hit.file ? '' : ` of ${first.file}`}`;
  if (hit.byKey && demand.is !== 'relationship') return `${subject} is there more than once`;
  switch (demand.is) {
    case 'type':
      return `${subject} is not ${column ? typeOf(column) : 'of its type'}`;
    case 'required':
      return `${column?.role === 'item' ? 'an item of ' : ''}${column?.label} is required but ${column && frame.lacks(column) ? 'absent' : 'null'}`;
    case 'primaryKey':
      return `${subject} is a key with a null in it`;
    case 'relationship':
      return `${subject} is not in ${demand.to.map(({ text }) => text).join(', ')}`;
    case 'expression':
      return `${subject} does not meet the rule`;
    case 'metric': {
      const { metric } = demand;
      if (metric.of !== 'invalid')
        return metric.of === 'missing' ? `${subject} counts as missing` : `${hit.shown[0]?.column?.label} is null`;
      return `${subject} ${metric.constraints.map(describeBreach).join(', or ')}`;
    }
    case 'schema':
      return 'a value is not of its declared type';
    case 'unique':
    case 'readable':
    case 'query':
    case 'freshness':
    case 'retention':
    case 'history':
    case 'unrunnable':
      return `${subject} breaks the rule`;
    default:
      return `${subject} ${describeBreach(demand)}`;
  }
}

/** What is wrong with a row that breaks a rule, in words that hold no value. `isRepeat` is for a comparison of keys. */
export function describeBreachOf(frame: Frame, rule: Rule, subject: string, isRepeat: boolean): string {
  const hit = { file: '', row: null, shown: rule.columns.map((column) => ({ column, original: NULL })), values: [] };
  return describeProblem(frame, rule, { ...hit, ...(isRepeat && { byKey: { first: undefined } }) }, subject);
}

function typeOf({ type, storedAs }: Column): string {
  return storedAs ? `${describeType(type)} that is also ${describeType(storedAs)}` : describeType(type);
}

function describeBreach(constraint: Constraint): string {
  switch (constraint.is) {
    case 'range':
      return `is not ${constraint.bounds.map(({ comparison, limit }) => describeComparison(comparison, limit)).join(' and ')}`;
    case 'size': {
      const breach = { '=': 'does not have', '>=': 'has fewer than', '<=': 'has more than' }[constraint.comparison];
      return `${breach} ${constraint.limit} ${constraint.of}`;
    }
    case 'pattern':
      return `does not match ${shortened(constraint.pattern, MAX_VALUE)}`;
    case 'format':
      return `is not in the format ${constraint.format}`;
    case 'enum':
      return `is not one of ${listed(constraint.values)}`;
    case 'multipleOf':
      return `is not a multiple of ${formatDecimal(constraint.step)}`;
    case 'zone':
      return constraint.present ? 'has no time zone' : 'has a time zone, and the contract says that it has none';
    case 'uniqueItems':
      return 'holds an item twice';
    case 'unitLength':
      return 'does not have the length 1 of a normalized vector';
  }
}

// The rules of a LakeLogic contract. Those that it gives no name have the ones that LakeLogic's own runtime reports.
import type { Column } from '../../model/contract.js';
import { compareDecimals, decimal, formatDecimal } from '../../model/decimal.js';
import { findByName } from '../../model/reference.js';
import { type Bound, type Demand, miswritten, type Severity, type Threshold } from '../../model/rule.js';
import type { Entry } from '../entry.js';
import { type RuleBook, readSeverity } from '../rule-book.js';
import type { Inheriting } from './document.js';
import { referenceOf } from './places.js';
import { bracketed, literalText, quoted, quotedText } from './sql-text.js';

const fieldOf = (settings: Entry): Entry => (settings.isMapping ? settings.first('field', 'column') : settings);

/** What a short rule asks of a declared column, and the same as SQL for one that only the source has. */
type Short = (settings: Entry, field: string) => { readonly demand?: Demand; readonly sql: string } | string;

export function boundsOf(settings: Entry, isInclusive: boolean): (Bound & { readonly entry: Entry })[] {
  const comparisons = isInclusive ? (['>=', '<='] as const) : (['>', '<'] as const);
  return comparisons.flatMap((comparison, at) => {
    const entry = settings.get(at === 0 ? 'min' : 'max');
    return entry.texts().map((limit) => ({ comparison, limit, entry }));
  });
}

function shortRules(contract: Inheriting): Readonly<Record<string, Short>> {
  return {
    accepted_values(settings, field) {
      const values = settings
        .get('values')
        .items()
        .filter(({ exists }) => exists);
      if (values.length === 0) return 'It lists no values.';
      const demand = { is: 'enum', values: values.flatMap((value) => value.texts()) } as const;
      return { demand, sql: `${field} IN (${values.map(literalText)})` };
    },
    regex_match(settings, field) {
      const pattern = settings.get('pattern').text();
      if (pattern === undefined) return 'It has no pattern.';
      return {
        demand: { is: 'pattern', pattern },
        sql: `regexp_matches(CAST(${field} AS VARCHAR), ${quotedText(pattern)})`,
      };
    },
    range(settings, field) {
      const bounds = boundsOf(settings, settings.get('inclusive').flag() ?? true);
      if (bounds.length === 0) return 'It has neither min nor max.';
      return {
        demand: { is: 'range', bounds: bounds.map(({ comparison, limit }) => ({ comparison, limit })) },
        sql: bounds.map(({ comparison, entry }) => `${field} ${comparison} ${literalText(entry)}`).join(' AND '),
      };
    },
    referential_integrity(settings, field) {
      const reference = referenceOf(contract, settings);
      const key = (settings.get('field').exists ? settings.first('key', 'column') : settings.get('key')).text();
      if (reference === undefined || key === undefined) return 'It needs a reference and its key.';
      return {
        demand: { is: 'relationship', to: [{ text: `${reference}.${key}`, steps: [reference, key] }] },
        sql: `${field} IN (SELECT ${quoted(key)} FROM ${quoted(reference)})`,
      };
    },
  };
}

function lifecycleWindow(contract: Inheriting, settings: Entry): Demand {
  const [time, own, key] = [
    settings.first('event_ts', 'timestamp_field'),
    settings.first('event_key', 'field'),
    settings.first('reference_key', 'dim_key'),
  ].map((entry) => entry.text());
  const reference = referenceOf(contract, settings);
  if (!time || !own || !key || !reference)
    return miswritten('It needs event_ts, event_key, reference and reference_key.');
  const asTime = (value: string): string => `CAST(${value} AS TIMESTAMP)`;
  const [start, end] = ['start', 'end'].map((word) =>
    asTime(quoted(settings.get(`${word}_field`).text() ?? `${word}_date`)),
  );
  const open = asTime(quotedText(settings.get('end_default').text() ?? '9999-12-31'));
  // The reference's columns get names of their own, so that they hide none of the row's.
  const windows = `SELECT ${quoted(key)} AS fluid_key, ${start} AS fluid_start, coalesce(${end}, ${open}) AS fluid_end FROM ${quoted(reference)}`;
  const isWithin = `fluid_key = ${quoted(own)} AND ${asTime(quoted(time))} BETWEEN fluid_start AND fluid_end`;
  return { is: 'expression', sql: `EXISTS (SELECT 1 FROM (${windows}) AS windows WHERE ${isWithin})` };
}

function headOf(settings: Entry, usualName: string | undefined, kind: string, severity?: Severity) {
  const own = settings.isMapping ? settings : settings.holding({}, settings.at);
  const stated = readSeverity(own);
  return {
    id: own.get('name').text() ?? usualName,
    kind,
    severity: stated === 'blocking' ? (severity ?? stated) : stated,
    description: own.get('description').prose(),
  };
}

export function addSqlRule(rule: Entry, book: RuleBook): void {
  book.add(rule, headOf(rule, undefined, 'expression'), (entry) => {
    const sql = entry.get('sql').sql();
    return sql ? { is: 'expression', sql } : miswritten('It has no sql.');
  });
}

function addNotNull(payload: Entry, columns: readonly Column[], book: RuleBook): void {
  const listed = payload.isMapping ? payload.first('fields', 'columns') : payload;
  for (const item of (listed.exists ? listed : payload).oneOrMany()) {
    const field = fieldOf(item).requiredText();
    const column = findByName(columns, field);
    const head = headOf(item.isMapping || !payload.isMapping ? item : payload, `${field}_not_null`, 'required');
    if (column) book.add(item, { ...head, columns: [column] }, { is: 'required' });
    else book.add(item, head, { is: 'expression', sql: `${quoted(field)} IS NOT NULL` });
  }
}

export function addRowRule(contract: Inheriting, rule: Entry, columns: readonly Column[], book: RuleBook): void {
  const shorts = shortRules(contract);
  const kinds = ['not_null', 'lifecycle_window', ...Object.keys(shorts)].filter((key) => rule.get(key).exists);
  if (rule.get('sql').exists || kinds.length === 0) addSqlRule(rule, book);
  for (const kind of kinds) {
    const settings = rule.get(kind);
    if (kind === 'not_null') addNotNull(settings, columns, book);
    else if (kind === 'lifecycle_window') {
      const head = headOf(settings, `${settings.first('event_key', 'field').text()}_${kind}`, kind);
      book.add(settings, head, lifecycleWindow(contract, settings));
    } else {
      const field = fieldOf(settings).requiredText();
      const [column, read] = [findByName(columns, field), shorts[kind]?.(settings, quoted(field)) ?? ''];
      const head = { ...headOf(settings, `${field}_${kind}`, kind), columns: column ? [column] : [] };
      if (typeof read === 'string') book.add(settings, head, miswritten(read));
      else if (column && read.demand) book.add(settings, head, read.demand);
      else book.add(settings, head, { is: 'expression', sql: `${quoted(field)} IS NULL OR (${read.sql})` });
    }
  }
}

const counting = (
  of: 'rows' | 'nulls' | 'duplicates',
  threshold: Threshold,
  unit: 'rows' | 'percent' = 'rows',
): Demand => ({
  is: 'metric',
  metric: { of },
  unit,
  threshold,
});

export const NO_DUPLICATES = counting('duplicates', { is: 'comparison', comparison: '=', limit: decimal(0n) });

/** Both ends are allowed. */
export function rowCountWithin(min: number | undefined, max: number | undefined): Demand {
  const limit = (count: number) => decimal(BigInt(count));
  if (min !== undefined && max !== undefined)
    return counting('rows', { is: 'between', inside: true, low: limit(min - 1), high: limit(max + 1) });
  if (min !== undefined) return counting('rows', { is: 'comparison', comparison: '>=', limit: limit(min) });
  return max === undefined
    ? miswritten('It has neither a least nor a most.')
    : counting('rows', { is: 'comparison', comparison: '<=', limit: limit(max) });
}

/** A limit above 1 is a percentage already. */
function nullRatio(settings: Entry): Demand {
  const most = settings.first('max', 'threshold').decimal();
  if (most === undefined) return miswritten('It has no max.');
  const limit = compareDecimals(most, decimal(1n)) > 0 ? most : decimal(most.units, most.scale - 2);
  return counting('nulls', { is: 'comparison', comparison: '<=', limit }, 'percent');
}

/** Its SQL calls the table `source`, or by the contract's `dataset`. */
function datasetQuery({ root, id }: Inheriting, rule: Entry): Demand {
  const written = rule.get('sql').sql();
  if (!written) return miswritten('It has no sql.');
  const aliases = [...new Set(['source', ...root.get('dataset').texts()])].filter((alias) => alias !== id);
  const tables = aliases.map((alias) => `${quoted(alias)} AS (SELECT * FROM {object})`);
  const isQuery = /^\s*(\(\s*)*(select|with)\b/i.test(written);
  const value = isQuery ? bracketed(written) : `(SELECT ${bracketed(written)} FROM {object})`;
  const select = (test: string): string => `${tables.length > 0 ? `WITH ${tables} ` : ''}SELECT ${test}`;
  const [low, high] = rule
    .get('must_be_between')
    .items()
    .map((end) => end.decimal());
  const [above, below] = ['greater', 'less'].map((word) => rule.get(`must_be_${word}_than`).decimal());
  const tests = [
    ...(low && high ? [`BETWEEN ${formatDecimal(low)} AND ${formatDecimal(high)}`] : []),
    ...(above ? [`> ${formatDecimal(above)}`] : []),
    ...(below ? [`< ${formatDecimal(below)}`] : []),
  ];
  if (rule.get('must_be_between').exists && !(low && high)) return miswritten('must_be_between takes two numbers.');
  const limit = above ?? below;
  if (limit && tests.length === 1)
    return { is: 'query', sql: select(value), threshold: { is: 'comparison', comparison: above ? '>' : '<', limit } };
  return { is: 'expression', sql: select(tests.map((test) => `${value} ${test}`).join(' AND ') || value) };
}

export function addDatasetRule(contract: Inheriting, rule: Entry, columns: readonly Column[], book: RuleBook): void {
  const severity = contract.root.dig('quality', 'fail_pipeline_on_dataset_error').flag() ? 'blocking' : 'degrading';
  function addOn(settings: Entry, kind: string, fields: readonly Entry[], demand: Demand): void {
    const names = fields.map((field) => field.requiredText());
    const found = names.flatMap((name) => findByName(columns, name) ?? []);
    const unknown = fields.find((field) => !findByName(columns, field.text() ?? ''))?.stated();
    const head = { ...headOf(settings, [...names, kind].join('_'), kind, severity), columns: found };
    book.add(settings, head, unknown ? miswritten(`The model has no field "${unknown.value}".`, unknown) : demand);
  }
  const [unique, ratio, count] = [rule.get('unique'), rule.get('null_ratio'), rule.get('row_count_between')];
  const key = unique.isMapping ? unique.first('fields', 'columns', 'field', 'column') : unique;
  if (unique.exists)
    addOn(
      unique,
      'unique',
      key.oneOrMany(),
      key.oneOrMany().length > 0 ? NO_DUPLICATES : miswritten('It names no field.'),
    );
  if (ratio.exists) addOn(ratio, 'null_ratio', [fieldOf(ratio)], nullRatio(ratio));
  if (count.exists)
    addOn(count, 'row_count_between', [], rowCountWithin(count.get('min').count(), count.get('max').count()));
  if (rule.get('sql').exists || !(unique.exists || ratio.exists || count.exists))
    book.add(rule, headOf(rule, undefined, 'sql', severity), (entry) => datasetQuery(contract, entry));
}

import { allColumns, type Column } from '../model/contract.js';
import type { Metric, Rule } from '../model/rule.js';
import {
  and,
  call,
  choose,
  FALSE,
  integer,
  isIn,
  isNotNull,
  isTrue,
  join,
  NULL,
  not,
  or,
  type Sql,
  sql,
  TRUE,
  text,
  when,
} from '../sql/sql.js';
import { breaks, hasWrongType } from './constraints.js';
import type { Frame } from './frame.js';
import { broadcasting, enclose, mentions } from './own-sql.js';
import { anySpot, collect, findSpot, type Spot } from './reach.js';
import { orUnrunnable, Unrunnable } from './unrunnable.js';
import { cellText } from './values/value.js';

/** What the shared scan has to find out for one rule. It holds no threshold: judging comes after. */
export interface Measure {
  readonly rule: Rule;
  readonly flag?: Flag;
  readonly totals?: readonly Total[];
  /** A key whose repeats, or whose absence from `parent`, are sought after the scan. */
  readonly key?: Key;
  /** The keys of the parent dataset, as a relation with the columns `k0`, `k1` and so on. */
  readonly parent?: Sql;
}

/** Marks the rows that the rule counts. */
export interface Flag {
  readonly when: Sql;
  readonly shown: readonly Shown[];
}

/** A value to put in a sample. */
export interface Shown {
  readonly column?: Column;
  readonly original: Sql;
  /** Whether `original` is null in nearly every row. */
  readonly isRare?: boolean;
}

export interface Total {
  readonly aggregate: 'min' | 'max' | 'count';
  readonly of: Sql;
}

export interface Key {
  /** Each part is null where its value is null or of the wrong type. */
  readonly parts: readonly Sql[];
  /** For each part, its original text, or null where that is how the part is printed. */
  readonly shown: readonly Shown[];
  /** Whether the one part is a list, with a key for each element of an array. */
  readonly many: boolean;
  readonly isInteger: boolean;
}

function flagWhere(frame: Frame, columns: readonly Column[], condition: (spot: Spot) => Sql): Flag {
  const finds = columns.map((column) => ({ column, ...findSpot(frame.reach(column), condition) }));
  return {
    when: or(...finds.map(({ found }) => found)),
    shown: finds.map(({ column, original }) => ({ column, original })),
  };
}

function keyKind(frame: Frame, column: Column): string {
  return anySpot(frame.reach(column)).value().keyKind;
}

/** The original of a key, or null where the key itself spells it. */
function unusualText(spot: Spot): Sql {
  const { spellsItself } = spot.value();
  return spellsItself && spot.original === spot.cell.sql
    ? choose([[spellsItself, NULL]], spot.original)
    : spot.original;
}

/** `asText` says, part by part, whether to use the spelling that values of any type share. */
export function keyOf(frame: Frame, columns: readonly Column[], asText: readonly boolean[] = []): Key {
  const reaches = columns.map((column) => ({ column, reach: frame.reach(column) }));
  const many = reaches.some(({ reach }) => reach.many);
  // Only stored rows gain from leaving out a text that the key spells.
  const original = frame.source.isUnordered ? (spot: Spot): Sql => spot.original : unusualText;
  if (many && columns.length > 1)
    throw new Unrunnable('not_run', 'A key of several properties cannot lie inside an array or map.');
  return {
    parts: reaches.map(({ reach }, index) =>
      collect(reach, (spot) => (asText[index] ? spot.value().canonical : spot.value().key)),
    ),
    shown: reaches.map(({ column, reach }) => ({
      column,
      original: collect(reach, original),
      isRare: !reach.many && original(reach.spot) !== reach.spot.original,
    })),
    many,
    isInteger:
      !many && !asText[0] && columns.length === 1 && columns.every((column) => keyKind(frame, column) === 'integer'),
  };
}

/** The measure of a rule that needs no other dataset and no SQL of the contract's own. */
export function measureOf(frame: Frame, rule: Rule): Measure {
  const { demand, columns } = rule;
  switch (demand.is) {
    case 'type':
      return { rule, flag: flagWhere(frame, columns, hasWrongType) };
    case 'required':
      return { rule, flag: flagWhere(frame, columns, (spot) => spot.isNull) };
    case 'schema': {
      const { when: isMistyped } = flagWhere(frame, allColumns(frame.dataset.columns), hasWrongType);
      return { rule, flag: { when: isMistyped, shown: [] } };
    }
    case 'unique':
      return { rule, key: keyOf(frame, columns) };
    case 'primaryKey':
      return { rule, key: keyOf(frame, columns), flag: nullKeyFlag(frame, columns) };
    case 'metric':
      return { rule, ...metricMeasure(frame, demand.metric, columns) };
    case 'freshness':
    case 'retention':
      return {
        rule,
        totals: columns.map((column) => extremeTime(frame, column, demand.is === 'freshness' ? 'max' : 'min')),
      };
    case 'unrunnable':
      throw new Unrunnable(demand.status, demand.reason);
    case 'expression':
      return { rule, flag: predicateFlag(frame, rule, demand.sql) };
    case 'query':
    case 'history':
    case 'readable':
    case 'relationship':
      throw new TypeError(`A ${demand.is} rule has no measure of its own.`);
    default:
      return { rule, flag: flagWhere(frame, columns, (spot) => breaks(spot, [demand])) };
  }
}

/** A null key counts once: under `required` where that is stated too, else under the key. */
function nullKeyFlag(frame: Frame, columns: readonly Column[]): Flag {
  const required = columns.filter((column) =>
    frame.dataset.rules.some((rule) => rule.demand.is === 'required' && rule.columns[0] === column),
  );
  const anyNull = flagWhere(frame, columns, (spot) => spot.isNull);
  if (required.length === columns.length) return { ...anyNull, when: FALSE };
  return {
    ...anyNull,
    when: and(anyNull.when, not(isTrue(flagWhere(frame, required, (spot) => spot.isNull).when))),
  };
}

function metricMeasure(frame: Frame, metric: Metric, columns: readonly Column[]): Omit<Measure, 'rule'> {
  switch (metric.of) {
    case 'rows':
      return {};
    case 'nulls':
      return { flag: flagWhere(frame, columns, (spot) => spot.isNull) };
    case 'nullCells': {
      const counted = columns.length > 0 ? columns : frame.dataset.columns;
      return {
        totals: counted.map((column) => ({
          aggregate: 'count',
          of: when(flagWhere(frame, [column], (spot) => spot.isNull).when, integer(1)),
        })),
      };
    }
    case 'missing':
      return { flag: flagWhere(frame, columns, (spot) => isMissing(spot, metric.values)) };
    case 'invalid':
      return { flag: flagWhere(frame, columns, (spot) => breaks(spot, metric.constraints)) };
    case 'duplicates': {
      const key = keyOf(frame, columns);
      return { key, totals: [{ aggregate: 'count', of: when(and(...key.parts.map(isNotNull)), integer(1)) }] };
    }
  }
}

function isMissing(spot: Spot, values: readonly (string | null)[]): Sql {
  const spelled = values.flatMap((value) => value ?? []);
  const { parsed, isOneOf, approximate } = spot.value();
  // CSV cannot tell an empty text from no value, so there listing either means both.
  const { storage } = spot.cell;
  const emptyIsNull = storage.kind === 'text' && (storage.origin === 'delimited' || storage.origin === 'sheet');
  return or(
    values.includes(null) || (emptyIsNull && values.includes('')) ? spot.isNull : FALSE,
    isIn(cellText(spot.cell), spelled.map(text)),
    approximate ? and(isNotNull(parsed), isOneOf(spelled)) : FALSE,
  );
}

function extremeTime(frame: Frame, column: Column, aggregate: 'min' | 'max'): Total {
  const reach = frame.reach(column);
  const nanos = reach.many || column.type.kind === 'time' ? undefined : reach.spot.value().nanos;
  if (nanos === undefined)
    throw new Unrunnable('errored', `${column.label} is not a date or timestamp outside any array, so it has no age.`);
  return { aggregate, of: call('quotient', nanos, integer(1_000_000)) };
}

/** Whether one of the columns, or anything nested in it, holds a value of the wrong type. Never null. */
export function readsWrongType(frame: Frame, columns: readonly Column[]): Sql {
  const flags = allColumns(columns).map((column) => orUnrunnable(() => flagWhere(frame, [column], hasWrongType).when));
  return isTrue(or(...flags.flatMap((flag) => (flag instanceof Unrunnable ? [] : [flag]))));
}

/** A row breaks a predicate that is not true of it, unless a value that it reads has the wrong type. */
function predicateFlag(frame: Frame, rule: Rule, predicate: string): Flag {
  const read = [
    ...new Set([...rule.columns, ...frame.dataset.columns.filter((column) => mentions(predicate, column))]),
  ];
  const ownIsNull = flagWhere(frame, rule.columns, (spot) => spot.isNull).when;
  const isUntrue = not(isTrue(enclose(predicate, frame.dataset, rule.columns[0])));
  return {
    when: and(isUntrue, not(ownIsNull), not(readsWrongType(frame, read))),
    shown: flagWhere(frame, read, () => TRUE).shown,
  };
}

/** The measure of a foreign key. Its parent is read whole, whatever `--where` selects. */
export function relationshipMeasure(
  frame: Frame,
  rule: Rule,
  parent: Frame,
  parentColumns: readonly Column[],
): Measure {
  const asText = rule.columns.map((column, index) => {
    const other = parentColumns[index];
    return other === undefined || keyKind(frame, column) !== keyKind(parent, other);
  });
  return { rule, key: keyOf(frame, rule.columns, asText), parent: parentKeys(parent, parentColumns, asText) };
}

/** A relation with the columns `k0`, `k1` and so on. */
export function parentKeys(parent: Frame, columns: readonly Column[], asText: readonly boolean[]): Sql {
  const { parts, many } = keyOf(parent, columns, asText);
  const keys = parts.map((part, index) => sql`${part} AS k${index}`);
  const rows = sql`(SELECT ${join(keys)} FROM ${parent.layers.over(parent.source.relation, parts)} AS parent)`;
  const elements = call('eachElement', sql`k0`, sql`item`, sql`k0`, sql`twin`);
  return broadcasting(many ? sql`(SELECT item AS k0 FROM ${rows} AS parent ${elements})` : rows, parent.link, parent);
}

/** The measure of the rule, stated by no contract, that every row of a text file can be read. */
export function malformedMeasure({ dataset, source }: Frame): Measure | undefined {
  if (source.malformed === undefined) return undefined;
  const rule: Rule = {
    id: `${dataset.name}.malformed-row`,
    kind: 'malformed-row',
    severity: 'blocking',
    columns: [],
    demand: { is: 'readable' },
    at: dataset.at,
  };
  return { rule, flag: { when: isNotNull(source.malformed), shown: [{ original: source.malformed }] } };
}

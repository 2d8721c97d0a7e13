// A dataset's blocking rules as plain facts, so that two ways of saying one thing come out alike.
import type { Column, Dataset } from './contract.js';
import { compareDecimals, type Decimal, parseDecimal } from './decimal.js';
import type { Reference } from './reference.js';
import { type Bound, type Constraint, type Rule, type SizeUnit, toleratesNone } from './rule.js';

export interface Limit {
  /** As written: a number, or a time. */
  readonly value: string;
  readonly isExclusive: boolean;
}

/** What every value of a column keeps to, beyond its type. A key is there only where it is promised. */
export interface ColumnPromises {
  /** Also of a part of the primary key. */
  readonly required?: true;
  /** Not of a primary key, unless a rule says so too. */
  readonly unique?: true;
  readonly minimum?: Limit;
  readonly maximum?: Limit;
  readonly multipleOf?: Decimal;
  readonly minLength?: number;
  /** Beside the length that the type itself may have. */
  readonly maxLength?: number;
  readonly minItems?: number;
  readonly maxItems?: number;
  readonly minProperties?: number;
  readonly maxProperties?: number;
  readonly uniqueItems?: true;
  /** The allowed values, as text. Null is allowed unless the column is required. */
  readonly values?: readonly string[];
  /** ECMA-262, searching unless anchored. A leading `(?i)` ignores case. */
  readonly patterns?: readonly string[];
  /** Such as `email`. */
  readonly format?: string;
  /** Whether a time must have an offset, or must not. */
  readonly hasZone?: boolean;
}

export interface ForeignKey {
  readonly columns: readonly Column[];
  readonly to: readonly Reference[];
}

export interface DatasetPromises {
  /** Of a column at any depth. */
  of(column: Column): ColumnPromises;
  /** The primary key, in order; empty where there is none. */
  readonly key: readonly Column[];
  /** Sets of two or more columns that are unique together. */
  readonly uniqueKeys: readonly (readonly Column[])[];
  readonly foreignKeys: readonly ForeignKey[];
  /** Every rule that the above do not state: SQL, shares, counts, service levels, and all that do not block. */
  readonly others: readonly Rule[];
}

const SIZES = {
  characters: ['minLength', 'maxLength'],
  items: ['minItems', 'maxItems'],
  properties: ['minProperties', 'maxProperties'],
} as const;

export function promisesOf(dataset: Dataset): DatasetPromises {
  const byColumn = new Map<Column, ColumnPromises>();
  const uniqueKeys: (readonly Column[])[] = [];
  const foreignKeys: ForeignKey[] = [];
  let key: readonly Column[] = [];
  const of = (column: Column): ColumnPromises => byColumn.get(column) ?? {};
  const promise = (columns: readonly Column[], more: ColumnPromises): true => {
    for (const column of columns) byColumn.set(column, { ...of(column), ...more });
    return true;
  };

  function constrain([column]: readonly Column[], constraints: readonly Constraint[]): boolean {
    const next =
      column &&
      constraints.reduce<ColumnPromises | undefined>((known, each) => known && narrowed(known, each), of(column));
    return column !== undefined && next !== undefined && promise([column], next);
  }

  function unite(columns: readonly Column[]): boolean {
    if (columns.length > 1) uniqueKeys.push(columns);
    else promise(columns, { unique: true });
    return true;
  }

  function absorb({ demand, columns }: Rule): boolean {
    switch (demand.is) {
      case 'type':
      case 'readable':
        return true;
      case 'required':
        return promise(columns, { required: true });
      case 'unique':
        return unite(columns);
      case 'primaryKey':
        key = columns;
        return promise(columns, { required: true });
      case 'relationship':
        foreignKeys.push({ columns, to: demand.to });
        return true;
      case 'metric':
        if (!toleratesNone(demand)) return false;
        if (demand.metric.of === 'nulls') return promise(columns, { required: true });
        if (demand.metric.of === 'duplicates') return unite(columns);
        return demand.metric.of === 'invalid' && constrain(columns, demand.metric.constraints);
      case 'schema':
      case 'query':
      case 'expression':
      case 'freshness':
      case 'retention':
      case 'history':
      case 'unrunnable':
        return false;
      default:
        return constrain(columns, [demand]);
    }
  }

  const others = dataset.rules.filter((rule) => rule.severity !== 'blocking' || !absorb(rule));
  return { of, key, uniqueKeys, foreignKeys, others };
}

/** The promises with one more; undefined where they have no room for it. */
function narrowed(known: ColumnPromises, constraint: Constraint): ColumnPromises | undefined {
  switch (constraint.is) {
    case 'range':
      return constraint.bounds.reduce<ColumnPromises | undefined>((each, bound) => each && bounded(each, bound), known);
    case 'size': {
      const [least, most] = SIZES[constraint.of];
      const { comparison, limit } = constraint;
      return {
        ...known,
        ...(comparison !== '<=' && { [least]: Math.max(known[least] ?? limit, limit) }),
        ...(comparison !== '>=' && { [most]: Math.min(known[most] ?? limit, limit) }),
      };
    }
    case 'pattern':
      return { ...known, patterns: [...new Set([...(known.patterns ?? []), constraint.pattern])] };
    case 'enum': {
      const listed = new Set(constraint.values);
      return { ...known, values: known.values?.filter((value) => listed.has(value)) ?? [...listed] };
    }
    case 'format':
      return known.format === undefined ? { ...known, format: constraint.format } : undefined;
    case 'multipleOf':
      return known.multipleOf === undefined ? { ...known, multipleOf: constraint.step } : undefined;
    case 'zone':
      return { ...known, hasZone: constraint.present };
    case 'uniqueItems':
      return { ...known, uniqueItems: true };
    case 'unitLength':
      return undefined;
  }
}

function bounded(known: ColumnPromises, { comparison, limit: value }: Bound): ColumnPromises | undefined {
  if (comparison === '=' || comparison === '<>') return undefined;
  const side = comparison.startsWith('>') ? 'minimum' : 'maximum';
  const limit = { value, isExclusive: !comparison.endsWith('=') };
  const earlier = known[side];
  const order = earlier === undefined ? 1 : tightness(side, limit, earlier);
  if (order === undefined) return undefined;
  return order > 0 ? { ...known, [side]: limit } : known;
}

/** The order of two numbers or two ISO 8601 times; undefined for any other pair that is not spelled alike. */
export function compareLimits(a: string, b: string): number | undefined {
  if (a === b) return 0;
  const [first, second] = [parseDecimal(a), parseDecimal(b)];
  if (first && second) return compareDecimals(first, second);
  const order = instantOf(a) - instantOf(b);
  return Number.isNaN(order) ? undefined : Math.sign(order);
}

function instantOf(text: string): number {
  const [, day = '1970-01-01', time = '00:00', zone = 'Z'] =
    /^(?=.)(\d{4}-\d\d-\d\d)?[T ]?(\d\d:\d\d(?::[\d.]+)?)?(Z|[+-]\d\d:\d\d)?$/.exec(text) ?? ['', 'no day'];
  return Date.parse(`${day}T${time}${zone}`);
}

/** Above 0 where `limit` admits fewer values than `other`, below 0 where it admits more. */
export function tightness(side: 'minimum' | 'maximum', limit: Limit, other: Limit): number | undefined {
  const order = compareLimits(limit.value, other.value);
  if (order === 0) return Number(limit.isExclusive) - Number(other.isExclusive);
  return order === undefined || side === 'minimum' ? order : -order;
}

/** The promises about single values, as constraints again. */
export function constraintsOf(promises: ColumnPromises): Constraint[] {
  const { minimum, maximum, multipleOf, values, patterns = [], format, hasZone, uniqueItems } = promises;
  const bound = (side: '<' | '>', limit: Limit | undefined): Constraint | undefined =>
    limit && { is: 'range', bounds: [{ comparison: limit.isExclusive ? side : `${side}=`, limit: limit.value }] };
  const size = (of: SizeUnit, comparison: '<=' | '>=', limit: number | undefined): Constraint | undefined =>
    limit === undefined ? undefined : { is: 'size', of, comparison, limit };
  const constraints: (Constraint | undefined)[] = [
    bound('>', minimum),
    bound('<', maximum),
    multipleOf && { is: 'multipleOf', step: multipleOf },
    ...(['characters', 'items', 'properties'] as const).flatMap((of) => [
      size(of, '>=', promises[SIZES[of][0]]),
      size(of, '<=', promises[SIZES[of][1]]),
    ]),
    uniqueItems && { is: 'uniqueItems' },
    values && { is: 'enum', values },
    ...patterns.map((pattern) => ({ is: 'pattern', pattern }) as const),
    format === undefined ? undefined : { is: 'format', format },
    hasZone === undefined ? undefined : { is: 'zone', present: hasZone },
  ];
  return constraints.filter((constraint) => constraint !== undefined);
}

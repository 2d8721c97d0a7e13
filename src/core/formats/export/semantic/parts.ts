// SQL with gaps for what each target names in its own way.
import type { Column } from '../../../model/contract.js';
import type { Offer } from '../../../model/offer.js';
import type { Dimension, Entity, Meaning, SemanticMeasure } from '../../../model/semantic-model.js';
import { duckdbDialect } from '../../../sql/duckdb/dialect.js';
import { printSql } from '../../../sql/printer.js';
import { and, type Sql, sql, verbatim, when } from '../../../sql/sql.js';

/** A dataset with its expressions read. One that cannot be read is missing. */
export interface Table {
  readonly offer: Offer;
  readonly entities: ReadonlyMap<Entity, readonly Sql[]>;
  readonly dimensions: ReadonlyMap<Dimension, Sql>;
}

/** From each row of `from` to at most one of `to`. */
export interface Join {
  readonly from: Table;
  readonly entity: Entity;
  readonly to: Table;
  readonly key: Entity;
}

export interface Head extends Meaning {
  readonly name: string;
  readonly table: Table;
  /** A `part` has no name in the contract: it is a piece of an expression, or a metric under another's filter. */
  readonly role: 'metric' | 'measure' | 'part';
}

export interface Aggregate extends Head {
  readonly is: 'aggregate';
  /** Without an aggregation, `value` aggregates by itself. */
  readonly measure: SemanticMeasure;
  readonly value: Sql;
  readonly conditions: readonly Sql[];
}

export interface Formula extends Head {
  readonly is: 'formula';
  readonly sql: Sql;
  readonly ratio?: readonly [numerator: Figure, denominator: Figure] | undefined;
}

/** One number for each group of a query. */
export type Figure = Aggregate | Formula;

/** A dimension of the dataset at the end of `route`. */
export interface Reach {
  readonly route: readonly Join[];
  readonly table: Table;
  readonly dimension: Dimension;
}

interface Parts {
  readonly column: Column;
  readonly reach: Reach;
  readonly figure: Figure;
}

type Gap = Sql & Partial<Parts>;

export const gap = (part: Partial<Parts>): Gap => ({ ...verbatim(''), ...part });

export function fill<Kind extends keyof Parts>(whole: Gap, kind: Kind, spell: (part: Parts[Kind]) => Sql): Sql {
  const parts: Partial<Parts> = whole;
  const part = parts[kind];
  if (part !== undefined) return spell(part);
  if (whole.node === 'cast') return { ...whole, parts: [fill(whole.parts[0], kind, spell)] };
  if (whole.node !== 'fragment' && whole.node !== 'call') return whole;
  return { ...whole, parts: whole.parts.map((each) => fill(each, kind, spell)) };
}

export function partsIn<Kind extends keyof Parts>(wholes: readonly Sql[], kind: Kind): Parts[Kind][] {
  const found = new Set<Parts[Kind]>();
  for (const whole of wholes) fill(whole, kind, (part) => found.add(part) && whole);
  return [...found];
}

/** The column that an expression is, if it is no more than that. */
export function bareColumn(whole: Gap): Column | undefined {
  const isWrapper = whole.node === 'fragment' && whole.parts.length === 1 && whole.strings.join('') === '';
  return isWrapper && whole.parts[0] ? bareColumn(whole.parts[0]) : whole.column;
}

export const inputsOf = (figure: Figure): Figure[] => (figure.is === 'formula' ? partsIn([figure.sql], 'figure') : []);

/** A figure's formula over aggregates alone. */
export function flattened(figure: Figure): Sql {
  return figure.is === 'formula' ? fill(figure.sql, 'figure', flattened) : gap({ figure });
}

export const aggregatesOf = (figure: Figure): Aggregate[] =>
  partsIn([flattened(figure)], 'figure').filter((each) => each.is === 'aggregate');

export const counts = ({ measure }: Aggregate): boolean => measure.aggregation?.startsWith('count') ?? false;

/** An aggregate's value in the rows that meet its conditions, and null in the others. */
export const filteredValue = ({ conditions, value }: Aggregate): Sql => when(and(...conditions), value);

/** The aggregate of `value`, in standard SQL. */
export function aggregated({ aggregation, percentile }: SemanticMeasure, value: Sql): Sql {
  if (aggregation === undefined) return value;
  if (aggregation === 'count_distinct') return sql`COUNT(DISTINCT ${value})`;
  if (percentile === undefined) return sql`${verbatim(aggregation.toUpperCase())}(${value})`;
  const start = verbatim(`PERCENTILE_${percentile.isDiscrete ? 'DISC' : 'CONT'}(${percentile.share})`);
  return sql`${start} WITHIN GROUP (ORDER BY ${value})`;
}

export interface Spelling {
  readonly quoteName?: (name: string) => string;
  readonly quoteText?: (text: string) => string;
  /** A divisor, so that the division does not truncate. */
  readonly fractional: (value: string) => string;
}

/** The text of SQL that has no gaps left. */
export function print(whole: Sql, { fractional, ...quoting }: Spelling): string {
  return printSql(whole, { ...duckdbDialect, ...quoting, functions: { ...duckdbDialect.functions, fractional } });
}

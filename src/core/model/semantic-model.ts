// What a dataset's numbers mean, in a form that can be compiled to SQL. Expressions are over its own columns.
import type { Pointer } from '../diagnostics/position.js';
import type { Dataset } from './contract.js';

export const GRAINS = ['minute', 'hour', 'day', 'week', 'month', 'quarter', 'year'] as const;
export type Grain = (typeof GRAINS)[number];

export const AGGREGATIONS = ['sum', 'avg', 'count', 'count_distinct', 'min', 'max', 'median', 'percentile'] as const;
export type Aggregation = (typeof AGGREGATIONS)[number];

/** What people call a thing, and what they mean by it. */
export interface Meaning {
  readonly description?: string | undefined;
  readonly businessName?: string | undefined;
  readonly synonyms?: readonly string[] | undefined;
}

interface Named extends Meaning {
  readonly name: string;
  /** The contract's word for how sensitive it is, beside that of the columns that it is made of. */
  readonly classification?: string | undefined;
  readonly at: Pointer;
}

export interface Entity extends Named {
  /** Rows join to a dataset in which the entity is not `foreign`. */
  readonly type: 'primary' | 'unique' | 'natural' | 'foreign';
  /** One for each part of its key. */
  readonly expressions: readonly string[];
  /** The name of the entity that it joins to: its own, but where a dataset has several references to one other. */
  readonly joinsTo: string;
  /** Whether the name means something only within its contract. */
  readonly isLocal: boolean;
}

export interface Dimension extends Named {
  readonly type: 'categorical' | 'time';
  readonly expression: string;
  /** The grain of a time that is asked for without one. */
  readonly grain?: Grain | undefined;
}

export interface SemanticMeasure extends Named {
  /** Undefined where the expression aggregates by itself, as in `SUM(a) / COUNT(*)`. It may then name other measures. */
  readonly aggregation: Aggregation | undefined;
  readonly expression: string;
  /** From 0 to 1, as written. A median's is 0.5. */
  readonly percentile?: { readonly share: string; readonly isDiscrete: boolean } | undefined;
  /** The dimension that `metric_time` stands for. */
  readonly timeDimension?: string | undefined;
  /** Only the rows at this dimension's first or last value count. */
  readonly nonAdditive?: { readonly dimension: string; readonly choice: 'min' | 'max' } | undefined;
}

/** A filter is a predicate on the rows of every measure that the metric is made of. */
export type SemanticMetric = Named & { readonly filter?: string | undefined } & (
    | { readonly type: 'simple'; readonly measure: string }
    | { readonly type: 'ratio'; readonly numerator: string; readonly denominator: string }
    | { readonly type: 'derived'; readonly expression: string; readonly inputs: readonly string[] }
  );

export interface SemanticModel {
  readonly dataset: Dataset;
  readonly name: string;
  readonly description?: string | undefined;
  readonly defaultTimeDimension?: string | undefined;
  readonly entities: readonly Entity[];
  readonly dimensions: readonly Dimension[];
  readonly measures: readonly SemanticMeasure[];
  /** With one for each measure that creates its own. */
  readonly metrics: readonly SemanticMetric[];
}

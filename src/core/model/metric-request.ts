// A question about metrics, and its answer.

export type Scalar = string | number | boolean | null;

export const OPERATORS = ['eq', 'ne', 'gt', 'gte', 'lt', 'lte'] as const;
export type Operator = (typeof OPERATORS)[number];

/** A value, any of a list, or comparisons that must all hold. `eq` and `ne` take a list too. */
export type Filter = Scalar | readonly Scalar[] | { readonly [Key in Operator]?: Scalar | readonly Scalar[] };

export interface MetricRequest {
  /** Metrics or measures, each as `name` or `expose.name`. */
  readonly metrics: readonly string[];
  /** Dimensions, each as `name`, `name:grain`, `expose.name`, `entity__name` or `metric_time`. */
  readonly by?: readonly string[] | undefined;
  /** By dimension. */
  readonly filters?: Readonly<Record<string, Filter>> | undefined;
  /** Columns of the answer, each with `-` before it to descend. */
  readonly orderBy?: readonly string[] | undefined;
  readonly limit?: number | undefined;
}

export interface QueryResult {
  readonly columns: readonly string[];
  /** A decimal, or an integer too long for a double, is a string. */
  readonly rows: readonly Readonly<Record<string, unknown>>[];
  readonly rowCount: number;
  /** Whether a limit has left rows out. */
  readonly truncated: boolean;
  /** Its tables are the datasets, under the contract's names and types. Values stand in it, so it has no parameters. */
  readonly compiled: { readonly sql: string; readonly parameters: readonly never[] };
}

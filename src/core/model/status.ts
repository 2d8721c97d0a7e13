// Whether a product can be used now, and why.

/** In the order in which they apply. */
export const STATUSES = ['retired', 'blocked', 'degraded', 'deprecated', 'unknown', 'healthy'] as const;
export type Status = (typeof STATUSES)[number];

/** It holds no value of the data, so an agent may be told it. */
export interface Cause {
  readonly status: Status;
  readonly code:
    | 'lifecycle'
    | 'rule-failed'
    | 'data-gone'
    | 'sovereignty'
    | 'rule-not-run'
    | 'stale'
    | 'run-failed'
    | 'upstream'
    | 'version-constraint'
    | 'not-checked';
  readonly message: string;
  readonly dataset?: string;
  readonly rule?: string;
  readonly run?: string;
  readonly upstream?: string;
}

export interface ProductStatus {
  readonly current: Status;
  readonly reason: string;
  /** All that apply, the gravest first. */
  readonly causes?: readonly Cause[];
  /** What to use in place of a deprecated or retired product. */
  readonly replacement?: string;
}

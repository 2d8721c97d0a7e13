// What checks and runs leave for a product's status: of each kind only the latest. Users store it, so keys are only added.
import type { RuleResult } from './results.js';
import type { Run } from './run.js';

/** What was found of one dataset's own data, under one revision of its contract. */
export interface Evidence {
  readonly is: 'evidence';
  readonly revision: string;
  readonly dataset: string;
  /**
   * Of all its rows: `sound` where every blocking rule passed, `broken` where one failed or the data is gone, and else
   * `doubtful`. `added` is of a load that saw only the new rows.
   */
  readonly outcome: 'sound' | 'broken' | 'doubtful' | 'added';
  readonly at: string;
  /** Null for a check. */
  readonly run: string | null;
  readonly rules: readonly RuleResult[];
  /** Null where they were not counted, or not seen. */
  readonly rows: number | null;
  readonly columns: readonly string[] | null;
  /** Why no rule could run. */
  readonly failure: string | null;
}

/** When a dataset's source was last read into it. */
export interface Load {
  readonly is: 'load';
  readonly dataset: string;
  readonly at: string;
}

/** How a build's last attempt to load ended. */
export interface Ending
  extends Pick<Run, 'state' | 'error_code' | 'records_total' | 'records_read' | 'records_rejected'> {
  readonly is: 'ending';
  readonly build: string;
  readonly run: string;
  readonly startedAt: string;
  readonly at: string;
  /** The kinds of personal data that it met. */
  readonly found: readonly string[];
}

export type Fact = Evidence | Load | Ending;

/** A fact takes the place of an earlier one in the same slot. */
export function slotOf(fact: Fact): string {
  switch (fact.is) {
    case 'evidence':
      return JSON.stringify([fact.is, fact.revision, fact.dataset, fact.outcome]);
    case 'load':
      return JSON.stringify([fact.is, fact.dataset]);
    case 'ending':
      return JSON.stringify([fact.is, fact.build]);
  }
}

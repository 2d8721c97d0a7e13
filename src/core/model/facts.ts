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
  /** Where the data lay, with variables resolved. Absent where no region is stated. */
  readonly region?: { readonly name: string; readonly country?: string | undefined } | undefined;
  /** The path or the table that was seen, with variables resolved and no secret. Evidence without one is of any place. */
  readonly place?: string | undefined;
  /** Whether it is of the served data whatever its place: by a server's check, a load of all the rows or a person's word. */
  readonly isServed?: boolean | undefined;
  /** The build whose engine ran these rules as its own tests. A check cannot run them, so it says nothing of them. */
  readonly testedBy?: string | undefined;
}

/** One small read of a dataset's first rows. */
export interface Probe {
  readonly at: string;
  /** Null where the data could not be reached. */
  readonly milliseconds: number | null;
}

/** The last probes of a dataset. They are of one revision, since an edited contract may point at other data. */
export interface Probes {
  readonly is: 'probes';
  readonly revision: string;
  readonly dataset: string;
  readonly at: string;
  /** Oldest first. */
  readonly probes: readonly Probe[];
}

/** How many rows a dataset's last load read, and how many of them it rejected. */
export interface Intake {
  readonly is: 'intake';
  readonly dataset: string;
  readonly build: string;
  readonly run: string;
  readonly at: string;
  readonly read: number;
  readonly rejected: number;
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

export type Fact = Evidence | Load | Ending | Probes | Intake;

const KEPT_PROBES = 100;

/** A fact takes the place of an earlier one in the same slot. */
export function slotOf(fact: Fact): string {
  switch (fact.is) {
    case 'evidence': {
      if (fact.testedBy !== undefined) return JSON.stringify(['tests', fact.revision, fact.dataset, fact.outcome]);
      // A block, and the pass that lifted it, must outlast what is found at another place.
      const isApart = fact.outcome === 'sound' || fact.outcome === 'broken';
      const where = isApart ? fact.isServed || fact.place : undefined;
      return JSON.stringify([fact.is, fact.revision, fact.dataset, fact.outcome, ...(where ? [where] : [])]);
    }
    case 'probes':
      return JSON.stringify([fact.is, fact.revision, fact.dataset]);
    case 'load':
    case 'intake':
      return JSON.stringify([fact.is, fact.dataset]);
    case 'ending':
      return JSON.stringify([fact.is, fact.build]);
  }
}

/** Probes join those in their slot. A check that began earlier may end later, so they are put in order. */
export function mergeProbes(kept: Probes | undefined, added: Probes): Probes {
  const probes = [...(kept?.probes ?? []), ...added.probes].sort((a, b) => a.at.localeCompare(b.at));
  return { ...added, at: probes.at(-1)?.at ?? added.at, probes: probes.slice(-KEPT_PROBES) };
}

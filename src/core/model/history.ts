// What `check --record` and landing keep of the data that they have judged. Users store it, so keys are only added.
import type { Contract } from './contract.js';
import type { CheckResult } from './results.js';

/**
 * `full` is every dataset of the contract where and as the contract says. `partial` is some of those datasets, whole.
 * `filtered` is the rows that `--where` picked of them. `other` is any other data, or the same read in another way.
 */
export type Coverage = 'full' | 'partial' | 'filtered' | 'other';

export interface RecordedCheck {
  readonly coverage: Coverage;
  /** `sha256:…` of the contract's text, whatever its line ends, as a promotion has it. */
  readonly revision: string;
  /** The one that `--server` named. */
  readonly server: string | null;
  /** Without samples. */
  readonly result: CheckResult;
}

/** Whether it read whole datasets of what consumers get. */
export function isOfOwnData({ coverage, server }: RecordedCheck, { servers }: Contract): boolean {
  return (coverage === 'full' || coverage === 'partial') && (server === null || servers.length < 2);
}

/** How a column's values are spread. What no pair accounts for is rare. */
export type Spread =
  /** Each pair is a percentile's highest value and its rows, in rising order. */
  | { readonly by: 'value'; readonly pairs: readonly (readonly [number, number])[] }
  /** Each pair is a common value's hash or, in a sensitive column, only its rank, and its rows. */
  | { readonly by: 'hash' | 'rank'; readonly pairs: readonly (readonly [string, number])[] };

export interface ColumnProfile {
  readonly label: string;
  readonly nulls: number;
  /** Of a number that is not sensitive. */
  readonly mean?: number | undefined;
  readonly deviation?: number | undefined;
  readonly spread?: Spread | undefined;
}

/** The figures of one dataset at one time, against which later ones are judged. */
export interface Profile {
  readonly at: string;
  /** The run that landed the data, if one did. */
  readonly run?: string | undefined;
  readonly rows: number;
  readonly columns: readonly ColumnProfile[];
}

/** The origin of the data at a contract's binding. */
export const OWN_DATA = 'own';

/** Profiles that may be compared with each other. */
export interface Series {
  readonly dataset: string;
  /** `own` for the contract's own data, `server NAME` for that of a named server, `other` for deliveries. */
  readonly origin: string;
}

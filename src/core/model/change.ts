// What `diff` finds. `breaking`, `non_breaking`, `info`, `summary` and the first six keys of a change are the FLUID reference CLI's.

/** A producer is broken when data that was good no longer is; a consumer, when something it relied on is gone. */
export type Party = 'producer' | 'consumer';

export type Bump = 'major' | 'minor' | 'patch' | 'none';

export interface Change {
  /** `orders.total`, `orders.rules.no_refunds`, `name`. */
  readonly path: string;
  readonly kind: string;
  /** `waived` would break, and a waiver or the contract's own guarantees let it through. */
  readonly severity: 'breaking' | 'waived' | 'non_breaking' | 'info';
  readonly description: string;
  readonly before: unknown;
  readonly after: unknown;
  /** What a waiver names. */
  readonly id: string;
  readonly contract: string;
  readonly file: string;
  readonly dataset: string | null;
  readonly column: string | null;
  readonly breaks: readonly Party[];
  /** What the guarantees or a waiver had to say of it. */
  readonly reason: string | null;
  /** The ids of the contracts in the tree that consume what it breaks. */
  readonly consumers: readonly string[];
}

export interface VersionAdvice {
  /** Null where the contract has one version for all. */
  readonly dataset: string | null;
  readonly due: Bump;
  readonly before: string | null;
  readonly after: string | null;
  /** The lowest version that would do, where versions are semantic. */
  readonly next: string | null;
  readonly isMet: boolean;
}

export interface Consumer {
  readonly id: string;
  readonly file: string;
  readonly owner: string | null;
  /** The ids of the changes that reach it. */
  readonly changes: readonly string[];
}

export interface ChangedContract {
  readonly id: string;
  readonly file: string;
  readonly bump: Bump;
  readonly versions: readonly VersionAdvice[];
  readonly consumers: readonly Consumer[];
}

export interface DiffResult {
  readonly breaking: readonly Change[];
  readonly waived: readonly Change[];
  readonly non_breaking: readonly Change[];
  readonly info: readonly Change[];
  readonly summary: Readonly<Record<Change['severity'] | 'total', number>>;
  /** The greatest that is due. */
  readonly bump: Bump;
  /** How many contracts were compared. `contracts` holds those that changed. */
  readonly compared: number;
  readonly contracts: readonly ChangedContract[];
  /** What was left out of the comparison, and why. */
  readonly warnings: readonly string[];
}

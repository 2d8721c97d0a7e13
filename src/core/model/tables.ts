// What the commands over a repository of contracts answer.
import type { ErrorCode } from '../diagnostics/errors.js';
import type { Change } from './change.js';
import type { ApplyResult } from './plan.js';
import type { CheckResult } from './results.js';
import type { FramedFinding } from './validation.js';

export interface ResolvedTable {
  readonly path: string;
  /** As the registry or the file's name has it, such as `v2`; else the contract's own. */
  readonly version: string | null;
  readonly layer: string | null;
  readonly entity: string;
  readonly table: string;
  readonly domain: string | null;
  /** The registry that lists it. */
  readonly registry: string | null;
}

export interface ListedUpstream {
  /** The table, or what was written where no contract answers to that. */
  readonly table: string;
  readonly path: string | null;
  readonly domain: string | null;
  /** `external` is among a registry's `external_sources`, and `missing` is nowhere. */
  readonly status: 'live' | 'disabled' | 'inactive' | 'external' | 'missing';
}

export interface ListedTable extends ResolvedTable {
  /** Null if the contract is missing or cannot be read. */
  readonly id: string | null;
  readonly owner: string | null;
  /** `inactive` is a version that another has taken the place of. */
  readonly status: 'live' | 'disabled' | 'inactive';
  readonly upstreams: readonly ListedUpstream[];
}

export interface RegistryList {
  readonly registries: readonly string[];
  readonly contracts: readonly ListedTable[];
}

export interface RegistryCheck {
  readonly valid: boolean;
  readonly summary: Readonly<Record<'contracts' | 'registries' | 'errors' | 'warnings', number>>;
  readonly findings: readonly FramedFinding[];
}

export interface Activation {
  /** `refused` and `possible`, which a dry run gives, leave the file as it was. */
  readonly status: 'activated' | 'unchanged' | 'possible' | 'refused';
  readonly exitCode: 0 | 1;
  readonly registry: string;
  readonly before: ResolvedTable;
  readonly after: ResolvedTable;
  /** How many live contracts read the table. */
  readonly consumers: number;
  /** The consumers that would break. */
  readonly obstacles: readonly (ResolvedTable & {
    readonly owner: string | null;
    readonly reasons: readonly string[];
  })[];
  /** As `diff` gives them. */
  readonly changes: readonly Change[];
  readonly warnings: readonly string[];
}

export interface Dependant extends ResolvedTable {
  readonly id: string | null;
  readonly owner: string | null;
  /** 1 for one that reads the table itself. */
  readonly depth: number;
  /** The table that it reads. */
  readonly through: string;
}

export interface Impact {
  readonly tables: readonly ResolvedTable[];
  readonly column: string | null;
  /** Nearest first. */
  readonly affected: readonly Dependant[];
  /** They read the table, but not that column. */
  readonly unaffected: readonly Dependant[];
  readonly warnings: readonly string[];
}

export interface TableOutcome extends ResolvedTable {
  readonly status: 'succeeded' | 'failed' | 'skipped';
  /** Null for one that was skipped. */
  readonly exitCode: 0 | 1 | 2 | 3 | null;
  /** Why it was skipped, or could not start. */
  readonly error?: { readonly code: ErrorCode | 'upstream-failed'; readonly message: string };
  readonly run?: ApplyResult;
  /** In place of `run`, for a contract that has nothing to build. */
  readonly check?: CheckResult;
}

export interface SelectionResult {
  readonly status: 'succeeded' | 'failed';
  /** The highest of the contracts'. */
  readonly exitCode: 0 | 1 | 2 | 3;
  readonly summary: Readonly<Record<TableOutcome['status'], number>>;
  /** Each after those that it reads. */
  readonly contracts: readonly TableOutcome[];
}

export interface ScaffoldedDomain {
  readonly root: string;
  readonly files: readonly string[];
}

// A contract's revision as it was approved for serving. Users store it, so keys are only added.
import type { Finding } from '../diagnostics/finding.js';
import type { Change } from './change.js';
import type { SettingsFile } from './document.js';
import type { Evidence, Probes } from './facts.js';
import type { ProductKey } from './run.js';

/** Where in Git a revision stands. */
export interface Origin {
  /** The remote's address without credentials. Null for a repository that has none. */
  readonly repository: string | null;
  /** From the repository's root. */
  readonly path: string;
  readonly commit: string;
}

export interface Promotion extends ProductKey, Origin {
  /** Counts from 1 within the product and environment, over all major versions. */
  readonly number: number;
  /** `sha256:…` of the text and the settings. */
  readonly revision: string;
  readonly text: string;
  /** The files that it inherits from, as they were committed. */
  readonly settings?: readonly SettingsFile[] | undefined;
  /** The absolute path on the promoter's machine, from which the contract's own paths start. */
  readonly file: string;
  readonly version: string | null;
  readonly format: { readonly name: string; readonly version: string };
  /** The ids of the products that it reads. */
  readonly consumes: readonly string[];
  /** The ids of those that its links call by another name. */
  readonly linked?: Readonly<Record<string, string>> | undefined;
  readonly promotedAt: string;
  readonly promoter: string;
  /** What validation had to say, none of which was an error. */
  readonly warnings: readonly string[];
  /** The ids of the breaking changes that a waiver or a guarantee let through. */
  readonly waived: readonly string[];
  /** The number of the promotion that was served until this one. */
  readonly replaces: number | null;
  /** For a rollback, the number of the promotion that it serves again. */
  readonly restores: number | null;
  /** The blocks that stood then. They outlive the revision under which they were found. */
  readonly blocks: readonly Evidence[];
  /** What was last found of the degrading and freshness rules that it left unchanged. It holds until they are judged anew. */
  readonly carried?: readonly (Evidence | Probes)[];
}

/** A promotion as commands print it. */
export interface Revision {
  readonly product_id: string;
  readonly environment: string;
  readonly number: number;
  readonly is_served: boolean;
  readonly version: string | null;
  readonly digest: string;
  readonly repository: string | null;
  readonly path: string;
  readonly commit_sha: string;
  readonly promoted_at: string;
  readonly promoter: string;
  readonly restores: number | null;
}

export interface PromotedContract {
  readonly file: string;
  readonly product_id: string | null;
  /** `held` is sound, and waits for another that is `refused`: contracts are promoted all or none. */
  readonly outcome: 'promoted' | 'unchanged' | 'refused' | 'held';
  readonly reason: string | null;
  /** What is served now. */
  readonly revision: Revision | null;
  readonly findings: readonly Finding[];
  readonly breaking: readonly Change[];
}

/** `fluid promote --json` prints exactly this. */
export interface PromoteResult {
  readonly exitCode: 0 | 1;
  readonly dry_run: boolean;
  readonly contracts: readonly PromotedContract[];
}

export function asRevision(promotion: Promotion, isServed: boolean): Revision {
  const { environment, number, version, repository, path, promoter, restores } = promotion;
  return {
    product_id: promotion.product,
    environment,
    number,
    is_served: isServed,
    version,
    digest: promotion.revision,
    repository,
    path,
    commit_sha: promotion.commit,
    promoted_at: promotion.promotedAt,
    promoter,
    restores,
  };
}

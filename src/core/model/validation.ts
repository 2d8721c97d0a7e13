import type { Finding } from '../diagnostics/finding.js';

export interface FramedFinding extends Finding {
  /** The contract's line, and under it a mark at the place. Secrets are hidden. */
  readonly frame: string;
}

export interface ValidatedContract {
  readonly file: string;
  readonly valid: boolean;
  readonly id: string | null;
  readonly version: string | null;
  readonly format: 'fluid' | 'odcs' | 'lakelogic' | null;
  readonly schemaVersion: string | null;
  /** Stated, or inferred from each other. */
  readonly layer: string | null;
  readonly productType: string | null;
}

/** The keys in snake case, `valid`, `errors` and `warnings` are those of the FLUID reference CLI. */
export interface ValidationResult {
  readonly valid: boolean;
  /** Null unless all the contracts have the same. */
  readonly schema_version: string | null;
  readonly errors: readonly string[];
  readonly warnings: readonly string[];
  /** In seconds. */
  readonly validation_time: number;
  readonly findings: readonly FramedFinding[];
  readonly contracts: readonly ValidatedContract[];
  /** YAML and JSON files in the folders that are not contracts. */
  readonly skipped: readonly string[];
}

// A `_registry.yaml` or `_system.yaml`: which contracts of a domain are in use.
import type { Finding } from '../diagnostics/finding.js';
import type { Pointer } from '../diagnostics/position.js';
import type { ContractSource, Stated } from './document.js';

export interface RegistryEntry {
  readonly entity: string | undefined;
  /** In lower case. */
  readonly layer: string | undefined;
  /** Its `active_version`. */
  readonly version: Stated | undefined;
  /** From the registry's folder, with its placeholders filled. */
  readonly path: Stated | undefined;
  /** The contract, as reports name it. For an entry without a path, undefined until the files have been searched. */
  readonly file: string | undefined;
  readonly enabled: boolean;
  readonly dependsOn: readonly Stated[];
  readonly at: Pointer;
}

export interface Registry {
  readonly file: string;
  /** Undefined if it cannot be parsed. */
  readonly source: ContractSource | undefined;
  readonly domain: string | undefined;
  readonly entries: readonly RegistryEntry[];
  /** The names of what it reads from outside the repository. */
  readonly externalSources: readonly string[];
  /** What is wrong with its syntax and shape. After an error, its entries are not to be trusted. */
  readonly findings: readonly Finding[];
}

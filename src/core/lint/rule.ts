// What a lint rule is. Each has a file under `rules`, and `lint.ts` lists them.
import type { Catalog } from '../catalog/catalog.js';
import type { Repository } from '../catalog/repository.js';
import { closest } from '../diagnostics/closest.js';
import type { FindingKind, FindingSeverity, Remark } from '../diagnostics/finding.js';
import type { Pointer } from '../diagnostics/position.js';
import type { Config } from '../model/config.js';
import type { Contract, Dataset } from '../model/contract.js';
import type { ContractSource, Stated } from '../model/document.js';

export interface Hit {
  readonly at: Pointer;
  readonly message: string;
  readonly suggest?: string | undefined;
  /** Where it is not the rule's own. */
  readonly severity?: FindingSeverity | undefined;
}

/** What became of a look for something that a contract points at. */
export type Sought<T> = { readonly found: T } | { readonly isRemote: true } | { readonly problem: string };

/** What lies outside the contract, looked up beforehand. */
export interface Surroundings {
  readonly config: Config;
  /** The contracts that relationships name, by their path as written. */
  readonly relatives: ReadonlyMap<string, Sought<Contract>>;
  readonly openapi: ReadonlyMap<Dataset, Sought<unknown>>;
  /** What each `schemaSignature` should be, where that can be told. */
  readonly signatures: ReadonlyMap<Dataset, string>;
  /** What plugins said of each extension that one of them claims. */
  readonly extensions: ReadonlyMap<string, readonly Hit[]>;
  /** Why the gateway could not enforce the custom properties of ODCS objects. */
  readonly accessFaults: readonly Remark[];
  readonly permissionFaults: readonly Remark[];
  /** The result of work on a contract's own expression, or undefined if it takes too long. */
  withinTime<T>(work: () => T): T | undefined;
}

export interface LintRule extends FindingKind {
  readonly id: string;
  check(contract: Contract, surroundings: Surroundings): Iterable<Hit>;
}

/** A rule about contracts taken together. Each hit names the contract that it is in. */
export interface TreeRule extends FindingKind {
  readonly id: string;
  check(catalog: Catalog): Iterable<Hit & { readonly listing: Catalog['listings'][number] }>;
}

/** A rule about how a repository is laid out. Each hit names the contract or registry that it is in. */
export interface RepositoryRule extends FindingKind {
  readonly id: string;
  check(repository: Repository): Iterable<Hit & { readonly source: ContractSource | undefined }>;
}

/** A hit for each mention of a name that is not known. */
export function unresolved(
  noun: string,
  mentions: readonly (Stated | undefined)[],
  known: readonly (string | undefined)[],
): Hit[] {
  if (mentions.length === 0) return [];
  const names = new Set(known.filter((name) => name !== undefined));
  return mentions
    .filter((mention): mention is Stated => mention !== undefined && !names.has(mention.value))
    .map(({ value, at }) => ({
      at,
      message: value === '' ? `This names no ${noun}.` : `No ${noun} is called "${value}".`,
      suggest: closest(value, [...names]),
    }));
}

/** The datasets that a build writes: those that it names or, where it names none, all. */
export function outputsOf(
  { outputs }: { readonly outputs: readonly Stated[] },
  datasets: readonly Dataset[],
): readonly Dataset[] {
  return outputs.length === 0 ? datasets : datasets.filter(({ id }) => outputs.some(({ value }) => value === id));
}

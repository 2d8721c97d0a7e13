import type { Classification } from './run.js';

export interface CatalogColumn {
  readonly name: string;
  /** As the contract names it. */
  readonly type: string;
  readonly description: string | undefined;
  readonly classification: string | undefined;
  readonly isSensitive: boolean;
}

export interface CatalogExpose {
  readonly id: string;
  readonly description: string | undefined;
  readonly platform: string | undefined;
  readonly columns: readonly CatalogColumn[];
}

/** A whole product, as a catalog is told of it. Variables stand as they were written. */
export interface CatalogPayload {
  readonly productId: string;
  readonly version: string | undefined;
  readonly name: string | undefined;
  readonly description: string | undefined;
  readonly domain: string | undefined;
  readonly owner: { readonly team?: string | undefined; readonly email?: string | undefined };
  readonly tags: readonly string[];
  /** Such as `draft`, `active` or `deprecated`. */
  readonly lifecycle: string | undefined;
  readonly exposes: readonly CatalogExpose[];
  /** The products that it consumes. */
  readonly upstream: readonly string[];
  /** The personal data that `dlp_scan` met. */
  readonly classifications: readonly Classification[];
  /** The contract in each format, as YAML. */
  readonly specs: { readonly fluid: string; readonly odcs: string; readonly odps: string };
}

import type { CatalogPayload } from '../core/model/publication.js';
import type { Classification } from '../core/model/run.js';

export interface RegistrationResult {
  readonly succeeded: boolean;
  /** What the catalog knows the product by. */
  readonly urn?: string | undefined;
  /** Why not, in words that hold no secret. */
  readonly error?: string | undefined;
}

/** Publishes products to one catalog. Publishing the same twice must change nothing. */
export interface CatalogRegistrar {
  /** Its name under `catalog.register`. */
  readonly target: string;
  /** A failure is a warning of the run, and the next run tries again. The signal aborts when the run stops waiting. */
  registerPayload?(payload: CatalogPayload, signal: AbortSignal): Promise<RegistrationResult>;
  /**
   * The older way, for a registrar without `registerPayload`. It is called for each expose, with the whole contract as
   * plain values.
   */
  register?(
    productId: string,
    exposeId: string,
    contract: unknown,
    classifications: readonly Classification[],
  ): Promise<RegistrationResult>;
  unregister(productId: string, exposeId: string): Promise<RegistrationResult>;
}

// What the gateway's process and the sandbox's say to each other. Each request gets one reply, in order.
import type { SandboxAnswer, SandboxLimits, SandboxTable } from '../../../../api/sandbox.js';
import { FluidError } from '../../../../core/diagnostics/errors.js';

export type TableShape = Omit<SandboxTable, 'rows'>;

export type Request =
  | { readonly kind: 'create'; readonly tables: readonly TableShape[] }
  /** `rows` is a JSON array of arrays, which only DuckDB parses. */
  | { readonly kind: 'append'; readonly table: number; readonly rows: string }
  | { readonly kind: 'seal' }
  | { readonly kind: 'query'; readonly statement: string; readonly limits: SandboxLimits };

/** `at-fault` is the statement's doing. The others end the process: it would keep the memory that it took. */
export type Failure = { readonly kind: 'at-fault'; readonly message: string } | { readonly kind: 'memory' | 'broken' };

export interface Reply {
  readonly answer?: SandboxAnswer | undefined;
  readonly failure?: Failure | undefined;
}

export function outOfMemory(bytes: number): FluidError {
  return new FluidError('out-of-resources', `The rows and the work on them need over ${Math.round(bytes / 1e6)} MB.`);
}

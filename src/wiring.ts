import type { Readable } from 'node:stream';
import { createLocalFiles } from './adapters/files/local-files.js';
import type { Services } from './app/services.js';
import { FluidError } from './core/diagnostics/errors.js';
import type { Variables } from './core/formats/variables.js';

export interface Surroundings {
  readonly cwd: string;
  readonly variables: Variables;
  readonly stdin: () => Readable;
  readonly now: () => Date;
}

/** The real adapters. The engine and its native library load on first use. */
export function createServices({ cwd, variables, stdin, now }: Surroundings): Services {
  return {
    files: createLocalFiles(cwd),
    variables,
    now,
    async openEngine(options) {
      const { openDuckDb } = await import('./adapters/engines/duckdb/duckdb-engine.js').catch((cause: unknown) => {
        throw new FluidError(
          'engine-unavailable',
          "DuckDB's library for this platform cannot be loaded. Install fluid-contracts again, without --omit=optional.",
          { cause },
        );
      });
      return openDuckDb(options, stdin);
    },
  };
}

import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { FluidError } from '../../../core/diagnostics/errors.js';

/** A private temporary folder, for unpacked and mended files and for what DuckDB spills. */
export interface Scratch {
  readonly folder: string;
  newPath(): string;
  remove(): Promise<void>;
}

export async function createScratch(): Promise<Scratch> {
  const folder = await mkdtemp(join(tmpdir(), 'fluid-')).catch((cause: unknown) => {
    throw new FluidError(
      'out-of-resources',
      `Cannot make a temporary folder in ${tmpdir()}. Point TMPDIR at a writable one.`,
      { cause },
    );
  });
  let files = 0;
  return {
    folder,
    newPath: () => join(folder, `file-${files++}`),
    remove: () => rm(folder, { recursive: true, force: true }),
  };
}

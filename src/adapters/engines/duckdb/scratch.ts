import { lstat, mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { FluidError } from '../../../core/diagnostics/errors.js';

/** A private temporary folder, for unpacked and mended files and for what DuckDB spills. */
export interface Scratch {
  readonly folder: string;
  newPath(): string;
  remove(): Promise<void>;
}

/** How a folder's name tells which process it belongs to. */
export interface Owners {
  ownMark(): string;
  isMarkOfDead(mark: string): boolean;
}

/** A killed process leaves its folder, with data in clear. One that cannot be removed is no reason to fail this run. */
async function removeAbandoned(own: string, { isMarkOfDead }: Owners): Promise<void> {
  const passOver = (): undefined => undefined;
  async function remove(folder: string): Promise<void> {
    const [found, { uid }] = await Promise.all([lstat(folder), lstat(own)]);
    if (found.isDirectory() && found.uid === uid) await rm(folder, { recursive: true, force: true });
  }
  for (const entry of (await readdir(tmpdir()).catch(passOver)) ?? []) {
    const mark = /^fluid-(\w+)-\w{6}$/.exec(entry)?.[1];
    if (mark !== undefined && isMarkOfDead(mark)) await remove(join(tmpdir(), entry)).catch(passOver);
  }
}

export async function createScratch(owners?: Owners): Promise<Scratch> {
  const prefix = owners ? `fluid-${owners.ownMark()}-` : 'fluid-';
  const folder = await mkdtemp(join(tmpdir(), prefix)).catch((cause: unknown) => {
    throw new FluidError(
      'out-of-resources',
      `Cannot make a temporary folder in ${tmpdir()}. Point TMPDIR at a writable one.`,
      { cause },
    );
  });
  if (owners) await removeAbandoned(folder, owners);
  let files = 0;
  return {
    folder,
    newPath: () => join(folder, `file-${files++}`),
    remove: () => rm(folder, { recursive: true, force: true }),
  };
}

import { mkdir, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { explainingFile } from '../../core/diagnostics/system-errors.js';

/** Creates the folder of the state. One that is called `.fluid` is kept out of Git. */
export async function makeStateFolder(folder: string, label: string): Promise<void> {
  const making = async (): Promise<void> => {
    const isNew = (await mkdir(folder, { recursive: true })) !== undefined;
    if (isNew && basename(folder) === '.fluid') await writeFile(join(folder, '.gitignore'), '*\n');
  };
  await explainingFile('write', label, making());
}

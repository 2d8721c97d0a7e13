import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { FluidError } from '../../core/diagnostics/errors.js';
import { explainingFile } from '../../core/diagnostics/system-errors.js';
import type { Variables } from '../../core/model/variable.js';
import { gitCommand } from './command.js';

/** The commit is ours, so the user's name, key and hooks have no part in it. */
const SETTINGS = [
  'user.name=fluid',
  'user.email=fluid@example.com',
  'commit.gpgsign=false',
  'core.hooksPath=.git/none',
];

export async function createRepository(
  folder: string,
  files: ReadonlyMap<string, string>,
  message: string,
  variables: Variables,
): Promise<void> {
  const git = (...args: readonly string[]) =>
    gitCommand(variables)(folder, [...SETTINGS.flatMap((setting) => ['-c', setting]), ...args]);
  await explainingFile('write', folder, mkdir(folder, { recursive: true }));
  if ((await explainingFile('read', folder, readdir(folder))).length > 0)
    throw new FluidError('usage', `${folder} is not empty. Name a new folder.`);
  await git('init', '--template=');
  for (const [path, text] of files) {
    const file = join(folder, path);
    await explainingFile(
      'write',
      file,
      mkdir(dirname(file), { recursive: true }).then(() => writeFile(file, text)),
    );
  }
  await git('add', '--force', '--', ...files.keys());
  await git('commit', '--message', message);
}

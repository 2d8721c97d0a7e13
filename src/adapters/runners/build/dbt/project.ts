import { stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { FluidError, type RunContext } from '../../../../api/index.js';

const ADDRESS = /^(?!file:)[a-z][a-z+]+:\/\/|^[\w.-]+@[\w.-]+:/i;

const isThere = (path: string): Promise<boolean> => stat(path).then(Boolean, () => false);

/** The build's `repository`, which must be on this machine. Without one, the contract's folder. */
export function repositoryOf({ code, build }: RunContext): string {
  const { repository = '.' } = code ?? {};
  if (!ADDRESS.test(repository)) return repository;
  throw new FluidError(
    'unsupported-source',
    `The repository of ${build} is an address. Clone it, and name its folder.`,
  );
}

/** The folder of the nearest dbt_project.yml, sought upwards as dbt does: a `repository` may be a folder of models. */
export async function findProject(context: RunContext): Promise<string> {
  const start = await context.resolvePath(repositoryOf(context));
  if (!(await isThere(start)))
    throw new FluidError('file-not-found', `There is no folder ${start}, which is the repository of ${context.build}.`);
  for (let folder = start; ; folder = dirname(folder)) {
    if (await isThere(join(folder, 'dbt_project.yml'))) return folder;
    if (folder === dirname(folder)) break;
  }
  throw new FluidError(
    'file-not-found',
    `There is no dbt_project.yml in ${start} or above it. Name the project's folder as the repository of ${context.build}.`,
  );
}

// Where a build's code is.
import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { FluidError, type RunContext } from '../../../../api/index.js';
import { propertiesOf, refuse } from './settings.js';

const REMOTE = /^(?!file:)[a-z][\w+.-]+:\/\/|^[\w.-]+@[\w.-]+:/i;

const statOf = (path: string) => stat(path).catch(() => undefined);

/** The folder that the code runs in: the `repository`, or else the contract's. */
export async function folderOf({ code, resolvePath, build }: RunContext): Promise<string> {
  const { repository = '.' } = code ?? {};
  if (REMOTE.test(repository))
    throw new FluidError(
      'unsupported-source',
      `The repository of ${build} is an address, and code is not fetched. Clone it, and name its folder.`,
    );
  const folder = await resolvePath(repository);
  if ((await statOf(folder))?.isDirectory()) return folder;
  throw new FluidError('file-not-found', `There is no folder ${repository}, which is the repository of ${build}.`);
}

/** A path is made absolute, since the program starts in another folder than the one that the path was written from. */
export async function programAt({ resolvePath }: RunContext, named: string): Promise<string> {
  return /[/\\]/.test(named) ? resolvePath(named) : named;
}

export function modelOf(context: RunContext): string {
  return propertiesOf(context).text('model') || refuse(`${context.build} needs properties.model, to say what to run.`);
}

/** The absolute path of the first of these that is a file. */
export async function firstFile(folder: string, names: readonly string[]): Promise<string | undefined> {
  for (const path of names.map((name) => resolve(folder, name))) if ((await statOf(path))?.isFile()) return path;
  return undefined;
}

export function noModel({ build, code }: RunContext, sought: string): never {
  const place = code?.repository ?? "the contract's folder";
  throw new FluidError('file-not-found', `There is no ${sought} in ${place}, which is the model of ${build}.`);
}

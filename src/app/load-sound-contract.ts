import { suggest } from '../core/diagnostics/closest.js';
import { FluidError } from '../core/diagnostics/errors.js';
import { readSoundContract } from '../core/formats/examine.js';
import { type Contract, environmentsOf } from '../core/model/contract.js';
import { settingsFinder } from './load-settings.js';
import type { Services } from './services.js';

/** A contract that keeps to its format, with its variables as they were written. */
export async function loadSoundContract(path: string, env: string | undefined, { files }: Services): Promise<Contract> {
  const text = await files.readText(path);
  const contract = readSoundContract(text, files.label(path), env, await settingsFinder(files)(path, text));
  requireEnvironment(env, environmentsOf(contract));
  return contract;
}

export function requireEnvironment(env: string | undefined, known: readonly string[]): void {
  if (env !== undefined && !known.includes(env))
    throw new FluidError('unknown-name', `There is no environment "${env}". ${suggest(env, known)}`);
}

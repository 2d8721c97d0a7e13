import { readContract } from '../core/formats/read-contract.js';
import { type Contract, environmentsOf } from '../core/model/contract.js';
import { settingsFinder } from './load-settings.js';
import type { Services } from './services.js';

export async function loadContract(
  path: string,
  env: string | undefined,
  { files, variables }: Services,
): Promise<Contract> {
  const text = await files.readText(path);
  return readContract(text, files.label(path), { variables, env, settings: await settingsFinder(files)(path, text) });
}

/** Another contract, in the environment of the one that names it if it has such a one. */
export async function loadInEnvironment(
  path: string,
  wanted: string | undefined,
  services: Services,
): Promise<{ contract: Contract; env: string | undefined }> {
  const plain = await loadContract(path, undefined, services);
  const env = environmentsOf(plain).find((name) => name === wanted);
  const isOverlaid = env !== undefined && plain.format.name !== 'odcs';
  return { contract: isOverlaid ? await loadContract(path, env, services) : plain, env };
}

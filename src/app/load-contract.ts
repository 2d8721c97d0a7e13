import { readContract } from '../core/formats/read-contract.js';
import type { Contract } from '../core/model/contract.js';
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

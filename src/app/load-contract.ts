import { readContract } from '../core/formats/read-contract.js';
import type { Contract } from '../core/model/contract.js';
import type { Services } from './services.js';

export async function loadContract(
  path: string,
  env: string | undefined,
  { files, variables }: Services,
): Promise<Contract> {
  return readContract(await files.readText(path), files.label(path), { variables, env });
}

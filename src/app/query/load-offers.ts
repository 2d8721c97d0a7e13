import { InvalidContractError } from '../../core/diagnostics/errors.js';
import { readOffers } from '../../core/formats/offers/read-offers.js';
import { readContract } from '../../core/formats/read-contract.js';
import type { Offer } from '../../core/model/offer.js';
import { settingsFinder } from '../load-settings.js';
import type { Services } from '../services.js';
import { validate } from '../validate/validate.js';

/** The offers of a valid contract. What is validated is this text, whatever the file holds by then. */
export async function loadOffers(
  path: string,
  text: string,
  env: string | undefined,
  services: Services,
): Promise<Offer[]> {
  const { files, variables } = services;
  const file = files.label(path);
  const readText = async (other: string): Promise<string> =>
    files.label(other) === file ? text : files.readText(other);
  const { findings } = await validate([path], { env }, { ...services, files: { ...files, readText } });
  const errors = findings.filter(({ severity }) => severity === 'error');
  if (errors.length > 0) throw new InvalidContractError(errors);
  const settings = await settingsFinder(files)(path, text);
  return readOffers(readContract(text, file, { variables, env, settings }), variables);
}

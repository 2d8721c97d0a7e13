// A contract's text as a revision, and back.

import { nameOf } from '../../core/formats/lakelogic/settings.js';
import { readDocument } from '../../core/formats/read-contract.js';
import { parseText } from '../../core/formats/yaml/parse.js';
import type { Contract } from '../../core/model/contract.js';
import type { ContractSource, SettingsFile } from '../../core/model/document.js';
import type { Promotion } from '../../core/model/promotion.js';
import type { Services } from '../services.js';
import { envOf } from '../state.js';
import { withLinkedProducts } from './linked-products.js';

/** Git may check one commit out with either kind of line end. */
export const plainText = (text: string): string => text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');

/** Equal wherever the same files are checked out. */
export const plainSettings = (settings: SettingsFile): string =>
  JSON.stringify([settings.way, nameOf(settings), plainText(settings.text)]);

/** All that a contract is read from, as one text. Without settings, it is the contract's own. */
export const wholeText = ({ text, settings = [] }: Pick<ContractSource, 'text' | 'settings'>): string =>
  [text, ...settings.map(plainSettings)].join('\0');

export const revisionOf = (
  source: Pick<ContractSource, 'text' | 'settings'>,
  { sha256 }: Pick<Services, 'sha256'>,
): string => `sha256:${sha256(plainText(wholeText(source)))}`;

/** With its variables as they were written. It is not judged again, since a later release may be stricter. */
export function readPromoted({ text, file, settings, environment, linked }: Promotion): Contract {
  const { contract } = readDocument({ ...parseText(text, file).source, settings }, { env: envOf(environment) });
  if (contract === undefined) throw new TypeError(`The promoted revision of ${file} is no contract.`);
  return withLinkedProducts(contract, linked);
}

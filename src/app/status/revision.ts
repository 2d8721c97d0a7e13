// A contract's text as a revision, and back.
import { readDocument } from '../../core/formats/read-contract.js';
import { parseText } from '../../core/formats/yaml/parse.js';
import type { Contract } from '../../core/model/contract.js';
import type { Promotion } from '../../core/model/promotion.js';
import type { Services } from '../services.js';
import { envOf } from '../state.js';
import { withLinkedProducts } from './linked-products.js';

/** Git may check one commit out with either kind of line end. */
export const plainText = (text: string): string => text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');

export const revisionOf = (text: string, { sha256 }: Pick<Services, 'sha256'>): string =>
  `sha256:${sha256(plainText(text))}`;

/** With its variables as they were written. It is not judged again, since a later release may be stricter. */
export function readPromoted({ text, file, environment, linked }: Promotion): Contract {
  const { contract } = readDocument(parseText(text, file).source, { env: envOf(environment) });
  if (contract === undefined) throw new TypeError(`The promoted revision of ${file} is no contract.`);
  return withLinkedProducts(contract, linked);
}

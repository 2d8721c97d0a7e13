// What one caller sees of each column, and which rows.
import type { Caller } from '../model/access.js';
import { allColumns, type Column, isSensitiveTag } from '../model/contract.js';
import { canonicalText } from '../model/document.js';
import type { Offer, Sight, View } from '../model/offer.js';

const CLEAR: Sight = { is: 'clear' };
const REDACTED: Sight = { is: 'redacted' };

/** ODCS's classifications are free text, so any but these and `restricted` is taken for personal. */
const OPEN =
  /^(|none|open|public|internal|confidential|cleartext|treated|anonymized|pseudonymized|tokenized|encrypted)$/;

export function isNamedIn(names: readonly (string | undefined)[] | undefined, { principals }: Caller): boolean {
  return principals.some((principal) => names?.includes(principal.trim().toLowerCase()));
}

const KINDS = /^(user|group|role|serviceaccount):/;

/** A name whose kind is left out or misspelt may be of any kind. */
function mayBeOne(one: string, other: string): boolean {
  const bare = (name: string): string => name.replace(/^[a-z_]+:\s*/, '');
  const spellings = (name: string): string[] => [name, bare(name)];
  if (KINDS.test(one) && KINDS.test(other))
    return one.split(':')[0] === other.split(':')[0] && bare(one) === bare(other);
  return spellings(one).some((each) => spellings(other).includes(each));
}

/** What withholds applies in any doubt: a caller without a principal could be anyone. */
export function isAimedAt({ principal }: { readonly principal: string | undefined }, { principals }: Caller): boolean {
  if (principal === undefined || principals.length === 0) return true;
  return principals.some((own) => mayBeOne(principal, own.trim().toLowerCase()));
}

function isBeyond(classification: string | undefined, { access }: Offer, caller: Caller): boolean {
  const word = classification?.trim().toLowerCase() ?? '';
  return word === 'restricted' ? !isNamedIn(access.readers, caller) : !OPEN.test(word);
}

/** A denial beats a mask, a mask beats leave to read, and that beats the column's classification. */
function sightOf(column: Column, offer: Offer, caller: Caller): Sight {
  const own = offer.access.restrictions.filter(({ columns }) => columns.includes(column));
  const aimed = own.filter((restriction) => isAimedAt(restriction, caller));
  if (aimed.some(({ access }) => access === 'deny')) return { is: 'denied' };
  const allowed = own.filter(({ access }) => access === 'allow').map(({ principal }) => principal);
  const isMaskedReader = own.some(({ access, principal }) => access === 'mask' && isNamedIn([principal], caller));
  if (allowed.length > 0 && !isNamedIn(allowed, caller) && !isMaskedReader) return { is: 'denied' };

  const isHidden = allColumns([column]).some(
    ({ classification, tags = [] }) => isBeyond(classification, offer, caller) || tags.some(isSensitiveTag),
  );
  // A mask that may be meant for someone else does not open a hidden column.
  const isForOthers = !isMaskedReader && aimed.some(({ principal, access }) => access === 'mask' && principal);
  const masks = [
    ...aimed.flatMap((each) => (each.access === 'mask' ? [each.mask] : [])),
    ...[offer.access.masks.get(column) ?? []].flat(),
  ];
  const [mask] = masks;
  if (mask === undefined) return isHidden && !isNamedIn(allowed, caller) ? REDACTED : CLEAR;
  const isOne = masks.every((other) => canonicalText(other) === canonicalText(mask));
  return isOne && !(isHidden && isForOthers && !offer.access.masks.has(column)) ? { is: 'masked', mask } : REDACTED;
}

export function viewFor(offer: Offer, caller: Caller): View {
  const { measures, dimensions } = offer.semantics;
  return {
    offer,
    sights: new Map(offer.columns.map((column) => [column, sightOf(column, offer, caller)])),
    rowFilters: offer.access.rowFilters.filter((filter) => isAimedAt(filter, caller)).map(({ where }) => where),
    withheld: new Set([
      ...measures.filter(({ classification }) => isBeyond(classification, offer, caller)),
      ...dimensions.filter(({ name }) => {
        const computed = offer.dataset.columns.find(
          (column) => column.name === name && !offer.columns.includes(column),
        );
        return computed !== undefined && sightOf(computed, offer, caller).is !== 'clear';
      }),
    ]),
  };
}

/** The operator's, who can read the data itself. */
export function wholeView(offer: Offer): View {
  return {
    offer,
    sights: new Map(offer.columns.map((column) => [column, CLEAR])),
    rowFilters: [],
    withheld: new Set(),
  };
}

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

/** A caller without a principal could be anyone, so it gets what is withheld from any. */
function isAimedAt({ principal }: { readonly principal: string | undefined }, caller: Caller): boolean {
  return principal === undefined || caller.principals.length === 0 || isNamedIn([principal], caller);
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
  // A mask that is meant for someone else does not open a hidden column to a caller who could be anyone.
  const isForOthers = caller.principals.length === 0 && aimed.some(({ principal }) => principal !== undefined);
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

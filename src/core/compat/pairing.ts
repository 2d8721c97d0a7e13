// Which element of the new contract each element of the old one has become.
import { groupBy } from '../model/group-by.js';
import type { Pair } from './rule.js';

export interface Pairing<T> {
  readonly pairs: readonly Pair<T>[];
  readonly removed: readonly T[];
  readonly added: readonly T[];
}

/** Pairs by each key in turn, among those that are still single. An undefined key pairs with nothing. */
export function pairBy<T>(
  before: readonly T[],
  after: readonly T[],
  ...keys: readonly ((element: T) => string | undefined)[]
): Pairing<T> {
  const partners = new Map<T, T>();
  const single = new Set(after);
  for (const keyOf of keys) {
    const waiting = groupBy([...single].reverse(), keyOf);
    waiting.delete(undefined);
    for (const element of before.filter((each) => !partners.has(each))) {
      const partner = waiting.get(keyOf(element))?.pop();
      if (partner !== undefined && single.delete(partner)) partners.set(element, partner);
    }
  }
  return {
    pairs: before.flatMap((each) => {
      const partner = partners.get(each);
      return partner === undefined ? [] : [{ before: each, after: partner }];
    }),
    removed: before.filter((each) => !partners.has(each)),
    added: [...single],
  };
}

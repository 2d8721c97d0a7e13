// Makes the edits that a converted contract carries, so far as they leave its meaning alone.
import { canonicalText, isMapping, type Mapping } from '../../model/document.js';
import type { Written } from '../conversion.js';
import { applyEdits, type Edit, sortEdits } from './edits.js';

/** Each trial is a conversion. */
const MAX_TRIALS = 200;

export interface Judge {
  /** The contract that carried the edits. */
  readonly carrier: Mapping;
  /** A document converted to the carrier's format; undefined if it is not valid. */
  convertBack(document: Mapping): Mapping | undefined;
}

/** All but where the data lies, which a flag may have chosen. */
function meaningOf({ servers, exposes, ...rest }: Mapping): string {
  const unbound = Array.isArray(exposes)
    ? exposes.map((expose) => (isMapping(expose) ? { ...expose, binding: undefined } : expose))
    : exposes;
  return canonicalText({ ...rest, exposes: unbound });
}

/**
 * Someone may have changed the carrier, and their change must win. So an edit is made only where it
 * finds what it expects, and only if the result still converts to what the carrier says.
 */
export function restore(plain: Mapping, edits: readonly Edit[], { carrier, convertBack }: Judge): Written {
  if (edits.length === 0) return { document: plain, losses: [] };
  const { fitting, clashing } = sortEdits(plain, edits);
  const meanings = [carrier, convertBack(plain) ?? carrier].map(meaningOf);
  const made: Edit[] = [];
  const refused = [...clashing];
  // Edits that belong together lie together, so halves are tried before single ones.
  const waiting = [fitting];
  for (const [trial, some] of waiting.entries()) {
    const back = trial < MAX_TRIALS ? convertBack(applyEdits(plain, [...made, ...some])) : undefined;
    if (back && meanings.includes(meaningOf(back))) made.push(...some);
    else if (some.length < 2 || trial >= MAX_TRIALS) refused.push(...some);
    else waiting.push(some.slice(0, some.length >> 1), some.slice(some.length >> 1));
  }
  const message = 'It is not restored as the original had it, since the contract has been changed.';
  return {
    document: applyEdits(plain, made),
    losses: refused
      .filter(({ value }) => value !== undefined)
      .map(({ path }) => ({ kind: 'dropped', subject: path.join('.'), message })),
  };
}

import { distance } from 'fastest-levenshtein';

/** The known name that `name` is most likely a slip of, if any is near enough. */
export function closest(name: string, known: readonly string[]): string | undefined {
  const allowed = name.length < 5 ? 1 : Math.max(2, Math.floor(name.length / 4));
  return known
    .map((candidate) => ({ candidate, edits: distance(name.toLowerCase(), candidate.toLowerCase()) }))
    .filter(({ edits }) => edits <= allowed)
    .sort((a, b) => a.edits - b.edits)[0]?.candidate;
}

/** A sentence that steers the reader from an unknown name to a known one. */
export function suggest(name: string, known: readonly string[]): string {
  const near = closest(name, known);
  if (near !== undefined) return `Did you mean "${near}"?`;
  return known.length === 0 ? 'There are none.' : `Choose from: ${known.join(', ')}.`;
}

import { distance } from 'fastest-levenshtein';

/** Past these, the search would cost more than a suggestion is worth. */
const MAX_CANDIDATES = 2000;
const MAX_NAME_LENGTH = 256;
const MAX_LISTED = 30;

/** The known name that `name` is most likely a slip of, if any is near enough. */
export function closest(name: string, known: readonly string[]): string | undefined {
  if (name === '' || known.length > MAX_CANDIDATES || name.length > MAX_NAME_LENGTH) return undefined;
  const allowed = name.length < 5 ? 1 : Math.max(2, Math.floor(name.length / 4));
  const letters = (text: string): string => [...text.toLowerCase()].sort().join('');
  // In a short name, two swapped letters would count as too many edits.
  const editsTo = (candidate: string): number =>
    distance(name.toLowerCase(), candidate.toLowerCase()) -
    Number(allowed === 1 && letters(name) === letters(candidate));
  return known
    .filter((candidate) => Math.abs(candidate.length - name.length) <= allowed)
    .map((candidate) => ({ candidate, edits: editsTo(candidate) }))
    .filter(({ edits }) => edits <= allowed)
    .sort((a, b) => a.edits - b.edits)[0]?.candidate;
}

/** A sentence that steers the reader from an unknown name to a known one. */
export function suggest(name: string, known: readonly string[]): string {
  const near = closest(name, known);
  if (near !== undefined) return `Did you mean "${near}"?`;
  if (known.length === 0) return 'There are none.';
  return `Choose from: ${known.slice(0, MAX_LISTED).join(', ')}${known.length > MAX_LISTED ? ' and more' : ''}.`;
}

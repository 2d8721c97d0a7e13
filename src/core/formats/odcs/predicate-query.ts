// A predicate as the query of an ODCS rule that must be 0. One form serves predicates on rows and on aggregates.
const HEAD = 'SELECT count(*) FROM (SELECT (\n';
const MIDDLE = '\n) AS kept FROM {object}';
const WHERE_PRESENT = ' WHERE {property} IS NOT NULL';
const TAIL = ') AS judged WHERE kept IS NOT TRUE';

/** `skipsNull` is for a rule on a property, which null escapes. */
export function queryOf(predicate: string, skipsNull: boolean): string {
  return HEAD + predicate.replace(/;\s*$/, '') + MIDDLE + (skipsNull ? WHERE_PRESENT : '') + TAIL;
}

/** The predicate in a query that `queryOf` wrote. Read as one, it counts and shows the rows that break it. */
export function predicateIn(query: string, skipsNull: boolean): string | undefined {
  const end = MIDDLE + (skipsNull ? WHERE_PRESENT : '') + TAIL;
  return query.startsWith(HEAD) && query.endsWith(end) ? query.slice(HEAD.length, -end.length) : undefined;
}

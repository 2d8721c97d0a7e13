import { foldName } from '../../../../core/model/names.js';

/**
 * The names that a contract would declare for these headers. Spellings that differ in case or spacing
 * are one column, unless one header holds two of them.
 */
export function namesToDeclare(headers: readonly (readonly string[])[]): string[] {
  const twins = new Set(
    headers.flatMap((header) => {
      const seen = new Set<string>();
      return header.map(foldName).filter((folded) => seen.has(folded) || !seen.add(folded));
    }),
  );
  const names = new Map<string, string>();
  for (const name of headers.flat()) {
    const folded = foldName(name);
    const [key, spelling] = twins.has(folded) ? [name, name] : [folded, name.trim()];
    if (!names.has(key)) names.set(key, spelling);
  }
  return [...names.values()];
}

export const TOKEN = /'[^']*'|--.*|\/\*[\s\S]*?\*\/|"((?:[^"]|"")*)"|`([^`]*)`|([\p{L}_][\p{L}\p{N}_$]*)/gu;

/** The words and quoted names of a piece of SQL, in lower case. */
export function wordsOf(source: string): Set<string> {
  const words = [...source.matchAll(TOKEN)].flatMap(
    ([, quoted, ticked, bare]) => quoted?.replaceAll('""', '"') ?? ticked ?? bare ?? [],
  );
  return new Set(words.map((word) => word.toLowerCase()));
}

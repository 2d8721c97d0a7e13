/** DuckDB ignores the case of ASCII letters only. */
export const folded = (name: string): string => name.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());

/** A repeated name gets the first of `_1`, `_2`… that no other has. Names are the same if their keys are. */
export function distinctNames(names: readonly string[], keyOf: (name: string) => string = String): string[] {
  const given = new Set(names.map(keyOf));
  const repeats = new Map<string, number>();
  return names.map((name) => {
    let count = repeats.get(keyOf(name)) ?? 0;
    while (count > 0 && given.has(keyOf(`${name}_${count}`))) count += 1;
    repeats.set(keyOf(name), count + 1);
    return count === 0 ? name : `${name}_${count}`;
  });
}

/**
 * Compiles a contract's pattern: with Unicode semantics where it allows them, else as legacy
 * ECMA-262, which tolerates escapes such as `\-`. A leading `(?i)` ignores case, as in other tools.
 * Throws a `SyntaxError` on a pattern that is neither.
 */
export function compilePattern(pattern: string): RegExp {
  const [source, flags] = pattern.startsWith('(?i)') ? [pattern.slice(4), 'i'] : [pattern, ''];
  try {
    return new RegExp(source, `${flags}u`);
  } catch {
    return new RegExp(source, flags);
  }
}

// A parser's complaint in words that name its cause.

/** The usual cause of a parser's complaint. */
const CAUSES = [
  ['bad indentation of a mapping', 'Line the key up with its siblings, or put quotes around a value that holds ": ".'],
  ['unidentified alias', 'Put quotes around a value that starts with *.'],
  ['unknown scalar tag', 'Put quotes around a value that starts with !.'],
  ['deficient indentation', 'Close the bracket or quote before this line, or indent the line.'],
] as const;

/** What people paste or type, and the parser stumbles over only a little later. */
const SLIPS = [
  [/^```/m, 'Take out the Markdown fence.'],
  [/^[ \t]*\/\//m, 'A comment starts with #, not with //.'],
  [/(?<=^ *(?:[\w-]+:|-)?)\u00a0/m, 'Put a plain space in place of this no-break space.'],
] as const;
const LINES_BACK = 3;

export function explainSyntax(reason: string, position: number, text: string): { start: number; message: string } {
  const head = 'This is not YAML or JSON';
  // The parser does not place a `{{ … }}` that it took for a mapping.
  const braces = reason.includes('complex keys') ? text.search(/(?<=[:-] {1,40})\{\{/) : -1;
  if (braces >= 0) return { start: braces, message: `${head}. Put quotes around a value that starts with {{.` };

  const from =
    position -
    text
      .slice(Math.max(position - 1000, 0), position)
      .split('\n')
      .slice(-LINES_BACK)
      .join('\n').length;
  for (const [slip, advice] of SLIPS) {
    const index = text.slice(from, position + 3).search(slip);
    if (index >= 0) return { start: from + index, message: `${head}. ${advice}` };
  }
  const advice = CAUSES.find(([words]) => reason.includes(words))?.[1] ?? '';
  // The name of an unknown tag or alias may be a password that lacks its quotes.
  return { start: position, message: `${head}: ${reason.replace(/(?<=tag|alias) [!"].*/, '')}. ${advice}`.trim() };
}

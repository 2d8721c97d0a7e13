import type { Pointer } from '../../diagnostics/position.js';
import { valueAt } from '../../model/document.js';
import { parseSource } from './parse.js';

export interface Comment {
  /** The element that it goes above. One for the root heads the file. */
  readonly at: Pointer;
  readonly text: string;
}

/** Block YAML with comments put in. One for an element that is not there is left out. */
export function withComments(yaml: string, comments: readonly Comment[]): string {
  const { document, locate } = parseSource(yaml, '');
  const above = new Map<number, string[]>();
  for (const { at, text } of comments.filter((comment) => valueAt(document, comment.at) !== undefined)) {
    const { line } = locate(at);
    // Whatever could end a comment's line is a space.
    above.set(line, [...(above.get(line) ?? []), text.replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Cs}\ufffe\uffff]/gu, ' ')]);
  }
  return yaml
    .split('\n')
    .flatMap((line, index) => [
      ...(above.get(index + 1) ?? []).map((text) => `${/^ */.exec(line)?.[0]}# ${text}`),
      line,
    ])
    .join('\n');
}

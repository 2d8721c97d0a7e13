import { type Event, parseEvents, YAMLException } from 'js-yaml';

export const MAX_DEPTH = 128;

/** More indentation than any document within the limit of depth is likely to have. */
const PADDING = ' '.repeat(2 * MAX_DEPTH);
/** How many characters may be parsed over again. */
const MAX_REREADING = 2 ** 25;

export interface Events {
  /** The text into which the events point. */
  readonly text: string;
  readonly events: Event[];
  /** By how many columns a line, counted from 1, was moved to the right. */
  shiftOf(line: number): number;
}

/**
 * YAML wants each further line of a `[…]`, `{…}` or quoted text indented beyond its key. People and
 * formatters put a closing bracket under the key, where indentation means nothing, so it is supplied.
 */
export function readEvents(written: string): Events {
  const padded = new Set<number>();
  let text = written;
  let first: unknown;
  for (;;) {
    try {
      // The parser counts the document and the innermost value as levels too.
      const events = parseEvents(text, { maxDepth: MAX_DEPTH + 2 });
      return { text, events, shiftOf: (line) => (padded.has(line - 1) ? PADDING.length : 0) };
    } catch (error) {
      first ??= error;
      const mark = error instanceof YAMLException && error.reason === 'deficient indentation' ? error.mark : undefined;
      if (mark === undefined || padded.has(mark.line) || padded.size * text.length > MAX_REREADING) throw first;
      const lineStart = mark.position - mark.column;
      padded.add(mark.line);
      text = text.slice(0, lineStart) + PADDING + text.slice(lineStart);
    }
  }
}

// Edits a document's text, and leaves every character that it need not touch.
import { InvalidContractError } from '../../diagnostics/errors.js';
import type { ContractSource } from '../../model/document.js';
import type { Events } from './events.js';
import { type ParsedEvents, parseSource, plainText } from './parse.js';
import type { Manner } from './print-styled.js';
import { type Splice, splicesFor } from './splices.js';
import { isJsonText, isSameValue } from './styled.js';
import { lineStart, type SyntaxNode, startsLine, syntaxTree } from './syntax-tree.js';

/** How far the first mapping, or the first list, that stands under a key is indented from it. */
function stepOf(text: string, node: SyntaxNode, kind: SyntaxNode['kind']): string | undefined {
  for (const { start, key, value } of node.members) {
    const first = value.members[0]?.start;
    if (key && value.kind === kind && first !== undefined && startsLine(text, first))
      return text.slice(lineStart(text, first) + start - lineStart(text, start), first);
    const within = stepOf(text, value, kind);
    if (within !== undefined) return within;
  }
  return undefined;
}

function mannerOf(text: string, root: SyntaxNode): Omit<Manner, 'allowsBlocks'> {
  const first = root.members[0]?.start ?? 0;
  const ofRoot = root.isFlow && startsLine(text, first) ? text.slice(lineStart(text, first), first) : '';
  const step = ofRoot || stepOf(text, root, 'mapping') || '  ';
  return { isJson: isJsonText(text), step, listStep: stepOf(text, root, 'list') ?? step };
}

/** Splices are placed in the text that was parsed, which has no BOM, has plain line ends, and may have more indentation. */
function spliced(written: string, { text, shiftOf }: Events, splices: readonly Splice[]): string {
  const lineEnd = /\r\n?|\n/.exec(written)?.[0] ?? '\n';
  const lineEnds = /\r\n?|\n/g;
  let line = { number: 1, parsed: 0, written: Number(written.startsWith('\ufeff')) };
  function placeOf(offset: number): number {
    if (text === written) return offset;
    for (let end = text.indexOf('\n', line.parsed); end >= 0 && end < offset; end = text.indexOf('\n', end + 1)) {
      lineEnds.test(written);
      line = { number: line.number + 1, parsed: end + 1, written: lineEnds.lastIndex };
    }
    return line.written + Math.max(offset - line.parsed - shiftOf(line.number), 0);
  }
  let [result, from] = ['', 0];
  for (const { start, end, text: added } of splices) {
    result += written.slice(from, placeOf(start)) + added.replaceAll('\n', lineEnd);
    from = placeOf(end);
  }
  return result + written.slice(from);
}

function reread(text: string, file: string): ContractSource | undefined {
  try {
    return parseSource(text, file);
  } catch (error) {
    if (error instanceof InvalidContractError) return undefined;
    throw error;
  }
}

/**
 * The source with the document `wanted`, which is its own with `Styled` members put in or in the place of others. The
 * new text is read again to prove that. Undefined where no text was found that reads so.
 */
export function revise({ source, events: parsed }: ParsedEvents, wanted: unknown): ContractSource | undefined {
  const { text: written, file, document } = source;
  const root = syntaxTree(parsed.text, parsed.events);
  const manner = mannerOf(parsed.text, root);
  // A block takes in a line of spaces that follows it, and a quoted text does not.
  for (const allowsBlocks of [true, false]) {
    const text = spliced(written, parsed, splicesFor(parsed.text, root, document, wanted, { ...manner, allowsBlocks }));
    const revised = reread(text, file);
    if (revised && isSameValue(revised.document, wanted) && (!manner.isJson || isJsonText(plainText(text))))
      return revised;
  }
  return undefined;
}

// Changes single values of a registry, and no other byte.
import type { Pointer } from '../diagnostics/position.js';
import type { ContractSource } from '../model/document.js';

export interface ValueEdit {
  readonly at: Pointer;
  /** From the value as it is written, without its quotes. */
  change(written: string): string;
}

/** The text after the edits. An alias or a value of several lines may come out wrong, so the caller reads the result. */
export function editValues(source: ContractSource, edits: readonly ValueEdit[]): string {
  const bom = source.text.startsWith('\ufeff') ? '\ufeff' : '';
  const lines = source.text.slice(bom.length).split(/(?<=\n|\r(?!\n))/);
  const placed = edits.map(({ at, change }) => ({ ...source.span(at, 'value'), change }));
  for (const { line, column, endColumn, change } of placed.sort((a, b) => b.column - a.column)) {
    const text = lines[line - 1] ?? '';
    const quote = Number(/["']/.test(text.charAt(column - 1)));
    const [start, end] = [column - 1 + quote, endColumn - 1 - quote];
    lines[line - 1] = text.slice(0, start) + change(text.slice(start, end)) + text.slice(end);
  }
  return bom + lines.join('');
}

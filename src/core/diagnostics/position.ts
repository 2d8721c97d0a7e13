/** The way from a document's root to one of its elements: keys and list indexes. */
export type Pointer = readonly (string | number)[];

/** A place in a file. Lines and columns count from 1. */
export interface Position {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

/** A stretch of one line. `endColumn` is the first column after it. */
export interface Span extends Position {
  readonly endColumn: number;
}

export function formatPosition({ file, line, column }: Position): string {
  return `${file}:${line}:${column}`;
}

/** `exposes[0].contract.schema`; empty for the root. */
export function formatPointer(pointer: Pointer): string {
  return pointer
    .map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`))
    .join('')
    .replace(/^\./, '');
}

/** The way from a document's root to one of its elements: keys and list indexes. */
export type Pointer = readonly (string | number)[];

/** A place in a file. Lines and columns count from 1. */
export interface Position {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

export function formatPosition({ file, line, column }: Position): string {
  return `${file}:${line}:${column}`;
}

import type { Pointer, Span } from './position.js';

export type FindingSeverity = 'error' | 'warning' | 'info';

/** Something wrong with a contract itself, as opposed to its data. */
export interface Finding extends Span {
  /** Stable across releases. `docs/findings.md` lists them. */
  readonly code: string;
  readonly severity: FindingSeverity;
  readonly message: string;
  /** Where in the document: `exposes[0].kind`. */
  readonly path: string;
  /** The name or value that was probably meant. */
  readonly suggestion?: string | undefined;
}

/** A finding that has not yet been given its line and column. */
export interface Remark extends Pick<Finding, 'code' | 'severity' | 'message' | 'suggestion'> {
  readonly at: Pointer;
  /** Whether the key is at fault, and not its value. */
  readonly isAboutKey?: boolean | undefined;
}

export interface FindingKind {
  readonly severity: FindingSeverity;
  /** What holds in a contract that does not have this finding. */
  readonly summary: string;
}

/** The findings about a document's syntax and shape. Those about its meaning are the rules in `lint`. */
export const SHAPE_FINDINGS = {
  'unreadable-file': { severity: 'error', summary: 'A contract among several can be read as UTF-8 text.' },
  syntax: { severity: 'error', summary: 'The file is one YAML 1.2 or JSON document.' },
  'limit-exceeded': { severity: 'error', summary: 'The file keeps to the limits of size, depth and alias expansion.' },
  'duplicate-key': { severity: 'error', summary: 'No mapping has the same key twice.' },
  'unknown-format': { severity: 'error', summary: 'The document is FLUID, ODCS or LakeLogic.' },
  'unsupported-version': { severity: 'error', summary: 'Its version of the format is one that is read.' },
  'unsupported-reference': { severity: 'error', summary: 'No part is a `$ref` to another file.' },
  'missing-key': { severity: 'error', summary: 'Every required key is there.' },
  'unknown-key': { severity: 'error', summary: 'Every key is one that the format has in that place and version.' },
  'conflicting-keys': { severity: 'error', summary: 'No two keys exclude each other.' },
  'invalid-value': { severity: 'error', summary: 'Every value is of the kind, spelling and range that its key takes.' },
  'duplicate-item': { severity: 'error', summary: 'A list that is a set has no item twice.' },
  'duplicate-name': { severity: 'error', summary: 'Datasets, and the columns of each, have names of their own.' },
  'unquoted-text': { severity: 'warning', summary: 'Text that looks like a number, such as `1.10`, is in quotes.' },
  'unofficial-value': { severity: 'warning', summary: 'Nothing is used that the official schema lacks.' },
} as const satisfies Record<string, FindingKind>;

export type ShapeCode = keyof typeof SHAPE_FINDINGS;

import type { Position } from './position.js';

/** Something wrong with a contract itself, as opposed to its data. */
export interface Finding extends Position {
  readonly code: FindingCode;
  readonly severity: 'error' | 'warning';
  readonly message: string;
}

export type FindingCode =
  | 'syntax'
  | 'limit-exceeded'
  | 'unknown-format'
  | 'unsupported-version'
  | 'unsupported-reference'
  | 'missing-key'
  | 'unknown-key'
  | 'invalid-value'
  | 'duplicate-name';

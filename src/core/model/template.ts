// What comes of applying a template to contracts.
import type { FramedFinding } from './validation.js';

export const LIST_MODES = ['append', 'prepend', 'replace'] as const;

/** Whether a template's items go after a contract's, before them, or in their place. */
export type ListMode = (typeof LIST_MODES)[number];

export interface TemplatedContract {
  readonly file: string;
  /** Whether the template gives it another text. */
  readonly changed: boolean;
  /** In a dry run, the change as a unified diff. */
  readonly diff: string | null;
  /** What was asked for and is not done to it, and what its runs will now do. */
  readonly notes: readonly string[];
}

export interface TemplateResult {
  /** 1 if a result would be invalid. Then no file is written. */
  readonly exitCode: 0 | 1;
  readonly dryRun: boolean;
  /** The number of files that were replaced. */
  readonly written: number;
  readonly contracts: readonly TemplatedContract[];
  /** The errors that stand in the way. A line in a contract is one of the text that it would have had. */
  readonly findings: readonly FramedFinding[];
  /** What the template or the options name, and no contract has. */
  readonly warnings: readonly string[];
}

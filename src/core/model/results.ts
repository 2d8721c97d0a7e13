import type { Fault } from '../diagnostics/errors.js';
import type { Position } from '../diagnostics/position.js';
import type { Severity } from './rule.js';

export type RuleStatus = 'passed' | 'failed' | 'errored' | 'not_run';

/** The kind of the rule that fails in place of all others where a dataset's table does not exist. */
export const MISSING_TABLE = 'table-exists';

/** One row that breaks a rule. */
export interface Sample {
  /** The file or the table. */
  readonly file: string;
  /** Counts from 1 within the file, without the header. A table's rows have no numbers. */
  readonly row: number | null;
  /** For a row without a number: its primary key, where the contract declares one. */
  readonly key?: string;
  /** The line in the file, given for a row that could not be read. */
  readonly line?: number;
  readonly column: string | null;
  /** The original value as text; masked when the column is sensitive. */
  readonly value: string | null;
  /** What is wrong with the value. */
  readonly problem: string;
  /** The likely cause, and the setting that would accept the value. */
  readonly hint?: string;
  /** The problem and the hint together. */
  readonly message: string;
}

export interface RuleResult {
  readonly id: string;
  /** Null for a rule about the whole product. */
  readonly dataset: string | null;
  readonly columns: readonly string[];
  readonly kind: string;
  readonly severity: Severity;
  readonly status: RuleStatus;
  readonly violations: number;
  /** Why it failed, errored or did not run. */
  readonly reason: string | null;
  readonly samples: readonly Sample[];
  readonly description?: string;
  /** For a rule that compares a measurement with a threshold: both, as text. */
  readonly expected?: string;
  readonly actual?: string;
  /** For a rule that errored: whether the rule or the engine is at fault. */
  readonly fault?: Fault;
  /** Where the contract states the rule. */
  readonly position: Position;
}

export interface DatasetResult {
  readonly name: string;
  readonly status: RuleStatus;
  readonly rows: number;
  readonly violations: number;
  readonly files: readonly { readonly path: string; readonly format: string }[];
  /** The columns that the data has. */
  readonly columns: readonly string[];
  readonly absentColumns: readonly string[];
  readonly undeclaredColumns: readonly string[];
}

export type WarningCode =
  | 'undeclared-columns'
  | 'absent-column'
  | 'renamed-column'
  | 'empty-file'
  | 'skipped-lines'
  | 'skipped-files'
  | 'filtered-rows'
  | 'supporting-data'
  | 'engine'
  | 'alert'
  | 'other-data'
  | 'contract';

/** Something that the reader should know and that breaks no rule. */
export interface Warning {
  readonly code: WarningCode;
  readonly dataset: string | null;
  readonly message: string;
}

/** The outcome of a check. `fluid check --json` prints exactly this. */
export interface CheckResult {
  readonly contract: { readonly id: string; readonly version: string | null; readonly file: string };
  /** `passed` only when every rule that can fail the command ran and held. */
  readonly status: RuleStatus;
  readonly exitCode: 0 | 1 | 2 | 3;
  readonly strict: boolean;
  readonly rows: number;
  readonly violations: number;
  readonly rules: readonly RuleResult[];
  readonly datasets: readonly DatasetResult[];
  readonly warnings: readonly Warning[];
  /** Present when rejected rows were asked for. */
  readonly rejects?: { readonly file: string; readonly rows: number };
  readonly startedAt: string;
  readonly durationMs: number;
}

/** A bad row with all of its reasons. */
export interface Reject extends Pick<Sample, 'file' | 'row' | 'key'> {
  readonly dataset: string;
  readonly reasons: readonly { readonly rule: string; readonly message: string }[];
  /** The row's values by column name, each as JSON text so that no digit is lost. */
  readonly record: ReadonlyMap<string, string | null>;
  /** The line and the text of a row that could not be split into values. */
  readonly malformed?: MalformedRow | undefined;
}

export interface MalformedRow {
  readonly line: number | null;
  readonly cause: string;
  readonly text: string;
}

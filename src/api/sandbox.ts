import type { Storage } from '../core/model/storage.js';

/** Values as `cellText` spells them: a nested one as JSON, and bytes as the engine prints them. */
export type TextRow = readonly (string | null)[];

export interface TypedColumn {
  readonly name: string;
  readonly storage: Storage;
}

export interface SandboxTable {
  /** The names by which SQL finds it. */
  readonly names: readonly [string, ...string[]];
  readonly columns: readonly TypedColumn[];
  readonly rows: AsyncIterable<readonly TextRow[]>;
}

export interface SandboxLimits {
  readonly rows: number;
  /** Of the values' text. */
  readonly bytes: number;
}

export interface SandboxAnswer {
  readonly columns: readonly TypedColumn[];
  readonly rows: readonly TextRow[];
  /** The limit that left rows out, if one did. */
  readonly cutBy: keyof SandboxLimits | undefined;
}

/** A locked DuckDB that holds the rows that it was given, and no file, key, variable or connection. */
export interface Sandbox {
  /**
   * Runs one SELECT, which changes nothing for the next. One at a time. Rejects with a `QueryError` where the statement is
   * anything else or is at fault, with `out-of-resources` past the memory limit, and with `interrupted` when the signal
   * aborts. After either of the last two the sandbox may be closed, as it is after `engine-unavailable`, which is a crash.
   */
  query(statement: string, limits: SandboxLimits, signal: AbortSignal): Promise<SandboxAnswer>;
  readonly isOpen: boolean;
  /** Never rejects. */
  close(): Promise<void>;
}

export interface SandboxOptions {
  /** For the whole sandbox. */
  readonly memoryBytes: number;
  /** Cancels the loading. */
  readonly signal: AbortSignal;
}

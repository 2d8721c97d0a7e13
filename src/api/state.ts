import type { Commit, DlqFile } from '../core/model/commit.js';
import type { Coverage, Profile, RecordedCheck, Series } from '../core/model/history.js';
import type { Budget, LockPolicy, Retention } from '../core/model/recipe.js';
import type { LogEntry, ProductKey, Run, RunKind, RunState } from '../core/model/run.js';

/** What commands that are given only a product's id need to know of it. */
export interface StoredProduct extends ProductKey {
  /** The absolute path of the contract that was last applied or checked. */
  readonly contractFile: string;
  readonly retention: Retention;
  /** By build. */
  readonly budgets: Readonly<Record<string, Budget>>;
}

export interface RunFilter {
  readonly id?: string | undefined;
  readonly build?: string | undefined;
  readonly state?: RunState | undefined;
  readonly kind?: RunKind | undefined;
  /** Those that started then or later. */
  readonly since?: Date | undefined;
  readonly limit?: number | undefined;
  /** So many of the newest are passed over. */
  readonly offset?: number | undefined;
}

/** What the runs of a build have used. Sweeping old runs away does not lower it. */
export interface Usage {
  /** Those that were read and not skipped. */
  readonly rows: number;
  readonly bytes: number;
  readonly seconds: number;
}

/** The usage of the runs of one build that are charged alike. */
export interface ChargedUsage extends Usage {
  readonly build: string;
  readonly chargeback: Readonly<Record<string, string>>;
  readonly runs: number;
}

export interface LogFilter {
  readonly run?: string | undefined;
  readonly component?: LogEntry['component'] | undefined;
  /** So many of the newest. */
  readonly limit?: number | undefined;
}

/** What a sweep drops: the rows from before these moments. */
export interface Cutoffs {
  readonly runState: Date;
  readonly runLogs: Date;
}

/** The rows that a sweep drops, and the size of their records. */
export interface Swept {
  readonly runs: number;
  readonly checks: number;
  readonly logs: number;
  readonly bytes: number;
}

/** A DLQ file that the store knows. */
export interface KeptDlqFile extends DlqFile {
  readonly expose: string;
  readonly run: string;
  readonly createdAt: string;
  /** `announced` until its commit is saved; `obsolete` once a later commit has replaced all the data. */
  readonly status: 'announced' | 'live' | 'obsolete';
}

/** The right to write a product, or one build of it. A dead holder frees it. */
export interface Lock {
  /** Higher than that of any earlier holder in this product. */
  readonly token: number;
  /** Aborts, with a `FluidError` of the code `lock-lost` as its reason, when the holder learns that it was displaced. */
  readonly signal: AbortSignal;
  /** Runs work during which nobody can take the lock, or rejects with `lock-lost`. The work must not use the store. */
  guard<T>(work: () => Promise<T>): Promise<T>;
  /** Never rejects. */
  release(): Promise<void>;
}

export interface LockRequest extends LockPolicy {
  readonly build: string;
  readonly run: string;
  readonly signal?: AbortSignal | undefined;
}

/** Runs, logs, the last commits and locks: in a SQLite file, or in PostgreSQL for several machines. */
export interface StateStore {
  saveProduct(product: StoredProduct): Promise<void>;
  /** All, or those of one id, with the highest major version first. */
  products(id?: string): Promise<StoredProduct[]>;

  /** Adds a run, or replaces the one of that id. */
  saveRun(key: ProductKey, run: Run): Promise<void>;
  /** Newest first. */
  runs(key: ProductKey, filter?: RunFilter): Promise<Run[]>;
  /** Of the runs that started in a month, such as `2026-06`, failed ones included. */
  usage(key: ProductKey, build: string, month: string): Promise<Usage>;
  /** The same for every build, apart for each set of chargeback labels. */
  chargedUsage(key: ProductKey, month: string): Promise<ChargedUsage[]>;
  countRuns(key: ProductKey, filter?: Omit<RunFilter, 'limit'>): Promise<number>;
  addLogs(key: ProductKey, entries: readonly LogEntry[]): Promise<void>;
  /** Oldest first. */
  logs(key: ProductKey, filter?: LogFilter): Promise<LogEntry[]>;

  saveCheck(key: ProductKey, check: RecordedCheck): Promise<void>;
  /** Newest first. */
  checks(key: ProductKey, filter?: { readonly coverage?: Coverage; readonly limit?: number }): Promise<RecordedCheck[]>;
  /** Adds to a series, of which only the newest 30 are kept. It takes the place of an earlier one of the same run. */
  addProfile(key: ProductKey, series: Series, profile: Profile): Promise<void>;
  /** Oldest first. */
  profiles(key: ProductKey, series: Series): Promise<Profile[]>;

  /**
   * Drops old runs, checks and logs. It keeps usage, last commits, profiles, a run that has not ended, each build's last
   * run and last success, and the last check of each coverage.
   */
  sweep(key: ProductKey, cutoffs: Cutoffs, options: { readonly isDryRun: boolean }): Promise<Swept>;

  /** Makes it the expose's last commit, and its DLQ files live. Saving it again changes nothing. */
  saveCommit(key: ProductKey, commit: Commit): Promise<void>;
  lastCommit(key: ProductKey, expose: string): Promise<Commit | undefined>;

  /** Notes a file before it is written, so that one whose commit never came can be found and removed. */
  announceDlqFile(key: ProductKey, file: Omit<KeptDlqFile, 'status'>): Promise<void>;
  /** Oldest first. */
  dlqFiles(key: ProductKey): Promise<KeptDlqFile[]>;
  forgetDlqFiles(key: ProductKey, locations: readonly string[]): Promise<void>;

  /** A lock on the product excludes those on its builds. Rejects with the code `lock-held`, and says who holds it. */
  lock(key: ProductKey, request: LockRequest): Promise<Lock>;
  /** Never rejects. */
  close(): Promise<void>;
}

/** `folder` is the `.fluid` folder, which holds the DLQ and lineage files by default, and without a `url` the store too. */
export interface StateAddress {
  readonly folder: string;
  readonly url?: string | undefined;
}

import type { AuditRecord } from '../core/model/access.js';
import type { ProductKey } from '../core/model/run.js';

export interface LedgerEntry {
  /** Undefined for a call that named nothing that is served. */
  readonly key: ProductKey | undefined;
  readonly record: AuditRecord;
  /** The most that the expose may hand out on the record's UTC day. */
  readonly tokensPerDay?: number | undefined;
}

export interface AuditFilter {
  readonly product?: string | undefined;
  readonly environment?: string | undefined;
  readonly expose?: string | undefined;
  readonly decision?: AuditRecord['payload']['decision'] | undefined;
  readonly model?: string | undefined;
  readonly principal?: string | undefined;
  readonly since?: Date | undefined;
  /** So many of the newest. */
  readonly limit?: number | undefined;
}

/**
 * The gateway's audit trail and its count of tokens, which all processes on one state share. Once its file has been
 * deleted or replaced, every call rejects with `write-conflict`: close it, and open it again.
 */
export interface Ledger {
  /**
   * Keeps the records and adds their tokens to their exposes' days, all or nothing. If that would pass an entry's
   * `tokensPerDay`, it keeps nothing, and gives that entry with what its day has used.
   */
  recordAccess(
    entries: readonly LedgerEntry[],
  ): Promise<{ readonly entry: LedgerEntry; readonly used: number } | undefined>;
  /** `day` is such as `2026-06-28`. */
  tokensUsed(key: ProductKey, expose: string, day: string): Promise<number>;
  /** Newest first. */
  audit(filter?: AuditFilter): Promise<AuditRecord[]>;
  /** Drops the records from before a moment, and tells their count and size. The counts of tokens stay. */
  sweepAudit(
    filter: Pick<AuditFilter, 'product' | 'environment'>,
    cutoff: Date,
    options: { readonly isDryRun: boolean },
  ): Promise<{ readonly records: number; readonly bytes: number }>;
  /** Never rejects. */
  close(): Promise<void>;
}

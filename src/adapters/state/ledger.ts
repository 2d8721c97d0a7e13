// The gateway's audit trail and its count of tokens.
import { setTimeout } from 'node:timers/promises';
import type { AuditFilter, Ledger, LedgerEntry } from '../../api/ledger.js';
import { groupAlike } from '../../core/model/group-by.js';
import { ALL, type Database, keyed, matching, OF_PRODUCT, type Query, records, type Value } from './database.js';

type Excess = NonNullable<Awaited<ReturnType<Ledger['recordAccess']>>>;

/** Thrown to roll a transaction back. */
class Overspent extends Error {
  readonly excess: Excess;

  constructor(excess: Excess) {
    super('The day has too few tokens left.');
    this.excess = excess;
  }
}

/** A client's text may hold a NUL or half a surrogate pair, which a column cannot. */
const escaped = (text: string | null | undefined): string | undefined =>
  typeof text === 'string' ? JSON.stringify(text).slice(1, -1) : undefined;

function dayOf({ key, record: { timestamp_utc, payload } }: LedgerEntry): Value[] | undefined {
  if (key === undefined || payload.exposeId === null || payload.tokens <= 0) return undefined;
  return keyed(key, payload.exposeId, new Date(timestamp_utc).toISOString().slice(0, 10));
}

/** Adding locks a day's row until the transaction ends. All take their rows in one order, so that none deadlock. */
async function spend(query: Query, entries: readonly LedgerEntry[]): Promise<void> {
  const nameOf = ([entry]: readonly [LedgerEntry, ...LedgerEntry[]]): string => JSON.stringify(dayOf(entry));
  const days = groupAlike(entries.filter(dayOf), dayOf).toSorted((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1));
  for (const alike of days) {
    const tokens = alike.reduce((sum, { record }) => sum + record.payload.tokens, 0);
    const [row] = await query(
      `INSERT INTO fluid_state_tokens AS kept VALUES ($1, $2, $3, $4, $5, $6)
       ON CONFLICT (environment, product, major, expose, day) DO UPDATE SET tokens = kept.tokens + excluded.tokens
       RETURNING tokens`,
      [...(dayOf(alike[0]) ?? []), tokens],
    );
    const total = Number(row?.[0]);
    const entry = alike.find(({ tokensPerDay = total }) => total > tokensPerDay);
    if (entry) throw new Overspent({ entry, used: total - tokens });
  }
}

function append(query: Query, { key, record }: LedgerEntry): Promise<unknown> {
  const { exposeId, decision, modelId, principal, principals = [principal ?? []].flat() } = record.payload;
  const columns = [
    key?.environment,
    key?.product,
    key?.major,
    exposeId,
    decision,
    escaped(modelId),
    principals.map(escaped).join('\n') || undefined,
  ];
  return query(
    `INSERT INTO fluid_state_audit (environment, product, major, expose, decision, model, principal, decided_at, record)
     VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
    [...columns.map((value) => value ?? null), Date.parse(record.timestamp_utc), JSON.stringify(record)],
  );
}

function matchingFilter(first: readonly Value[], filter: AuditFilter): ReturnType<typeof matching> {
  const { product, environment, expose, decision, model, principal } = filter;
  const { conditions, values } = matching(first, { product, environment, expose, decision, model: escaped(model) });
  if (principal === undefined) return { conditions, values };
  // The column has a line for each of a caller's names. The two databases have no search for a text in common.
  const [lines, wanted] = ["('\n' || principal || '\n')", values.push(`\n${escaped(principal)}\n`)];
  return { conditions: `${conditions} AND replace(${lines}, $${wanted}, '') <> ${lines}`, values };
}

export function createLedger(database: Database): Ledger {
  const { write, confirmPlace, close } = database;
  const read: Query = async (statement, values) => {
    confirmPlace();
    return database.read(statement, values);
  };
  return {
    async recordAccess(entries) {
      try {
        await write(async ({ query }) => {
          confirmPlace();
          await spend(query, entries);
          for (const entry of entries) await append(query, entry);
        });
      } catch (error) {
        if (error instanceof Overspent) return error.excess;
        confirmPlace();
        throw error;
      }
      confirmPlace();
      return undefined;
    },

    async tokensUsed(key, expose, day) {
      const [row] = await read(
        `SELECT tokens FROM fluid_state_tokens WHERE ${OF_PRODUCT} AND expose = $4 AND day = $5`,
        keyed(key, expose, day),
      );
      return Number(row?.[0] ?? 0);
    },

    audit(filter = {}) {
      const { conditions, values } = matchingFilter([filter.since?.getTime() ?? -ALL, filter.limit ?? ALL], filter);
      return records(
        read,
        `SELECT record FROM fluid_state_audit WHERE decided_at >= $1 ${conditions} ORDER BY decided_at DESC, seq DESC LIMIT $2`,
        values,
      );
    },

    async sweepAudit(filter, cutoff, { isDryRun }) {
      const { conditions, values } = matchingFilter([cutoff.getTime()], filter);
      const old = `fluid_state_audit WHERE decided_at < $1 ${conditions}`;
      const [found] = await read(`SELECT count(*), sum(octet_length(record)) FROM ${old}`, values);
      // In short transactions, since every answer of a gateway waits for SQLite's one writer.
      const dropSome = `DELETE FROM fluid_state_audit WHERE seq IN (SELECT seq FROM ${old} LIMIT 5000) RETURNING seq`;
      while (!isDryRun && (await write(({ query }) => query(dropSome, values))).length > 0) await setTimeout(25);
      return { records: Number(found?.[0]), bytes: Number(found?.[1]) };
    },

    close,
  };
}

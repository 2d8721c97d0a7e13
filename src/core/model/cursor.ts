// The values of a cursor, which are kept as text so that none loses a digit.
import { compareDecimals, formatDecimal, parseDecimal } from './decimal.js';
import { before, type Duration } from './duration.js';
import type { Storage } from './storage.js';

export type CursorKind = 'time' | 'number' | 'text';

const TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?:(:\d\d)(?:\.(\d{1,9}))?)?(?:Z|([+-]\d\d)(?::?(\d\d))?)?)?$/;
const MILLISECOND = 1_000_000n;

/** Undefined for a type that has no order to follow. */
export function cursorKind({ kind }: Storage): CursorKind | undefined {
  if (kind === 'date' || kind === 'timestamp') return 'time';
  if (kind === 'integer' || kind === 'decimal' || kind === 'float') return 'number';
  return kind === 'text' ? 'text' : undefined;
}

/** Nanoseconds since 1970. A time with no zone is in UTC. */
export function parseInstant(text: string): bigint | undefined {
  const [, day, clock = '00:00', seconds = ':00', fraction = '', hours, minutes = '00'] = TIME.exec(text) ?? [];
  const millis = Date.parse(`${day}T${clock}${seconds}${hours === undefined ? 'Z' : `${hours}:${minutes}`}`);
  // A Date moves 30 February on into March.
  if (Number.isNaN(millis) || !new Date(`${day}`).toJSON().startsWith(`${day}`)) return undefined;
  return BigInt(millis) * MILLISECOND + BigInt(fraction.padEnd(9, '0'));
}

function split(nanos: bigint): { moment: Date; rest: bigint } {
  const rest = ((nanos % MILLISECOND) + MILLISECOND) % MILLISECOND;
  return { moment: new Date(Number((nanos - rest) / MILLISECOND)), rest };
}

export function formatInstant(nanos: bigint): string {
  const { moment, rest } = split(nanos);
  return `${`${moment.toISOString().slice(0, -1)}${String(rest).padStart(6, '0')}`.replace(/\.?0*$/, '')}Z`;
}

/** The usual spelling of a value; undefined if it is not of the kind. */
export function readCursor(kind: CursorKind, text: string): string | undefined {
  if (kind === 'text') return text;
  if (kind === 'number') {
    const value = parseDecimal(text);
    return value && formatDecimal(value);
  }
  const instant = parseInstant(text);
  return instant === undefined ? undefined : formatInstant(instant);
}

/** Text is ordered by its bytes, as DuckDB orders it. */
export function compareCursors(kind: CursorKind, a: string, b: string): number {
  if (kind === 'text') return Buffer.compare(Buffer.from(a), Buffer.from(b));
  if (kind === 'time') return Math.sign(Number((parseInstant(a) ?? 0n) - (parseInstant(b) ?? 0n)));
  const [first, second] = [parseDecimal(a), parseDecimal(b)];
  return first && second ? compareDecimals(first, second) : 0;
}

/** A time less the lateness, and cut to what its column holds, so that no row that lands as that time is left out. */
export function windowStart(value: string, storage: Storage, lateness: Duration | undefined): string {
  const instant = cursorKind(storage) === 'time' ? parseInstant(value) : undefined;
  if (instant === undefined) return value;
  const { moment, rest } = split(instant);
  const millis = BigInt((lateness ? before(moment, lateness) : moment).getTime());
  const start = formatInstant(
    millis * MILLISECOND + (storage.kind === 'timestamp' && storage.nanoseconds ? rest : rest - (rest % 1000n)),
  );
  return storage.kind === 'date' ? `${start.slice(0, 10)}T00:00:00Z` : start;
}

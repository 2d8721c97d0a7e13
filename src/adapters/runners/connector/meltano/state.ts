// A tap has one state for all its streams, while each of ours commits alone. So each keeps a copy, with its age.
import { isMapping, type Json } from '../../../../api/index.js';
import { spanAt } from '../lines/json-text.js';
import type { Wanted } from './catalog.js';

export interface Place {
  /** As the tap printed it, since a bookmark may be a number of 64 bits. */
  readonly state: string;
  /** Higher for a later run. */
  readonly turn: number;
}

/** A bookmark means nothing to another tap, stream or column. */
const purposeOf = (tap: string, { entry, resumesBy }: Wanted): string => JSON.stringify([tap, entry.id, resumesBy]);

export function checkpointOf(tap: string, wanted: Wanted, { state, turn }: Place): Json {
  return { of: purposeOf(tap, wanted), state, turn };
}

function placeOf(tap: string, wanted: Wanted): Place | undefined {
  const { checkpoint } = wanted.stream;
  if (!isMapping(checkpoint)) return undefined;
  const { of, state, turn } = checkpoint as Record<string, Json>;
  return of === purposeOf(tap, wanted) && typeof state === 'string' ? { state, turn: Number(turn) } : undefined;
}

function replacing(state: string, path: readonly string[], value: string): string | undefined {
  const span = spanAt(state, path);
  return span && `${state.slice(0, span.start)}${value}${state.slice(span.end)}`;
}

/** Undefined where the stream's bookmark is of a form that cannot be moved. */
function movedBack(state: string, { entry, stream: { window }, resumesBy }: Wanted): string | undefined {
  const bookmark = ['bookmarks', entry.id];
  if (resumesBy === undefined) return replacing(state, bookmark, '{}') ?? (spanAt(state, ['bookmarks']) && state);
  if (!window?.looksBack) return state;
  if (window.from === undefined) return undefined;
  const value = window.kind === 'number' ? window.from : JSON.stringify(window.from);
  return replacing(state, [...bookmark, 'replication_key_value'], value);
}

/**
 * The state to resume from: the oldest copy, so that a stream that failed to land misses nothing. The others get some rows
 * again, which the write path skips.
 */
export function resumption(tap: string, wanted: readonly Wanted[]): { state: string | undefined; turn: number } {
  const places = wanted.map((each) => placeOf(tap, each));
  const known = places.filter((place) => place !== undefined).sort((a, b) => a.turn - b.turn);
  const oldest = known.length === places.length ? known[0]?.state : undefined;
  const state = wanted.reduce((moved, each) => moved && movedBack(moved, each), oldest);
  return { state, turn: (known.at(-1)?.turn ?? 0) + 1 };
}

// A verdict is always a colour, a shape and a word together.
import { capitalised, spaced } from './format.js';

export type Tone = 'good' | 'warn' | 'bad' | 'aging' | 'off' | 'unknown';

const WORDS: Readonly<Record<Tone, readonly string[]>> = {
  good: ['healthy', 'passed', 'succeeded', 'fresh', 'allow', 'available'],
  warn: ['degraded', 'errored', 'stale', 'tool_error'],
  bad: ['blocked', 'failed', 'deny', 'missing'],
  aging: ['deprecated', 'running'],
  off: ['retired', 'skipped', 'not_run'],
  unknown: [],
};
const TONES = new Map(Object.entries(WORDS).flatMap(([tone, words]) => words.map((word) => [word, tone as Tone])));

/** A word that is not known here is never green. */
export const toneOf = (word: string | null): Tone => TONES.get(word ?? '') ?? 'unknown';

const RING = 'M8 1.5a6.5 6.5 0 1 0 0 13a6.5 6.5 0 0 0 0-13Z';
const SHAPES: Readonly<Record<Tone, string>> = {
  good: `${RING}M5.2 8.2l2 2l3.6-4`,
  warn: 'M8 2L14.7 13.7H1.3ZM8 6.6v2.8M8 11.5v.1',
  bad: 'M5.3 1.5h5.4l3.8 3.8v5.4l-3.8 3.8H5.3l-3.8-3.8V5.3ZM5.8 5.8l4.4 4.4M10.2 5.8l-4.4 4.4',
  aging: `${RING}M8 4.6V8l2.3 1.5`,
  off: `${RING}M5.2 8h5.6`,
  unknown: `${RING}M6.2 6.4a1.8 1.8 0 1 1 2.6 1.6c-.5.3-.8.6-.8 1.1M8 11.4v.1`,
};

export function Mark({ tone, x, y }: { readonly tone: Tone; readonly x?: number; readonly y?: number }) {
  return (
    <svg class="mark" viewBox="0 0 16 16" width="14" height="14" x={x} y={y} aria-hidden="true">
      <path d={SHAPES[tone]} />
    </svg>
  );
}

export function Badge({ word, tone = toneOf(word) }: { readonly word: string; readonly tone?: Tone }) {
  return (
    <span class="badge" data-tone={tone}>
      <Mark tone={tone} />
      {capitalised(spaced(word))}
    </span>
  );
}

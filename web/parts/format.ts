// Numbers and times as the console writes them: in English, and in the reader's time zone.
const NUMBER = new Intl.NumberFormat('en', { maximumFractionDigits: 4 });
const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const CLOCK = { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' } as const;
const DAY = { day: 'numeric', month: 'short' } as const;
const SHORT = new Intl.DateTimeFormat('en-GB', { ...DAY, ...CLOCK });
const SECONDS = new Intl.DateTimeFormat('en-GB', { ...CLOCK, second: '2-digit' });
const FULL = new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium', timeStyle: 'long' });

const UNITS = [
  [86_400, 'day'],
  [3_600, 'hour'],
  [60, 'minute'],
] as const;

export const number = (value: number): string => NUMBER.format(value);
export const compact = (value: number): string => COMPACT.format(value);
export const counted = (count: number, noun: string): string => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;

const timeBy =
  (format: Intl.DateTimeFormat) =>
  (at: string | number): string =>
    Number.isNaN(new Date(at).getTime()) ? 'an unknown time' : format.format(new Date(at));

export const shortTime = timeBy(SHORT);
export const fullTime = timeBy(FULL);

/** With the day, unless that is today. */
export const clockTime = (at: number): string =>
  (new Date(at).toDateString() === new Date().toDateString() ? SECONDS : SHORT).format(at);

export function span(seconds: number): string {
  const [size, unit] = UNITS.find(([least]) => seconds >= least) ?? [];
  if (size && unit) return counted(Math.floor(seconds / size), unit);
  return seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
}

export function ago(at: string, now: number): string {
  const seconds = (now - Date.parse(at)) / 1000;
  if (Number.isNaN(seconds)) return 'unknown';
  if (Math.abs(seconds) < 60) return 'just now';
  return seconds > 0 ? `${span(seconds)} ago` : `in ${span(-seconds)}`;
}

/** An ISO 8601 duration in words. Any other text stays as it is. */
export function period(text: string): string {
  const [, ...parts] =
    /^P(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)W)?(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?)?$/.exec(text) ?? [];
  const units = ['year', 'month', 'week', 'day', 'hour', 'minute', 'second'];
  return units.flatMap((unit, index) => (parts[index] ? counted(Number(parts[index]), unit) : [])).join(' ') || text;
}

/** A code such as `read_only` as words. */
export const spaced = (code: string): string => code.replaceAll('_', ' ');

export const capitalised = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

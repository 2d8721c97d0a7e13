/** A span of time. Months are kept apart because their length depends on the date. */
export interface Duration {
  readonly months: number;
  readonly milliseconds: number;
  /** As the contract wrote it. */
  readonly text: string;
}

const SECOND = 1000;
const DAY = 86_400 * SECOND;

const UNITS: readonly (readonly [names: RegExp, months: number, milliseconds: number])[] = [
  [/^(y|yrs?|years?)$/, 12, 0],
  [/^(mo|months?)$/, 1, 0],
  [/^(w|wks?|weeks?)$/, 0, 7 * DAY],
  [/^(d|days?)$/, 0, DAY],
  [/^(h|hrs?|hours?)$/, 0, 3600 * SECOND],
  [/^(m|mins?|minutes?)$/, 0, 60 * SECOND],
  [/^(s|secs?|seconds?)$/, 0, SECOND],
  [/^(ms|milliseconds?)$/, 0, 1],
];

const NAMED = new Map([
  ['hourly', '1 h'],
  ['daily', '1 d'],
  ['weekly', '1 w'],
  ['monthly', '1 mo'],
  ['quarterly', '3 mo'],
  ['yearly', '1 y'],
]);

const ISO =
  /^P(?=.)(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)W)?(?:(\d+)D)?(?:T(?=.)(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?)?$/;

/** Longer spans would leave the range of a JavaScript date. */
const MAX_YEARS = 10_000;

/** Reads `PT6H`, `4 d`, `90min` or `daily`. */
export function parseDuration(text: string): Duration | undefined {
  const amounts =
    ISO.exec(text)
      ?.slice(1)
      .map((amount) => Number(amount ?? 0)) ?? spelledAmounts(text);
  if (amounts === undefined) return undefined;
  const months = UNITS.reduce((sum, [, each], unit) => sum + each * (amounts[unit] ?? 0), 0);
  const milliseconds = UNITS.reduce((sum, [, , each], unit) => sum + each * (amounts[unit] ?? 0), 0);
  const fits = Number.isInteger(months) && months / 12 + milliseconds / DAY / 365 <= MAX_YEARS;
  return fits ? { months, milliseconds: Math.round(milliseconds), text } : undefined;
}

function spelledAmounts(text: string): number[] | undefined {
  const lower = text.trim().toLowerCase();
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?)\s*([a-z]+)$/.exec(NAMED.get(lower) ?? lower) ?? [];
  const isKnown = UNITS.some(([names]) => names.test(unit));
  return isKnown ? UNITS.map(([names]) => (names.test(unit) ? Number(amount) : 0)) : undefined;
}

/** In milliseconds, with a year of 365 days. It serves to order durations, not to reckon with. */
export function approximateLength({ months, milliseconds }: Duration): number {
  return Math.round((months * 365 * DAY) / 12) + milliseconds;
}

/** The moment that lies `duration` before `moment`. A month before 31 March is the end of February. */
export function before(moment: Date, duration: Duration): Date {
  const shifted = new Date(moment);
  shifted.setUTCMonth(moment.getUTCMonth() - duration.months);
  if (shifted.getUTCDate() !== moment.getUTCDate()) shifted.setUTCDate(0);
  return new Date(shifted.getTime() - duration.milliseconds);
}

const WHOLE_UNITS = [
  ['d', DAY],
  ['h', 3600 * SECOND],
  ['min', 60 * SECOND],
  ['s', SECOND],
  ['ms', 1],
] as const;

/** The span in its largest whole unit; undefined where it has both months and a remainder. */
export function inOneUnit({ months, milliseconds }: Duration): { value: number; unit: string } | undefined {
  if (months > 0)
    return milliseconds > 0
      ? undefined
      : months % 12 === 0
        ? { value: months / 12, unit: 'y' }
        : { value: months, unit: 'mo' };
  const [unit, size] = WHOLE_UNITS.find(([, each]) => milliseconds % each === 0) ?? ['ms', 1];
  return { value: milliseconds / size, unit };
}

/** `PT6H`; undefined for a span that is not in whole seconds of one unit. */
export function inIso(duration: Duration): string | undefined {
  const { value, unit = '' } = inOneUnit(duration) ?? {};
  return { y: `P${value}Y`, mo: `P${value}M`, d: `P${value}D`, h: `PT${value}H`, min: `PT${value}M`, s: `PT${value}S` }[
    unit
  ];
}

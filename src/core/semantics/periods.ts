// Grains of time, and the periods that the values of filters name. All is in UTC, and weeks start on Monday.
import type { Grain } from '../model/semantic-model.js';
import { call, cast, type Sql, sql, text } from '../sql/sql.js';

const MOMENT =
  /^(\d{4})(?:-(\d\d)(?:-(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d)(?:\.(\d{1,3})0*)?)?(Z|[+-]\d\d(?::?\d\d)?)?)?)?)?$/;
const MILLISECONDS = { minute: 6e4, hour: 36e5, day: 864e5, week: 6048e5 };
const MONTHS = { month: 1, quarter: 3, year: 12 };
const A_MONDAY = Date.UTC(1970, 0, 5);

export interface Period {
  readonly start: Date;
  /** The first moment after it. */
  readonly end: Date;
}

export function truncated(value: Sql, grain: Grain): Sql {
  const start = sql`date_trunc(${text(grain)}, ${call('unrounded', value)})`;
  return cast(start, grain === 'minute' || grain === 'hour' ? 'timestamp' : 'date');
}

export function momentLiteral(moment: Date): Sql {
  const spelled = moment.getUTCFullYear() > 9999 ? '9999-12-31T23:59:59.999999Z' : moment.toISOString();
  return cast(text(spelled.replace('T', ' ').replace(/(\.000)?Z$/, '')), 'timestamp');
}

const isOfMonths = (grain: Grain): grain is keyof typeof MONTHS => grain in MONTHS;

function after(start: Date, grain: Grain): Date {
  if (!isOfMonths(grain)) return new Date(start.getTime() + MILLISECONDS[grain]);
  return new Date(new Date(start).setUTCMonth(start.getUTCMonth() + MONTHS[grain]));
}

function starts(moment: Date, grain: Grain): boolean {
  if (!isOfMonths(grain)) return (moment.getTime() - A_MONDAY) % MILLISECONDS[grain] === 0;
  return starts(moment, 'day') && moment.getUTCDate() === 1 && moment.getUTCMonth() % MONTHS[grain] === 0;
}

/**
 * `2026-03` is all of March. A value at which a period of the grain starts names that period, if an answer would spell it so.
 * Undefined for what is no time.
 */
export function periodOf(written: string, grain: Grain | undefined): Period | undefined {
  const [, year, month, day, hour, minute, second, fraction, zone] = MOMENT.exec(written) ?? [];
  const date = `${year}-${month ?? '01'}-${day ?? '01'}`;
  const offset = zone && zone !== 'Z' ? `${zone.slice(0, 3)}:${zone.slice(3).replace(':', '') || '00'}` : 'Z';
  const start = new Date(`${date}T${hour ?? '00'}:${minute ?? '00'}:${second ?? '00'}.${fraction ?? '0'}${offset}`);
  // A Date moves 30 February on into March.
  if (
    year === undefined ||
    year === '0000' ||
    Number.isNaN(start.getTime()) ||
    !new Date(date).toJSON().startsWith(date)
  )
    return undefined;
  const unit = minute ? 'minute' : day ? 'day' : month ? 'month' : 'year';
  const own = second ? start.getTime() + (fraction ? 1 : 1000) : after(start, unit).getTime();
  const isOfGrain = grain && starts(start, grain) && (minute === undefined || grain === 'minute' || grain === 'hour');
  return { start, end: new Date(Math.max(own, isOfGrain ? after(start, grain).getTime() : own)) };
}

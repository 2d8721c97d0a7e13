// A contract's bounds and listed values as SQL. Each is undefined where a database would read it otherwise.
import { type ColumnType, isTemporal, type TemporalType } from '../../../model/column-type.js';
import { decimal, formatDecimal, parseDecimal, stepsAround } from '../../../model/decimal.js';
import type { Limit } from '../../../model/promises.js';
import { isInstant } from '../held-type.js';
import { listedValues } from '../listed-values.js';
import type { SqlColumn, Writing } from './sql-type.js';

const ISO_TIME =
  /^(\d{4}-\d\d-\d\d)?(?:(?:^|[T ])((?:[01]\d|2[0-3]):[0-5]\d)(:[0-5]\d(?:\.\d{1,6})?)?(Z|[+-](?:0\d|1[0-4]):[0-5]\d)?)?$/;

/** The digits after the point; undefined for a number that may have any count of them. */
export function scaleOf(type: ColumnType): number | undefined {
  return type.kind === 'number' ? type.digits?.scale : 0;
}

/** The comparison that a value must meet: `>= 0`. */
export function boundSql(target: SqlColumn, side: '<' | '>', limit: Limit, writing: Writing): string | undefined {
  const { type } = writing.ledger.about(target.column);
  const compared = (value: string | undefined, isExclusive = limit.isExclusive): string | undefined =>
    value && `${side}${isExclusive ? '' : '='} ${value}`;
  if (isTemporal(type)) return compared(timeSql(target, type, limit.value, writing));
  const value = parseDecimal(limit.value);
  if (value === undefined || (target.holds !== 'exact' && target.holds !== 'float')) return undefined;
  const scale = target.holds === 'exact' ? scaleOf(type) : undefined;
  if (scale === undefined || value.scale <= scale) return compared(numberSql(target, formatDecimal(value), writing));
  // DuckDB would cast the column to the bound's scale, which a large value overflows.
  const { floor, ceiling } = stepsAround(value, scale);
  return compared(numberSql(target, formatDecimal(decimal(side === '>' ? ceiling : floor, scale)), writing), false);
}

export function valuesSql(target: SqlColumn, values: readonly string[], writing: Writing): string[] | undefined {
  const { type } = writing.ledger.about(target.column);
  const sqlOf = (value: string): string | undefined => {
    if (isTemporal(type)) return timeSql(target, type, value, writing);
    return value.includes('\0') ? undefined : writing.dialect.literal(value);
  };
  const listed = (isTemporal(type) ? values : listedValues(values, type))?.map((value) => {
    if (typeof value === 'string') return sqlOf(value);
    return typeof value.value === 'boolean' ? value.spelling.toUpperCase() : numberSql(target, value.spelling, writing);
  });
  return target.holds !== 'nested' && listed?.every((value) => value !== undefined) ? listed : undefined;
}

export function numberSql(
  { sql, holds, column }: SqlColumn,
  digits: string,
  { dialect, ledger }: Writing,
): string | undefined {
  const { float, exact } = dialect.types;
  const size = Math.abs(Number(digits));
  if (holds === 'float') {
    const [least, most] = sql === float ? [1e-37, 3.4e38] : [1e-307, Number.MAX_VALUE];
    if (digits !== '0' && (size < least || size > most)) return undefined;
    // A REAL of 0.1 is above the exact 0.1.
    return sql === float && digits.includes('.') ? `CAST(${digits} AS ${sql})` : digits;
  }
  const { type } = ledger.about(column);
  const [whole = '', fraction = ''] = digits.replace(/^-?0?/, '').split('.');
  // Past 38 digits the comparison is one of doubles, or overflows.
  const needed = whole.length + Math.max(fraction.length, scaleOf(type) ?? 0);
  return exact !== undefined || needed <= 38 ? digits : undefined;
}

function timeSql(
  { sql, column }: SqlColumn,
  type: TemporalType,
  text: string,
  { dialect, ledger }: Writing,
): string | undefined {
  const [, day, minutes, seconds = ':00', offset] = ISO_TIME.exec(text) ?? [];
  const promises = ledger.about(column);
  // A format may put the day first, and a default zone moves what has no offset.
  const isIso = type.format === undefined || /^(yyyy-MM-dd|HH)/i.test(type.format);
  const isUtc = /^(Etc\/)?UTC$/.test(type.defaultZone ?? 'UTC');
  const isDay = day !== undefined && day >= '0001' && new Date(day).toJSON()?.startsWith(day);
  const clock = (minutes ?? '00:00') + seconds;
  const cast = (value: string): string => `CAST(${dialect.literal(value)} AS ${sql.replace(/\(\d+\)/, '')})`;
  if (!isIso || sql === dialect.types.text) return undefined;
  if (type.kind === 'time') return minutes && !day && !offset && !promises.hasZone ? cast(clock) : undefined;
  if (!isDay) return undefined;
  if (type.kind === 'date') return minutes ? undefined : cast(day);
  if (!isInstant(column, promises)) return offset ? undefined : cast(`${day} ${clock}`);
  return offset || isUtc ? cast(`${day} ${clock}${(offset ?? 'Z').replace('Z', '+00:00')}`) : undefined;
}

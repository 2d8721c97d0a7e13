// A cast to a coarser timestamp rounds, so none here drops a digit. The session's zone is UTC.
import type { OptionalFunctions, SqlFunctions } from '../dialect.js';
import { bind, WIDE_INTEGER, withoutFinalZeros } from './spelling.js';

const WALL_CLOCK = '\\A[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T ][0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:\\.[0-9]{1,6})?)?)?';

const micro = (moment: string): string => `CAST(${moment} AS TIMESTAMP(6))`;
const finest = (moment: string): string => `CAST(${moment} AS TIMESTAMP(12))`;
const inUtc = (moment: string): string => `at_timezone(${moment}, 'UTC')`;
const timestampText = (moment: string): string => withoutFinalZeros(`CAST(${finest(moment)} AS VARCHAR)`);

/** No function gives a microsecond, but a double holds those of one day exactly. */
function epochMicros(value: string): string {
  return bind(value, '_t', (moment) => {
    const days = `date_diff('day', DATE '1970-01-01', CAST(${moment} AS DATE))`;
    const seconds = `to_unixtime(date_add('day', -${days}, ${micro(moment)}))`;
    return `(${days} * 86400000000 + CAST(${seconds} * 1e6 AS BIGINT))`;
  });
}

function epochNanos(value: string): string {
  return bind(finest(`(${value}) AT TIME ZONE 'UTC'`), '_t', (moment) => {
    const seconds = `CAST(to_unixtime(date_trunc('second', ${moment})) AS ${WIDE_INTEGER})`;
    return `(${seconds} * 1000000000 + CAST(substr(CAST(${moment} AS VARCHAR), -12, 9) AS BIGINT))`;
  });
}

/** Of a time that is shown twice, Trino takes the earlier west of Greenwich. The next day's offset gives the later. */
function inZone(value: string, zone: string): string {
  const moment = (wall: string): string => micro(inUtc(`with_timezone(${wall}, ${zone})`));
  return bind(value, '_t', (wall) =>
    bind(`${moment(`${wall} + INTERVAL '1' DAY`)} - INTERVAL '1' DAY`, '_u', (later) => {
      const shown = micro(`at_timezone(with_timezone(${later}, 'UTC'), ${zone})`);
      return `IF(${shown} = ${wall}, ${later}, ${moment(wall)})`;
    }),
  );
}

export const timeFunctions = {
  wallClock: (value) => `TRY_CAST(replace(regexp_extract(${value}, '${WALL_CLOCK}'), 'T', ' ') AS TIMESTAMP(6))`,
  // There is no infinity, but a date may lie beyond the years that a timestamp with a zone can hold.
  isFiniteTime: (moment) => `(year(${moment}) BETWEEN -69000 AND 73000)`,
  utcClock: (moment) => micro(inUtc(moment)),
  unrounded: finest,
  timestampText,
  zonedText: (moment) => `(${timestampText(inUtc(moment))} || '+00')`,
  epochMicros,
  epochNanos,
  fromEpochMicros: (micros) => micro(`from_unixtime_nanos(CAST(${micros} AS ${WIDE_INTEGER}) * 1000)`),
  inZone,
  // An empty name throws past TRY.
  isZone: (value) =>
    bind(
      value,
      '_z',
      (zone) => `IF(${zone} <> '', TRY(with_timezone(TIMESTAMP '2000-01-01', ${zone})) IS NOT NULL, ${zone} <> '')`,
    ),
  isoWeekday: (moment) => `day_of_week(${moment})`,
  addDays: (date, days) => `date_add('day', ${days}, ${date})`,
} satisfies Partial<SqlFunctions & OptionalFunctions>;

import type { TemporalType } from '../../model/column-type.js';
import { powerOfTen } from '../../model/decimal.js';
import { inline } from '../../sql/layers.js';
import {
  and,
  call,
  cast,
  choose,
  FALSE,
  integer,
  isIn,
  isNotNull,
  matches,
  NULL,
  or,
  type Sql,
  sql,
  TRUE,
  text,
  trimmed,
  tryCast,
  verbatim,
  when,
} from '../../sql/sql.js';
import { Unrunnable } from '../unrunnable.js';
import { ANY_DAY, toIso } from './formatted-time.js';
import { parseJdkPattern } from './jdk-pattern.js';
import { asText, type Cell, type ReadContext, type Value } from './value.js';

const DATE = '[0-9]{4}-[0-9]{2}-[0-9]{2}';
const MINUTE = '(?:[01][0-9]|2[0-3]):[0-5][0-9]';
const OFFSET = '[+-](?:[01][0-9]|2[0-3])(?::?[0-5][0-9])?';
/** What the engine's own cast reads rightly. */
const COMMON_ISO = `${DATE}(?:[T ]${MINUTE}:[0-5][0-9](?:\\.[0-9]{1,9})?(?:Z|${OFFSET})?)?`;
const OTHER_ISO = `${DATE}[Tt ]${MINUTE}(?::[0-5][0-9](?:[.,][0-9]{1,9})?)?(?:[Zz]|${OFFSET})?`;
const MICROS_PER_DAY = 86_400_000_000;

/** A reading of a clock. All but `wall` means something only where `wall` is not null. */
interface Clock {
  readonly wall: Sql;
  /** The nanoseconds beyond the microseconds of `wall`. */
  readonly extraNanos: Sql;
  /** Null where the value states none. */
  readonly offsetMinutes: Sql;
  readonly zoneName?: Sql | undefined;
  /** True of a value that is known at once to state no offset. */
  readonly isPlain?: Sql | undefined;
}

function isoClock(iso: Sql, { share }: ReadContext): Clock {
  const respelled = sql`replace(upper(${call('firstGroup', iso, text(`^(${DATE}.[0-9:.,]+)`))}), ',', '.')`;
  // A failing cast is ten times slower than a good one, and the pattern is slower than printing the time back.
  const guess = share(when(sql`${iso} LIKE '____-%'`, call('wallClock', iso)));
  const isUsual = share(and(sql`${call('textBytes', iso)} = 19`, sql`${call('timestampText', guess)} = ${iso}`));
  const wall = choose([
    [isUsual, guess],
    [matches(iso, COMMON_ISO), guess],
    [matches(iso, OTHER_ISO), call('wallClock', respelled)],
  ]);
  // Trimming takes four times as long as all the rest, so the commonest spellings are told without it.
  const ending = sql`replace(${trimmed(sql`substr(${iso}, 17)`, '0123456789:.,', 'LEADING')}, ':', '')`;
  const zone = share(
    choose(
      [
        [or(isUsual, sql`${call('textBytes', iso)} = 10`), text('')],
        [sql`${iso} LIKE '%Z'`, text('Z')],
      ],
      ending,
    ),
  );
  const minutes = sql`(${tryCast(sql`substr(${zone}, 2, 2)`, 'bigint')} * 60 + ${tryCast(sql`rpad(substr(${zone}, 4, 2), 2, '0')`, 'bigint')})`;
  const lastDigits = tryCast(sql`rpad(${call('firstGroup', iso, text('[.,][0-9]{6}([0-9]+)'))}, 3, '0')`, 'bigint');
  return {
    wall: share(wall),
    isPlain: isUsual,
    extraNanos: choose([[sql`length(${iso}) > 26`, lastDigits]], integer(0)),
    offsetMinutes: choose(
      [
        [sql`${zone} = ''`, NULL],
        [sql`${zone} LIKE '+%'`, minutes],
        [sql`${zone} LIKE '-%'`, sql`(0 - ${minutes})`],
      ],
      integer(0),
    ),
  };
}

function readClock(cell: Cell, type: TemporalType, context: ReadContext): Clock {
  const { share } = context;
  const { storage } = cell;
  if (type.kind !== 'time' && (storage.kind === 'date' || storage.kind === 'timestamp')) {
    const isZoned = storage.kind === 'timestamp' && storage.zoned;
    const hasNanos = storage.kind === 'timestamp' && storage.nanoseconds;
    const extraNanos = hasNanos ? sql`((${call('epochNanos', cell.sql)} % 1000 + 1000) % 1000)` : integer(0);
    const micros = call('quotient', sql`${call('epochNanos', cell.sql)} - ${extraNanos}`, integer(1000));
    const held = isZoned ? call('utcClock', cell.sql) : cast(cell.sql, 'timestamp');
    const wall = hasNanos ? call('fromEpochMicros', micros) : held;
    return {
      wall: share(when(call('isFiniteTime', cell.sql), wall)),
      extraNanos,
      offsetMinutes: isZoned ? integer(0) : NULL,
    };
  }

  const { sql: spelled, origin } = asText(cell, share);
  const unformatted = type.kind === 'time' ? sql`(${text(`${ANY_DAY}T`)} || ${spelled})` : spelled;
  if (type.format === undefined || origin === 'printed') return isoClock(share(unformatted), context);
  const { iso, zoneName } = toIso(spelled, type.format, type.kind, share);
  // A spreadsheet's true dates reach us as ISO 8601, however they are displayed.
  if (origin !== 'sheet') return { ...isoClock(share(iso), context), zoneName };
  return {
    ...isoClock(share(sql`coalesce(${iso}, ${unformatted})`), context),
    zoneName: zoneName && when(isNotNull(iso), zoneName),
  };
}

function checkZone(zone: string): void {
  try {
    new Intl.DateTimeFormat('en', { timeZone: zone });
  } catch {
    throw new Unrunnable(
      'errored',
      `defaultTimezone "${zone}" is not a time zone. Name one such as Europe/Paris, or an offset such as +02:00.`,
    );
  }
}

function microsInDefaultZone(wall: Sql, zone = 'UTC'): Sql {
  const micros = call('epochMicros', wall);
  if (/^((Etc\/)?UTC|Z)$/.test(zone)) return micros;
  const [, sign, hours, minutes] = /^([+-])(\d\d):?(\d\d)?$/.exec(zone) ?? [];
  if (sign !== undefined)
    return sql`(${micros} - ${Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes ?? 0)) * 60_000_000})`;
  checkZone(zone);
  return call('epochMicros', call('inZone', wall, text(zone)));
}

/** Whether the clock says no more than the type can hold: no time in a date, no digit too many. */
function fitsType({ wall, extraNanos, offsetMinutes }: Clock, type: TemporalType): Sql {
  const micros = call('epochMicros', wall);
  if (type.kind === 'date') {
    if (/[HhKk]/.test(type.format?.replace(/'[^']*'/g, '') ?? '')) return TRUE;
    return and(
      sql`${micros} % ${MICROS_PER_DAY} = 0`,
      sql`${extraNanos} = 0`,
      type.format ? TRUE : sql`coalesce(${offsetMinutes}, 0) = 0`,
    );
  }
  const { fractionDigits = 9 } = type;
  return fractionDigits >= 9
    ? TRUE
    : sql`((${micros} % 1000000) * 1000 + ${extraNanos}) % ${powerOfTen(9 - fractionDigits)} = 0`;
}

function toNanos(micros: Sql, extraNanos: Sql): Sql {
  return sql`(${cast(micros, { signed: true, bits: 128 })} * 1000 + ${extraNanos})`;
}

function isInFormat(limit: string, { format }: TemporalType): boolean {
  const pieces = format === undefined ? undefined : parseJdkPattern(format).map(({ pattern }) => pattern);
  return pieces !== undefined && new RegExp(`^${pieces.join('')}$`, 'i').test(limit);
}

/** Refuses a miswritten limit at once, since the engine meets it only when there is a value to compare. */
function couldBeTime(limit: string, type: TemporalType): boolean {
  const iso = type.kind === 'time' ? `${ANY_DAY}T${limit}` : limit;
  const isIso = new RegExp(`^(?:${COMMON_ISO}|${OTHER_ISO})$`).test(iso);
  // A Date moves 30 February on into March, so the day is printed back.
  return (isIso && new Date(iso.slice(0, 10)).toJSON()?.startsWith(iso.slice(0, 10))) || isInFormat(limit, type);
}

/** The nanoseconds of a limit that needs no zone's rules. Spelling out the SQL for each would slow the planning of wide tables. */
function plainInstant(limit: string, defaultZone: string | undefined): bigint | undefined {
  const [, day, clock = '00:00:00', zone] =
    /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d:\d\d)(Z|[+-]\d\d:\d\d)?)?$/.exec(limit) ?? [];
  if (day === undefined || (zone === undefined && defaultZone !== undefined)) return undefined;
  return BigInt(Date.parse(`${day}T${clock}${zone ?? 'Z'}`)) * 1_000_000n;
}

export function readTime(cell: Cell, type: TemporalType, context: ReadContext): Value {
  const clock = readClock(cell, type, context);
  const { offsetMinutes, zoneName } = clock;
  const parsed = context.share(when(cell.storage.kind === 'date' ? TRUE : fitsType(clock, type), clock.wall));
  const zoned = (zone: Sql): Sql => when(isNotNull(parsed), call('epochMicros', call('inZone', parsed, zone)));
  const micros =
    type.kind === 'date'
      ? call('epochMicros', cast(parsed, 'date'))
      : sql`coalesce(${call('epochMicros', parsed)} - ${cast(offsetMinutes, 'bigint')} * 60000000, ${zoneName ? zoned(zoneName) : NULL}, ${microsInDefaultZone(parsed, type.defaultZone)})`;
  const nanos = context.share(toNanos(micros, type.kind === 'date' ? integer(0) : clock.extraNanos));
  const inUtc = cast(call('fromEpochMicros', micros), type.kind);
  const isAsWritten = type.kind === 'timestamp' && !type.defaultZone && !zoneName && clock.isPlain;
  const typed = isAsWritten ? choose([[isAsWritten, parsed]], inUtc) : inUtc;

  /** A limit may be in ISO 8601 or in the column's own format, just as a spreadsheet's cell may. */
  function limitNanos(limit: string): Sql {
    if (!couldBeTime(limit, type)) throw new Unrunnable('errored', `"${limit}" is not a ${type.kind}.`);
    const known = isInFormat(limit, type)
      ? undefined
      : plainInstant(type.kind === 'time' ? `${ANY_DAY}T${limit}` : limit, type.defaultZone);
    if (known !== undefined) return cast(text(String(known)), { signed: true, bits: 128 });
    const limitType = {
      ...type,
      kind: type.kind === 'time' ? 'time' : 'timestamp',
      fractionDigits: undefined,
    } as const;
    const read = readTime({ sql: text(limit), storage: { kind: 'text', origin: 'sheet' } }, limitType, {
      share: inline,
      settings: {},
    });
    return sql`coalesce(${read.nanos ?? NULL}, ${call('fail', text(`"${limit}" is not a ${type.kind}.`))})`;
  }

  return {
    parsed,
    typed,
    key: nanos,
    keyKind: 'time',
    canonical: type.kind === 'timestamp' ? call('timestampText', typed) : cast(typed, 'text'),
    nanos,
    hasZone: or(isNotNull(offsetMinutes), zoneName ? isNotNull(zoneName) : FALSE),
    compare: (comparison, limit) => sql`(${nanos} ${verbatim(comparison)} ${limitNanos(limit)})`,
    isOneOf: (choices) => isIn(nanos, choices.map(limitNanos)),
  };
}

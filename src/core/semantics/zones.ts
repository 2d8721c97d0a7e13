// A query sees each timestamp as clocks in UTC show it. These keep right the expressions that speak of other zones.
import type { Column, Dataset } from '../model/contract.js';
import { promisesOf } from '../model/promises.js';
import { call, matches, name, type Sql, text } from '../sql/sql.js';
import { tokenize } from '../sql/tokens.js';

const WITH_OFFSET = /^'(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(:\d\d(?:\.\d+)?)? ?([+-]\d\d):?(\d\d)?'$/;

/** An engine drops the offset of a text that it compares with a timestamp, so each such text is respelled in UTC. */
export function withTimesInUtc(source: string): string {
  return tokenize(source)
    .map(({ source: written }) => {
      const [, day, minute, seconds = ':00', hours, minutes = '00'] = WITH_OFFSET.exec(written) ?? [];
      const utc = day && new Date(`${day}T${minute}${hours}:${minutes}`).toJSON();
      return utc ? `'${utc.slice(0, 16).replace('T', ' ')}${seconds}'` : written;
    })
    .join('');
}

export const convertsZones = (source: string): boolean =>
  tokenize(source).some(({ kind, source: word }) => kind === 'word' && /^(time)?zone$/i.test(word));

/** `AT TIME ZONE` works one way on a moment and the other on a clock, so a column declared with a zone gets it back. */
export function asDeclared(column: Column, dataset: Dataset): Sql {
  const isZoned =
    column.type.kind === 'timestamp' &&
    (promisesOf(dataset).of(column).hasZone ??
      /(?<!n)tz\b|with (local )?time zone|offset/i.test(column.typeName ?? ''));
  return isZoned ? call('inZone', name(column.name), text('UTC')) : name(column.name);
}

/** Whether a text is a time with an offset from UTC. */
export const hasOffset = (value: Sql): Sql => matches(value, '.*:[0-9.]+ ?[+-][0-9:]*[1-9][0-9:]* *');

import { closest } from '../diagnostics/closest.js';
import { and, isNotNull, matches, type Sql, TRUE } from '../sql/sql.js';
import { Unrunnable } from './unrunnable.js';
import { readValue, UUID_PATTERN } from './values/read-value.js';
import type { ReadContext } from './values/value.js';

const LABEL = '[A-Za-z0-9](?:[A-Za-z0-9-]{0,61}[A-Za-z0-9])?';
const ATOM = "[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+";
const OCTET = '(?:25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])';
const IPV4 = `${OCTET}(?:\\.${OCTET}){3}`;
const URI_TEXT = "(?:[-A-Za-z0-9._~:/?#\\[\\]@!$&'()*+,;=]|%[0-9A-Fa-f]{2})";
const SCHEME = '[A-Za-z][A-Za-z0-9+.-]*';
const BASE64 = '(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?';

/** RFC 4291: eight groups, of which `::` stands for one or more and an IPv4 address for the last two. */
function ipv6(): string {
  const group = '[0-9A-Fa-f]{1,4}';
  const head = (count: number): string => (count === 0 ? '' : `(?:${group}:){${count - 1}}${group}`);
  const shortened = [0, 1, 2, 3, 4, 5, 6, 7].map((before) => {
    const room = 7 - before;
    const tails = [
      ...(room > 0 ? [`(?:${group}:){0,${room - 1}}${group}`] : []),
      ...(room > 1 ? [`(?:${group}:){0,${room - 2}}${IPV4}`] : []),
    ];
    return `${head(before)}::(?:${tails.join('|')})?`;
  });
  return [head(8), `(?:${group}:){6}${IPV4}`, ...shortened].join('|');
}

/** At least one of the units, in their order. */
function units(letters: string): string {
  const parts = [...letters].map((letter) => `[0-9]+${letter === 'S' ? '(?:\\.[0-9]+)?' : ''}${letter}`);
  return `(?:${parts
    .map(
      (part, index) =>
        part +
        parts
          .slice(index + 1)
          .map((later) => `(?:${later})?`)
          .join(''),
    )
    .join('|')})`;
}

type Format = (value: Sql, context: ReadContext) => Sql;

const shaped =
  (...patterns: readonly string[]): Format =>
  (value) =>
    and(...patterns.map((pattern) => matches(value, pattern)));

const temporal =
  (kind: 'date' | 'time' | 'timestamp', shape: string): Format =>
  (value, context) =>
    and(
      matches(value, shape),
      isNotNull(readValue({ sql: value, storage: { kind: 'text', origin: 'string' } }, { kind }, context).parsed),
    );

const FORMATS = new Map<string, Format>([
  ['uuid', shaped(UUID_PATTERN)],
  ['email', shaped(`${ATOM}(?:\\.${ATOM})*@(?:${LABEL}\\.)+${LABEL}`)],
  ['hostname', shaped(`${LABEL}(?:\\.${LABEL})*\\.?`, '.{1,253}\\.?')],
  ['ipv4', shaped(IPV4)],
  ['ipv6', shaped(ipv6())],
  ['uri', shaped(`${SCHEME}:${URI_TEXT}*`)],
  ['url', shaped(`${SCHEME}://${URI_TEXT}+`)],
  ['uri-reference', shaped(`${URI_TEXT}*`)],
  ['byte', shaped(BASE64)],
  ['base64', shaped(BASE64)],
  ['duration', shaped(`P(?:${units('YMWD')}(?:T${units('HMS')})?|T${units('HMS')})`)],
  ['date', temporal('date', '.{10}')],
  ['date-time', temporal('timestamp', '.{11,}')],
  ['time', temporal('time', '.+')],
  // OpenAPI gives these two as hints to user interfaces. Any text meets them.
  ['password', () => TRUE],
  ['binary', () => TRUE],
]);

export function followsFormat(value: Sql, format: string, context: ReadContext): Sql {
  const follows = FORMATS.get(format.toLowerCase());
  if (follows) return follows(value, context);
  const meant = closest(format, [...FORMATS.keys()]);
  throw new Unrunnable(
    'not_run',
    `"${format}" is not a string format that we know. ${meant ? `Did you mean "${meant}"?` : 'State it as a pattern.'}`,
  );
}

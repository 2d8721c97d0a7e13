// The values that recur throughout FLUID.
import {
  between,
  choice,
  dictionary,
  type Edition,
  type Keys,
  matching,
  named,
  type Shape,
  set,
  text,
  words,
} from '../../schema/shape.js';

/** Starts and ends with one of `edge`, with `edge` or `inner` between. */
export const word = (edge: string, inner: string): string => `^[${edge}](?:[${edge}${inner}]*[${edge}])?$`;

export const lowerIdentifier = matching(
  word('a-z0-9_', '.-'),
  'lower-case letters, digits and _, with . or - only inside',
);

export function identifier(edition: Edition): Shape {
  return edition.has('0.7.3')
    ? matching(word('A-Za-z0-9_', '.-'), 'letters, digits and _, with . or - only inside')
    : lowerIdentifier;
}

const NUMERAL = '(?:0|[1-9][0-9]*)';
const SUFFIX = '[0-9A-Za-z.-]+';
const amounts = (units: string): string => [...units].map((unit) => `(?:[0-9]+${unit})?`).join('');

export const version = matching(
  `^${NUMERAL}(?:\\.${NUMERAL}){2}(?:-${SUFFIX})?(?:\\+${SUFFIX})?$`,
  'a version such as 1.0.0',
);
export const duration = named('duration', () =>
  matching(`^P(?!$)${amounts('YMWD')}(?:T${amounts('HMS')})?$`, 'an ISO 8601 duration such as PT6H or P30D'),
);
export const email: Shape = { is: 'text', format: 'email', meaning: 'an email address' };
export const share = between(0, 1);
export const iamArn = matching('^arn:aws[a-z0-9-]*:iam::', 'the ARN of an IAM principal');
export const dataClass = choice('public internal confidential restricted');
export const tags = named('tags', () =>
  set(matching(word('a-z0-9', '-'), 'lower-case letters and digits, with - only inside')),
);

/** Nearly every part of a contract may carry these. */
export const MARKS: Keys = { tags, labels: dictionary(text) };

const TYPE_NAMES = words(`string text varchar varchar2 nvarchar char nchar character clob
  int integer int2 int4 int8 int16 int32 int64 tinyint smallint mediumint bigint long longint serial bigserial
  float float4 float8 float32 float64 double real decimal dec numeric number bignumeric money boolean bool bit
  date time datetime datetime2 smalldatetime timestamp timestamptz timestamp_tz timestamp_ntz timestamp_ltz timestampntz interval year
  variant object array struct map record row json jsonb super binary varbinary bytes blob bytea raw
  geography geometry geom point uuid uniqueidentifier guid enum hll`);
const TYPE_PHRASES = ['double precision', 'timestamp with time zone', 'timestamp without time zone'];

export const columnType = named('columnType', () => {
  // JSON Schema's patterns have no flags.
  const anyCase = (name: string): string =>
    name.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`).replaceAll(' ', '\\s+');
  const pattern = `^\\s*(?:${[...TYPE_NAMES, ...TYPE_PHRASES].map(anyCase).join('|')})\\s*(?:\\([\\w,\\s'"-]*\\)\\s*)?$`;
  return { ...matching(pattern, 'a column type such as string, bigint or decimal(12,2)'), examples: TYPE_NAMES };
});

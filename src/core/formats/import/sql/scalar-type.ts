// The name of a type that holds one value, as the file's dialect means it.
import type { ColumnType } from '../../../model/column-type.js';
import { parseTypeName } from '../../type-names.js';
import type { Cursor } from './cursor.js';
import type { Dialect } from './dialect.js';
import type { Site, Typed } from './schema.js';

const FURTHER_WORDS = [
  ...['VARYING', 'PRECISION', 'UNSIGNED', 'SIGNED', 'ZEROFILL', 'BIG INT'],
  ...['WITH TIME ZONE', 'WITHOUT TIME ZONE', 'WITH LOCAL TIME ZONE'],
  ...['YEAR', 'MONTH', 'DAY', 'HOUR', 'MINUTE', 'SECOND', 'TO'],
];

/** Types whose values are delivered as text, in a form that the contract does not test. */
const TEXTUAL = /^(inet|cidr|macaddr8?|xml|interval|tsvector|ltree|set|varbit|hierarchyid|\w+range)\b/;

/** The words and brackets after a type's first word. */
export function readTypeName(cursor: Cursor, first: string): string {
  let written = first;
  for (;;) {
    const inside = cursor.group('(<');
    const word = inside ? undefined : cursor.take(...FURTHER_WORDS);
    if (!inside && !word) return written;
    written += inside ? `(${inside.quote()})` : ` ${word?.toLowerCase()}`;
  }
}

export function readScalarType(cursor: Cursor, first: string, { schema: { ledger }, subject }: Site): Typed {
  const { dialect } = cursor.script;
  const typeName = readTypeName(cursor, (first.toUpperCase() === 'NATIONAL' && cursor.name()) || first);
  const name = typeName
    .toLowerCase()
    .replace(/ signed\b/, '')
    .replace(/( unsigned)? zerofill/, ' unsigned');
  // `unsigned` is a part of an integer's type, and a bound on any other number.
  const known = typeOf(name, dialect);
  const type = known ?? typeOf(name.replace(' unsigned', ''), dialect);
  if (type === undefined) {
    const isText = TEXTUAL.test(name);
    ledger.approximate(subject, `The type ${typeName} is not checked: any ${isText ? 'text' : 'value'} passes.`);
    return { type: { kind: isText ? 'string' : 'any' } };
  }
  if (name === 'citext') ledger.approximate(subject, 'citext ignores case. The contract compares text exactly.');
  const hasImpliedDigits = /^(dec|decimal|numeric|number|bignumeric)$/.test(name) && !/standard|sqlite/.test(dialect);
  if (hasImpliedDigits || name.endsWith('money'))
    ledger.approximate(subject, `The digits that the database gives a plain ${typeName} are not checked.`);
  if (type.kind === 'number' && type.floatBits && name.includes(','))
    ledger.approximate(subject, `The digits of ${typeName} are not checked.`);
  const promises = {
    ...(known === undefined && { minimum: { value: '0', isExclusive: false } }),
    ...(/^(small|big)?serial[248]?$/.test(name) && { required: true as const }),
  };
  return { type, typeName, promises };
}

function typeOf(name: string, dialect: Dialect): ColumnType | undefined {
  const integer = (bits: number, signed = true): ColumnType => ({ kind: 'integer', width: { signed, bits } });
  if (dialect === 'sqlserver' && name === 'tinyint') return integer(8, false);
  if (dialect === 'sqlserver' && name === 'timestamp') return { kind: 'binary' };
  if (dialect === 'mysql' && name === 'serial') return integer(64, false);
  // A `char` without a length holds one character, except in SQLite, which enforces no length.
  if (dialect !== 'sqlite' && dialect !== 'standard' && /^n?char(acter)?$/.test(name))
    return { kind: 'string', maxLength: 1 };
  const type = parseTypeName(name, 32)?.type;
  if (dialect !== 'sqlite' && dialect !== 'bigquery' && dialect !== 'snowflake') return type;
  // These three have one size of integer and one of float, under many names.
  if (type?.kind === 'integer') return dialect === 'snowflake' ? { kind: 'integer' } : integer(64);
  return type?.kind === 'number' && type.floatBits ? { kind: 'number', floatBits: 64 } : type;
}

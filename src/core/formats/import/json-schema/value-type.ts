// The one type that a value's schemas come to.
import { type ColumnType, isTemporal } from '../../../model/column-type.js';
import type { Entry } from '../../entry.js';
import { parseTypeName } from '../../type-names.js';
import type { Ledger } from '../ledger.js';
import { listedIn, typesIn } from './parts.js';

const KINDS = ['string', 'integer', 'number', 'boolean', 'object', 'array'] as const;

/** The formats that are types to us, by the JSON type that they are on. */
const FORMATS = new Map([
  ['string date', 'date'],
  ['string time', 'time'],
  ['string date-time', 'timestamp'],
  ['string uuid', 'uuid'],
  ['number float', 'real'],
  ['number double', 'double'],
  ['integer int8', 'tinyint'],
  ...['int16', 'int32', 'int64', 'uint8', 'uint16', 'uint32', 'uint64'].map(
    (name) => [`integer ${name}`, name] as const,
  ),
]);

export interface ValueType {
  /** The JSON type, which decides what keywords apply. Undefined where there is not just one. */
  readonly json: (typeof KINDS)[number] | 'null' | undefined;
  readonly type: ColumnType;
  /** The `format` that the type stands for. */
  readonly format?: string | undefined;
}

export function valueType(schemas: readonly Entry[], subject: string, ledger: Ledger): ValueType {
  const json = jsonType(schemas, subject, ledger);
  if (json === undefined || json === 'null') return { json, type: { kind: 'any' } };
  const texts = (key: string): string[] => schemas.flatMap((schema) => schema.get(key).text() ?? []);
  const format = texts('format').find((each) => FORMATS.has(`${json} ${each}`));
  const formatted = parseTypeName(FORMATS.get(`${json} ${format}`) ?? '', 32)?.type;
  const commented = texts('$comment')
    .map((comment) => (comment.length < 100 ? parseTypeName(comment, 32)?.type : undefined))
    .find((type) => {
      if (type === undefined || formatted) return type?.kind === formatted?.kind;
      if (type.kind === 'number')
        return json === 'number' || (json === 'integer' ? type.digits?.scale === 0 : json === 'string' && type.digits);
      // Without a pattern beside it, the time is in a format that the comment does not give.
      return json === 'string' && isTemporal(type) ? texts('pattern').length > 0 : type.kind === json;
    });
  const has = (key: string): boolean => schemas.some((schema) => schema.get(key).keys().length > 0);
  const isMap =
    json === 'object' &&
    !has('properties') &&
    !has('patternProperties') &&
    (has('additionalProperties') || has('propertyNames'));
  return { json, format, type: isMap ? { kind: 'map' } : (commented ?? formatted ?? { kind: json }) };
}

function jsonType(schemas: readonly Entry[], subject: string, ledger: Ledger): ValueType['json'] {
  const stated = schemas.map(typesIn).filter((types) => types !== undefined);
  const lists = stated.length > 0 ? stated : schemas.map(impliedTypes).filter((types) => types !== undefined);
  if (lists.length === 0) return undefined;
  for (const name of lists.flat().filter((each) => each !== 'null' && !KINDS.some((kind) => kind === each)))
    ledger.drop(subject, `"${name}" is not a type of JSON Schema.`);
  const allows = (types: readonly string[], kind: string): boolean =>
    types.includes(kind) || (kind === 'integer' && types.includes('number'));
  const shared = KINDS.filter((kind) => lists.every((types) => allows(types, kind)));
  const [first, ...others] = shared.filter((kind) => kind !== 'integer' || !shared.includes('number'));
  if (first === undefined && lists.some((types) => types.join() === 'null')) return 'null';
  if (first === undefined || (others.length > 0 && stated.length > 0))
    ledger.approximate(subject, `Its types (${[...new Set(lists.flat())].join(', ')}) became a value of any type.`);
  return others.length > 0 ? undefined : first;
}

function impliedTypes(schema: Entry): string[] | undefined {
  if (schema.get('properties').isMapping) return ['object'];
  if (schema.get('items').exists) return ['array'];
  const values = listedIn(schema)?.filter((value) => value.exists);
  if (!values?.length) return undefined;
  return values.map((value) => {
    if (value.isList || value.isMapping) return value.isList ? 'array' : 'object';
    if (typeof value.value === 'string') return 'string';
    if (value.isFlag) return 'boolean';
    return value.decimal()?.scale === 0 ? 'integer' : 'number';
  });
}

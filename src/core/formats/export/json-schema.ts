// JSON Schema 2020-12, in the keywords that a strict validator knows.
import { type ColumnType, integerRange, type TemporalType } from '../../model/column-type.js';
import type { Column, Contract, Dataset } from '../../model/contract.js';
import { formatDecimal } from '../../model/decimal.js';
import type { Mapping } from '../../model/document.js';
import { type Limit, tightness } from '../../model/promises.js';
import { exactNumber, printJson } from '../yaml/print.js';
import { fieldsOf, memberOf } from './held-type.js';
import { datasetsOf, type Ledger } from './ledger.js';
import { listedValues } from './listed-values.js';
import { physicalNames } from './names.js';
import { unicodePattern } from './patterns.js';
import { typeWords } from './wording.js';

type Keywords = Mapping & { readonly type?: string };

const SAME_FORMATS = ['email', 'uuid', 'uri', 'uri-reference', 'hostname', 'ipv4', 'ipv6', 'date'];
const NEAR_FORMATS = new Map([
  ['url', 'uri'],
  ['date-time', 'date-time'],
  ['time', 'time'],
  ['duration', 'duration'],
  ['byte', 'byte'],
  ['base64', 'byte'],
]);
const CLOCK = '([01]\\d|2[0-3]):[0-5]\\d(:[0-5]\\d([.,]\\d{1,9})?)?';

export function writeJsonSchema(contract: Contract, ledger: Ledger): string {
  const $schema = 'https://json-schema.org/draft/2020-12/schema';
  const rows = physicalNames(datasetsOf(contract), {}, ledger).map(
    ([dataset, name]) => [name, rowSchema(dataset, name, ledger)] as const,
  );
  if (rows.length === 1) return printJson({ $schema, ...rows[0]?.[1] });
  ledger.keep(contract, 'name', 'description');
  const { name: title, description } = contract.product;
  return printJson({ $schema, title, description, $defs: Object.fromEntries(rows) });
}

function rowSchema(dataset: Dataset, title: string, ledger: Ledger): Mapping {
  const { key } = ledger.promisesOf(dataset);
  const fields = physicalNames(dataset.columns, {}, ledger);
  const names = key.map((part) => fields.find(([column]) => column === part)?.[1]);
  const hasKey = names.length > 0 && !names.includes(undefined);
  if (hasKey) ledger.lose('carried', dataset, 'key', 'is in $comment, which no validator reads');
  ledger.keep(dataset, 'description');
  const $comment = hasKey ? `primary key: ${JSON.stringify(names)}` : undefined;
  return { title, description: dataset.description, $comment, ...objectKeywords(fields, ledger) };
}

function objectKeywords(fields: readonly (readonly [Column, string])[], ledger: Ledger): Keywords {
  const required = fields.filter(([column]) => ledger.about(column).required).map(([, name]) => name);
  const properties = Object.fromEntries(fields.map(([column, name]) => [name, columnSchema(column, ledger)]));
  return { type: 'object', properties, required: required.length > 0 ? required : undefined };
}

function columnSchema(column: Column, ledger: Ledger): Mapping {
  const { type, required, values } = ledger.about(column);
  const keywords = typeKeywords(column, type, ledger);
  const listed = values && !(type.kind === 'date' && type.format) ? listedValues(values, type) : undefined;
  // An untyped value is compared by its spelling, which a number or a boolean has too.
  const spelled =
    type.kind === 'any' ? values?.filter((value) => /^(true|false|-?(0|[1-9]\d{0,14}))$/.test(value)) : [];
  const allowed = listed && [
    ...listed,
    ...(spelled ?? []).map((value) => JSON.parse(value)),
    ...(required ? [] : [null]),
  ];
  ledger.keep(column, 'type', 'required', 'description', ...(listed ? (['values'] as const) : []));
  if (column.deprecation?.since === undefined) ledger.keep(column, 'deprecation');
  else ledger.lose('approximated', column, 'deprecation', 'has lost its date');
  return {
    ...keywords,
    type: keywords.type && (required ? keywords.type : [keywords.type, 'null']),
    enum: allowed?.length ? allowed : undefined,
    not: allowed?.length === 0 ? {} : required && !keywords.type ? { type: 'null' } : undefined,
    description: column.description,
    deprecated: column.deprecation && true,
  };
}

function typeKeywords(column: Column, type: ColumnType, ledger: Ledger): Keywords {
  const { minItems, maxItems, uniqueItems, minProperties, maxProperties } = ledger.about(column);
  const member = (role: 'item' | 'value'): Mapping | undefined => {
    const found = memberOf(column, role);
    return found && columnSchema(found, ledger);
  };
  switch (type.kind) {
    case 'any':
    case 'json':
      return {};
    case 'boolean':
      return { type: 'boolean' };
    case 'integer':
    case 'number':
      return numberKeywords(column, type, ledger);
    case 'string':
      return textKeywords(column, type.maxLength, ledger);
    case 'uuid':
      if (ledger.about(column).format === 'uuid') ledger.keep(column, 'format');
      return { ...textKeywords(column, undefined, ledger), format: 'uuid' };
    case 'binary':
      return { type: 'string', contentEncoding: 'base64' };
    case 'date':
    case 'time':
    case 'timestamp':
      return { type: 'string', ...timeKeywords(column, type, ledger) };
    case 'array':
      ledger.keep(column, 'minItems', 'maxItems', 'uniqueItems');
      return { type: 'array', items: member('item'), minItems, maxItems, uniqueItems };
    case 'object':
    case 'map': {
      ledger.keep(column, 'minProperties', 'maxProperties');
      const sizes = { minProperties, maxProperties };
      if (type.kind === 'object')
        return { ...objectKeywords(physicalNames(fieldsOf(column), {}, ledger), ledger), ...sizes };
      const key = memberOf(column, 'key');
      const names = key?.type.kind === 'string' ? { ...columnSchema(key, ledger), type: 'string' } : undefined;
      return { type: 'object', propertyNames: names, additionalProperties: member('value'), ...sizes };
    }
  }
}

function numberKeywords(column: Column, type: ColumnType, ledger: Ledger): Keywords {
  const promises = ledger.about(column);
  const digits = type.kind === 'number' ? type.digits : undefined;
  const span = type.kind === 'integer' && type.width ? integerRange(type.width) : undefined;
  const bound = (side: 'minimum' | 'maximum', exclusive: string, edge: bigint | undefined): Mapping => {
    const isNumber = promises[side] && Number.isFinite(exactNumber(promises[side].value)?.value);
    const own = isNumber ? promises[side] : undefined;
    const implied: Limit | undefined = edge === undefined ? undefined : { value: String(edge), isExclusive: false };
    const limit = own && (!implied || (tightness(side, own, implied) ?? 0) > 0) ? own : implied;
    if (own) ledger.keep(column, side);
    return limit ? { [limit.isExclusive ? exclusive : side]: exactNumber(limit.value) } : {};
  };
  // Validators divide doubles, by which 19.99 is no multiple of 0.01. Only a sum of halves, quarters and so on is exact.
  const step = promises.multipleOf;
  const isExact = step && step.units % 5n ** BigInt(step.scale) === 0n;
  if (isExact) ledger.keep(column, 'multipleOf');
  else ledger.lose('dropped', column, 'multipleOf', 'would fail good values, since validators divide doubles');
  ledger.keep(column, 'type.width');
  if (type.kind === 'number' && type.floatBits === 64) ledger.keep(column, 'type.floatBits');
  ledger.lose('carried', column, 'type.digits', 'are in $comment, which no validator reads');
  return {
    type: type.kind === 'integer' || digits?.scale === 0 ? 'integer' : 'number',
    $comment: digits && typeWords(type),
    ...bound('minimum', 'exclusiveMinimum', span?.min),
    ...bound('maximum', 'exclusiveMaximum', span?.max),
    multipleOf: isExact ? exactNumber(formatDecimal(step)) : undefined,
  };
}

function textKeywords(column: Column, typeLength: number | undefined, ledger: Ledger): Keywords {
  const { type, minLength, maxLength = typeLength, patterns = [], format = '' } = ledger.about(column);
  const translated = patterns.map(unicodePattern);
  if (translated.includes(undefined))
    ledger.lose('dropped', column, 'patterns', 'cannot be said with the u flag alone');
  const [pattern, ...more] = translated.filter((each) => each !== undefined);
  const name = type.kind === 'string' ? format.toLowerCase() : '';
  const near = NEAR_FORMATS.get(name);
  if (near) ledger.lose('approximated', column, 'format', `became JSON Schema's ${near}, which differs at the edges`);
  if (SAME_FORMATS.includes(name)) ledger.keep(column, 'format');
  ledger.keep(column, 'minLength', 'maxLength', 'type.maxLength', 'patterns');
  return {
    type: 'string',
    format: SAME_FORMATS.includes(name) ? name : near,
    minLength,
    maxLength: maxLength && Math.min(maxLength, typeLength ?? maxLength),
    pattern,
    allOf: more.length > 0 ? more.map((each) => ({ pattern: each })) : undefined,
  };
}

/** The formats `time` and `date-time` demand an offset. */
function timeKeywords(column: Column, { kind, format }: TemporalType, ledger: Ledger): Mapping {
  const { hasZone } = ledger.about(column);
  const approximate = (how: string): void => ledger.lose('approximated', column, 'type', how);
  if (kind === 'date' && format === 'yyyy-MM-dd') ledger.keep(column, 'type.format');
  else if (format !== undefined) {
    approximate('became any text, since its format is not ISO 8601');
    return { $comment: kind };
  }
  if (kind === 'date') return { format: 'date' };
  ledger.keep(column, 'hasZone');
  if (kind === 'timestamp' && hasZone === undefined) approximate('became date-time, which demands an offset');
  if (hasZone || (hasZone === undefined && kind === 'timestamp'))
    return { format: kind === 'time' ? 'time' : 'date-time' };
  if (kind === 'timestamp') approximate('became a pattern, which does not know the calendar');
  const offset = hasZone === undefined ? '(Z|[+-]\\d\\d(:?\\d\\d)?)?' : '';
  return { $comment: kind, pattern: `^${kind === 'time' ? CLOCK + offset : `\\d{4}-\\d\\d-\\d\\d([T ]${CLOCK})?`}$` };
}

// The keywords about one value as promises. A keyword that is not read is listed.
import { formatDecimal } from '../../../model/decimal.js';
import { compilePattern } from '../../../model/pattern.js';
import type { ColumnPromises } from '../../../model/promises.js';
import type { Entry } from '../../entry.js';
import { combinePromises } from '../combine-promises.js';
import type { Ledger } from '../ledger.js';
import { forbidsOnlyNull, listedIn } from './parts.js';
import type { ValueType } from './value-type.js';

/** Undefined where the keyword says something that the promises cannot. */
type Keyword = (value: Entry, schema: Entry, type: ValueType) => ColumnPromises | undefined;

const TEXT_FORMATS = /^(email|uri|url|uri-reference|hostname|ipv4|ipv6|byte|base64|duration|password|binary)$/;
/** Read elsewhere, or no more than a name for the schema. */
const STRUCTURAL =
  /^(\$(schema|id|anchor|ref|defs|comment|vocabulary)|id|definitions|type|nullable|title|description)$/;
const ANNOTATIONS = /^(default|examples?|deprecated|readOnly|writeOnly|contentMediaType|x-.*)$/;

const bound =
  (side: 'minimum' | 'maximum', flag?: string): Keyword =>
  (value, schema) => {
    // In draft 4, `exclusiveMinimum` is a flag on `minimum`.
    if (value.isFlag) return flag ? undefined : {};
    const limit = value.decimal();
    const isExclusive = flag === undefined || schema.get(flag).flag() === true;
    return limit && { [side]: { value: formatDecimal(limit), isExclusive } };
  };

const size =
  (key: keyof ColumnPromises): Keyword =>
  (value) =>
    value.count() === undefined ? undefined : { [key]: value.count() };

const listed: Keyword = (_, schema, { json }) => {
  const present = listedIn(schema)?.filter((value) => value.exists);
  if (present === undefined || present.some((value) => value.isList || value.isMapping)) return undefined;
  const spelled = (value: Entry): string => {
    const number = json === 'integer' || json === 'number' ? value.decimal() : undefined;
    return number ? formatDecimal(number) : (value.text() ?? '');
  };
  return json === 'object' || json === 'array' ? undefined : { values: present.map(spelled) };
};

const pattern: Keyword = (value) => {
  const text = value.text() ?? '(';
  try {
    compilePattern(text);
    return { patterns: [text] };
  } catch {
    return undefined;
  }
};

const format: Keyword = (value, _, { format: typed, type }) => {
  const name = value.text() ?? '';
  // RFC 3339 demands an offset.
  if (name === typed) return /time$/.test(name) ? { hasZone: true } : {};
  return TEXT_FORMATS.test(name) && type.kind === 'string' ? { format: name } : undefined;
};

const mapping: Keyword = (value) => (value.isMapping ? {} : undefined);
const list: Keyword = (value) => (value.isList ? {} : undefined);
const isOpen = (value: Entry): boolean => value.flag() === true || (value.isMapping && value.keys().length === 0);
const ofMap: Keyword = (value, _, { type }) => (isOpen(value) || type.kind === 'map' ? {} : undefined);

const NUMERIC = ['integer', 'number'];
/** Each keyword, and the JSON types that it applies to where that is not all. */
const KEYWORDS = new Map<string, readonly [Keyword, (readonly string[])?]>([
  ['enum', [listed]],
  ['const', [listed]],
  ['format', [format]],
  ['allOf', [list]],
  ['anyOf', [list]],
  ['oneOf', [list]],
  ['not', [(value, schema) => (forbidsOnlyNull(schema) ? {} : isOpen(value) ? { values: [] } : undefined)]],
  ['minimum', [bound('minimum', 'exclusiveMinimum'), NUMERIC]],
  ['maximum', [bound('maximum', 'exclusiveMaximum'), NUMERIC]],
  ['exclusiveMinimum', [bound('minimum'), NUMERIC]],
  ['exclusiveMaximum', [bound('maximum'), NUMERIC]],
  [
    'multipleOf',
    [(value) => [value.decimal()].flatMap((step) => (step && step.units > 0n ? { multipleOf: step } : []))[0], NUMERIC],
  ],
  ['minLength', [size('minLength'), ['string']]],
  ['maxLength', [size('maxLength'), ['string']]],
  ['pattern', [pattern, ['string']]],
  ['contentEncoding', [(value) => (value.text() === 'base64' ? { format: 'base64' } : undefined), ['string']]],
  ['minItems', [size('minItems'), ['array']]],
  ['maxItems', [size('maxItems'), ['array']]],
  ['uniqueItems', [(value) => (value.flag() ? { uniqueItems: true } : {}), ['array']]],
  ['items', [(value, schema) => (value.isList || schema.get('prefixItems').exists ? undefined : {}), ['array']]],
  ['minProperties', [size('minProperties'), ['object']]],
  ['maxProperties', [size('maxProperties'), ['object']]],
  ['properties', [mapping, ['object']]],
  ['required', [list]],
  ['additionalProperties', [ofMap, ['object']]],
  ['propertyNames', [ofMap, ['object']]],
]);

export function readKeywords(
  schemas: readonly Entry[],
  type: ValueType,
  subject: string,
  ledger: Ledger,
): ColumnPromises {
  let promises: ColumnPromises = type.json === 'null' ? { values: [] } : {};
  for (const schema of schemas) {
    for (const key of schema.keys().filter((each) => !STRUCTURAL.test(each) && schema.get(each).value !== undefined)) {
      const [read, appliesTo] = KEYWORDS.get(key) ?? [];
      const applies = appliesTo === undefined || appliesTo.includes(type.json ?? '');
      const more = applies ? read?.(schema.get(key), schema, type) : undefined;
      const both = more && combinePromises(promises, more);
      ledger.spend(more?.values?.length ?? 0);
      promises = both ?? promises;
      const lead = ANNOTATIONS.test(key) ? 'Annotations are dropped' : 'Keywords that are not checked';
      if (!both) ledger.list('dropped', subject, lead, key === 'format' ? `format ${schema.get(key).text()}` : key);
    }
  }
  return promises;
}

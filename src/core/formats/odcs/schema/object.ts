import {
  any,
  anyMapping,
  type Case,
  choice,
  closed,
  each,
  either,
  flag,
  integer,
  type Keys,
  list,
  matching,
  named,
  number,
  type Shape,
  set,
  text,
  texts,
  when,
  whole,
} from '../../schema/shape.js';
import { qualityRules } from './quality.js';
import { context, type Parts, singleValue } from './values.js';

export function object(parts: Parts): Shape {
  const quality = qualityRules(parts);
  const element = {
    ...parts.id,
    ...each('name physicalName physicalType description businessName'),
    quality,
    ...parts.keys('3.2.0', {
      deprecated: flag,
      synonyms: list(closed({ ...parts.id, ...each('synonym! description locale source status'), ...parts.custom })),
    }),
    ...parts.notes,
  };
  const properties: Shape = list(
    named('property', () => property(parts, { ...element, 'name!': text }, { properties, member })),
  );
  // Only in 3.0 may the items of an array have properties whatever their type.
  const member: Shape = named('member', () =>
    property(parts, parts.has('3.1.0') ? element : { ...element, properties }, { properties, member }),
  );
  return closed({
    ...element,
    'name!': text,
    logicalType: choice('object', parts.words('3.1.0', 'blob')),
    dataGranularityDescription: text,
    properties,
    ...parts.keys('3.1.0', { relationships: relationships(parts, true) }),
    ...parts.keys('3.2.0', { context: context(parts) }),
  });
}

interface Nested {
  readonly properties: Shape;
  readonly member: Shape;
}

function property(parts: Parts, element: Keys, nested: Nested): Shape {
  const value = closed({ ...parts.id, 'value!': singleValue, ...each('label description'), ...parts.notes });
  return closed(
    {
      ...element,
      logicalType: choice(
        'string integer number boolean date object array',
        parts.words('3.1.0', 'timestamp time'),
        parts.words('3.2.0', 'map vector'),
      ),
      logicalTypeOptions: anyMapping,
      ...each('required unique primaryKey partitioned criticalDataElement', flag),
      ...each('primaryKeyPosition partitionKeyPosition', integer),
      ...each('classification encryptedName transformLogic transformDescription'),
      transformSourceObjects: texts,
      examples: list(any),
      ...parts.keys('3.1.0', { relationships: relationships(parts, false) }),
      ...parts.keys('3.2.0', { semanticType: choice('column measure dimension'), enum: set(value, { min: 1 }) }),
    },
    { cases: typeCases(parts, nested) },
  );
}

function typeCases({ has }: Parts, { properties, member }: Nested): Case[] {
  const typed = (types: string, options: Keys, more: Keys = {}): Case =>
    when('logicalType', choice(types), { logicalTypeOptions: closed(options), ...more });
  const bounds = (limit: Shape): Keys => ({
    ...each('minimum maximum', limit),
    ...each('exclusiveMinimum exclusiveMaximum', has('3.1.0') ? limit : flag),
  });
  const numeric = (formats: string): Keys => ({
    ...bounds(number),
    multipleOf: { is: 'number', above: 0 },
    format: choice(formats),
  });
  const vector = closed({
    'dimensions!': whole(1),
    elementType: choice('float16 float32 float64 bfloat16 int8 uint8 binary'),
    distanceMetric: choice('cosine dotProduct euclidean hamming manhattan'),
    ...each('embeddingModel embeddingModelVersion'),
    normalized: flag,
  });
  const since = (version: string, ...cases: Case[]): Case[] => (has(version) ? cases : []);
  return [
    typed('string', { ...each('minLength maxLength', whole(0)), ...each('pattern format') }),
    typed('integer', numeric('i8 i16 i32 i64 i128 u8 u16 u32 u64 u128')),
    typed('number', numeric('f32 f64')),
    typed('date', { ...bounds(text), format: text }),
    typed(
      'object',
      { ...each('minProperties maxProperties', whole(0)), required: set(text, { min: 1 }) },
      { properties },
    ),
    typed('array', { ...each('minItems maxItems', whole(0)), uniqueItems: flag }, { items: member }),
    ...since('3.1.0', typed('timestamp time', { ...bounds(text), ...each('format defaultTimezone'), timezone: flag })),
    ...since(
      '3.2.0',
      when('logicalType', choice('map'), { 'map!': closed(each('key! value!', member)) }),
      when('logicalType', choice('vector'), { 'logicalTypeOptions!': vector }),
    ),
    when('logicalType', undefined, { logicalTypeOptions: closed({}), properties, items: member }, { orAbsent: true }),
  ];
}

/** An object's relationships say where they start. A property's start at that property. */
function relationships(parts: Parts, hasFrom: boolean): Shape {
  return named(hasFrom ? 'objectRelationships' : 'propertyRelationships', () => {
    const one = reference(parts.has('3.2.0'));
    const several = list(one, { min: 1 });
    const keys = {
      type: choice('foreignKey'),
      'to!': either(one, several),
      ...parts.keys('3.2.0', { id: text }),
      ...parts.custom,
    };
    if (!hasFrom) return list(closed(keys));
    return list(
      closed(
        { ...keys, 'from!': either(one, several) },
        { cases: [when('from', text, { to: text }), when('from', list(any), { to: list(any) })] },
      ),
    );
  });
}

function reference(isLiberal: boolean): Shape {
  const word = '[A-Za-z_]\\w*';
  const shorthand = isLiberal ? '[A-Za-z_][\\w-]*(?:\\.[A-Za-z_][\\w-]*)+' : `${word}\\.${word}`;
  const step = `${word}/${isLiberal ? '[^\\s.#/\\\\@!%&^]+' : '[\\w-]+'}`;
  const file = `(?:https?://)?[\\w./-]+\\.${isLiberal ? 'ya?ml' : 'yaml'}#`;
  return matching(
    `^(?:${shorthand}|(?:${file})?/?${step}(?:/${step})*)$`,
    'a reference such as orders.id or other.yaml#/schema/orders/properties/id',
  );
}

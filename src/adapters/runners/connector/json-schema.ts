// The JSON Schemas in which connectors describe their streams.
import { isMapping, type SourceField } from '../../../api/index.js';

const FORMATS = new Map([
  ['date', 'date'],
  ['date-time', 'timestamp'],
  ['time', 'time'],
  ['singer.decimal', 'number'],
]);

/** Null for a column that may hold values of several types, or of any. */
function typeOf(schema: unknown): string | null {
  if (!isMapping(schema)) return null;
  const options = [schema.anyOf ?? schema.oneOf ?? [schema]].flat().filter(isMapping);
  const names = options.flatMap(({ type, format, airbyte_type }) =>
    [type].flat().flatMap((name) => {
      if (name === 'null') return [];
      if (name === 'integer' || airbyte_type === 'integer') return ['bigint'];
      return [name === 'string' ? (FORMATS.get(String(format)) ?? name) : name];
    }),
  );
  const [only, other] = new Set(names);
  return typeof only === 'string' && other === undefined ? only : null;
}

export function fieldsOfSchema(schema: unknown): SourceField[] {
  const properties = isMapping(schema) && isMapping(schema.properties) ? schema.properties : {};
  return Object.entries(properties).map(([name, property]) => ({ name, type: typeOf(property) }));
}

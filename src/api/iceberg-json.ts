// The JSON of Iceberg's metadata, for those who read and those who write its tables.

import { isMapping } from '../core/model/document.js';
import { parseWithNumbersAsText } from '../core/model/exact-json.js';

/** Marks a long integer while it is a string. No stored text can be made to start so. */
const LONG = `long${Math.random().toString(36).slice(2)}:`;

/** Integers of 16 digits or more, as snapshot ids are, come as bigints. */
export function parseExactly(text: string): unknown {
  return parseWithNumbersAsText(
    text,
    (number) => (/^-?\d{16,}$/.test(number) ? `${LONG}${number}` : undefined),
    (_, value) => (typeof value === 'string' && value.startsWith(LONG) ? BigInt(value.slice(LONG.length)) : value),
  );
}

export function printExactly(value: unknown): string {
  const marked = JSON.stringify(value, (_, each) => (typeof each === 'bigint' ? `${LONG}${each}` : each));
  return marked.replace(new RegExp(`"${LONG}(-?\\d+)"`, 'g'), '$1');
}

/** By transform and type: a UUID's bucket, a negative decimal's range, and the day or month of a time before 1970. */
const MISJUDGED = /^(bucket\S* uuid|truncate\S* decimal|(year|month|day|hour) timestamp)/;

const mappingsAt = (value: unknown, key: string): Record<string, unknown>[] =>
  isMapping(value) && Array.isArray(value[key]) ? value[key].filter(isMapping) : [];

const fieldsIn = (struct: unknown): Record<string, unknown>[] =>
  mappingsAt(struct, 'fields').flatMap((field) => [field, ...fieldsIn(field.type)]);

/**
 * A table's metadata for `iceberg_scan`. DuckDB 1.5.5 works out some partitions wrongly, and then passes over files that
 * hold the rows which a query seeks. So those are said to come from `standIns`, empty columns that no query asks about.
 * It still passes over files by the bounds of their columns.
 */
export function withoutMisjudgedPartitions(text: string): { readonly text: string; readonly standIns: string[] } {
  const table = parseExactly(text);
  const schemas = mappingsAt(table, 'schemas');
  // The last that has a column has its widest type.
  const columns = schemas.flatMap(fieldsIn).reverse();
  const standIns = new Map<number, { id: number; name: string; required: false; type: unknown }>();
  for (const field of mappingsAt(table, 'partition-specs').flatMap((spec) => mappingsAt(spec, 'fields'))) {
    const { type } = columns.find(({ id }) => id === field['source-id']) ?? {};
    if (!isMapping(table) || !MISJUDGED.test(`${field.transform} ${type}`)) continue;
    const id = Number(table['last-column-id']) + Number(field['source-id']);
    standIns.set(id, { id, name: `_fluid_stand_in${id}`, required: false, type });
    field['source-id'] = id;
  }
  if (standIns.size === 0) return { text, standIns: [] };
  for (const schema of schemas) schema.fields = [...mappingsAt(schema, 'fields'), ...standIns.values()];
  return { text: printExactly(table), standIns: [...standIns.values()].map(({ name }) => name) };
}

// JSON Schema, drafts 4 to 2020-12: a row's object, an array of rows, or `$defs` of rows.
import type { ColumnDraft, DatasetDraft, Draft } from '../../../model/draft.js';
import { Entry } from '../../entry.js';
import { parseSource } from '../../yaml/parse.js';
import type { Ledger } from '../ledger.js';
import { statedKey, uniqueNames } from '../table-drafts.js';
import { readKeywords } from './keywords.js';
import { type Gathered, gatherAll, type Part, type Reading } from './parts.js';
import { createResolver } from './references.js';
import { valueType } from './value-type.js';

const schemasOf = (parts: readonly Part[]): Entry[] => parts.map(({ schema }) => schema);
const proseOf = (parts: readonly Part[], key: string): string | undefined =>
  parts.map(({ schema }) => schema.get(key).prose()).find(Boolean);
const hasFields = (parts: readonly Part[]): boolean =>
  parts.some(({ schema }) => schema.get('properties').keys().length > 0);

/** The schemas under a key. The list form of `items`, and `items` after `prefixItems`, are not about every item. */
function under(parts: readonly Part[], key: string): Part[] {
  return parts
    .filter(({ schema }) => schema.get(key).exists && !schema.get(key).isList && !schema.get('prefixItems').exists)
    .map(({ schema, trail }) => ({ schema: schema.get(key), trail }));
}

export function readJsonSchema(text: string, ledger: Ledger): Draft {
  const source = parseSource(text, ledger.file);
  const root = new Entry(source.document, []);
  if (!root.isMapping) return { datasets: [] };
  const refStandsAlone = /draft-0\d/.test(root.get('$schema').text() ?? '');
  const reading = { source, ledger, resolve: createResolver(source), refStandsAlone };
  const stem = /([^\\/.]+)[^\\/]*$/.exec(ledger.file)?.[1] ?? 'rows';
  const name = root.get('title').prose() || stem;

  const { parts } = gatherAll([{ schema: root, trail: [] }], name, reading);
  const rows = hasFields(parts) ? parts : gatherAll(under(parts, 'items'), name, reading).parts;
  if (rows !== parts) dropPromises(parts, name, ledger);
  const head = { name: root.get('title').prose() || undefined, description: root.get('description').prose() };
  if (hasFields(rows))
    return { ...head, datasets: [readDataset(proseOf([...parts, ...rows], 'title') ?? stem, rows, reading)] };

  const unique = uniqueNames();
  const definitions = [root.get('$defs'), root.get('definitions')].flatMap((all) =>
    all.keys().map((key) => [key, all.get(key)] as const),
  );
  const datasets = definitions.flatMap(([key, schema]) => {
    const found = gatherAll([{ schema, trail: [] }], key, reading).parts;
    if (hasFields(found)) return [readDataset(unique(key || stem), found, reading)];
    ledger.list('dropped', ledger.file, 'Definitions without properties count only where they are used', key);
    return [];
  });
  return { ...head, datasets };
}

/** A draft has no promises about a whole row, or about the list of rows. */
function dropPromises(parts: readonly Part[], name: string, ledger: Ledger): void {
  const schemas = schemasOf(parts);
  for (const key of Object.keys(readKeywords(schemas, valueType(schemas, name, ledger), name, ledger)))
    ledger.list('dropped', name, 'Keywords that are not checked', key);
}

function readDataset(name: string, parts: readonly Part[], reading: Reading): DatasetDraft {
  dropPromises(parts, name, reading.ledger);
  const columns = readFields(parts, name, reading, 0);
  const listed = /^primary key: (\[.*\])$/m.exec(parts.map(({ schema }) => schema.get('$comment').prose()).join('\n'));
  const key = statedKey(listed ? namesIn(listed[1] ?? '') : [], { name, columns }, reading.ledger);
  return { name, description: proseOf(parts, 'description'), columns, key };
}

function namesIn(list: string): string[] {
  try {
    return new Entry(JSON.parse(list), []).items().map((item) => item.text() ?? list);
  } catch {
    return [list];
  }
}

function readFields(parts: readonly Part[], parent: string, reading: Reading, depth: number): ColumnDraft[] {
  const { ledger } = reading;
  const required = new Set(
    schemasOf(parts).flatMap((schema) =>
      schema
        .get('required')
        .items()
        .flatMap((item) => item.text() ?? []),
    ),
  );
  const fields = new Map<string, Part[]>();
  for (const { schema, trail } of under(parts, 'properties'))
    for (const name of schema.keys())
      fields.set(name, [...(fields.get(name) ?? []), { schema: schema.get(name), trail }]);
  for (const name of required) fields.set(name, fields.get(name) ?? []);
  if (fields.delete('')) ledger.drop(parent, 'The property whose name is empty is dropped.');

  // To a contract, a missing key and a null are the same.
  return [...fields].map(([name, places]) => {
    const gathered = gatherAll(places, `${parent}.${name}`, reading);
    if (required.has(name) && gathered.isNullable)
      ledger.list('approximated', parent, 'What must be there but may be null may now be missing', name);
    if (!required.has(name) && !gathered.isNullable)
      ledger.list('approximated', parent, 'What may be missing but not null may now be null', name);
    const isNullable = gathered.isNullable || !required.has(name);
    return readColumn(name, { ...gathered, isNullable }, `${parent}.${name}`, reading, depth);
  });
}

function readColumn(
  name: string,
  { parts, isNullable }: Gathered,
  subject: string,
  reading: Reading,
  depth: number,
): ColumnDraft {
  reading.ledger.spend(0, depth);
  const schemas = schemasOf(parts);
  const value = valueType(schemas, subject, reading.ledger);
  const promises = readKeywords(schemas, value, subject, reading.ledger);
  const member = (role: 'item' | 'key' | 'value', key: string): ColumnDraft[] => {
    const label = `${subject}.${role}`;
    const gathered = gatherAll(under(parts, key), label, reading);
    // The keys of JSON are text, which `propertyNames` need not say.
    const text = role === 'key' ? [{ schema: new Entry({ type: 'string' }, []), trail: [] }] : [];
    const all = { ...gathered, parts: [...gathered.parts, ...text] };
    return all.parts.length > 0 ? [{ ...readColumn(role, all, label, reading, depth + 1), role }] : [];
  };
  const { kind } = value.type;
  if (kind !== 'object' && schemas.some((schema) => schema.get('required').items().length > 0))
    reading.ledger.list('dropped', subject, 'Keywords that are not checked', 'required');
  const children = [
    ...(kind === 'object' ? readFields(parts, subject, reading, depth + 1) : []),
    ...(kind === 'array' ? member('item', 'items') : []),
    ...(kind === 'map' ? [...member('key', 'propertyNames'), ...member('value', 'additionalProperties')] : []),
  ];
  const description = proseOf(parts, 'description');
  return {
    name,
    type: value.type,
    description,
    promises: { ...promises, ...(!isNullable && { required: true }) },
    children,
  };
}

// An Avro schema: a record, or a union of records, with one dataset for each.
import type { ColumnType } from '../../../model/column-type.js';
import type { ColumnDraft, DatasetDraft, Draft } from '../../../model/draft.js';
import { Entry } from '../../entry.js';
import { parseSource } from '../../yaml/parse.js';
import { type Ledger, unreadableAt } from '../ledger.js';
import { statedKey, uniqueNames } from '../table-drafts.js';
import { logicalType, PRIMITIVES } from './types.js';

type Typed = Pick<ColumnDraft, 'type' | 'promises' | 'children' | 'description'>;

interface Place {
  readonly subject: string;
  readonly namespace: string;
  /** The records that this place lies in. */
  readonly within: readonly string[];
  readonly depth: number;
}

const ANY: Typed = { type: { kind: 'any' } };
const kindOf = (schema: Entry): string | undefined => schema.text() ?? schema.get('type').text();
const isRecord = (schema: Entry): boolean => kindOf(schema) === 'record' || kindOf(schema) === 'error';
const namespaceOf = (fullName: string): string => fullName.slice(0, Math.max(fullName.lastIndexOf('.'), 0));
const qualified = (name: string, namespace: string): string =>
  name.includes('.') || namespace === '' ? name : `${namespace}.${name}`;

export function readAvro(text: string, ledger: Ledger): Draft {
  const source = parseSource(text, ledger.file);
  const named = new Map<string, Entry>();
  const refuse = (entry: Entry, message: string): never => {
    throw unreadableAt(source, entry, message);
  };

  function define(schema: Entry, namespace: string): string {
    const name = schema.get('name').text() || refuse(schema, `This ${kindOf(schema)} needs a "name".`);
    const fullName = qualified(name, schema.get('namespace').text() ?? namespace);
    named.set(fullName, schema);
    return fullName;
  }

  function readFields(record: Entry, fullName: string, place: Place): ColumnDraft[] {
    if (!record.get('fields').isList) refuse(record, 'A record needs a list of "fields".');
    const inner = { ...place, namespace: namespaceOf(fullName), within: [...place.within, fullName] };
    const seen = new Set<string>();
    return record
      .get('fields')
      .items()
      .map((field) => {
        const name = field.get('name').text() || refuse(field, 'A field needs a "name".');
        if (seen.has(name)) refuse(field, `The field "${name}" is written twice. Keep one.`);
        seen.add(name);
        const list = (lead: string): void => ledger.list('dropped', place.subject, lead, name);
        if (field.get('default').exists) list('Defaults are dropped');
        if (field.get('aliases').exists) list('Aliases are dropped');
        if (field.get('logicalType').exists) list('A logicalType beside the type, not in it, is ignored as in Avro');
        const column = readMember(name, field.get('type'), inner);
        const listed = field.get('allowedValues').isList && { values: field.get('allowedValues').texts() };
        return {
          ...column,
          promises: listed ? { ...column.promises, ...listed } : column.promises,
          description: field.get('doc').prose() ?? column.description,
        };
      });
  }

  function readMember(name: string, schema: Entry, parent: Place): ColumnDraft {
    ledger.spend(1, parent.depth);
    if (!schema.exists) refuse(schema, `"${name}" needs a type. The null type is written "null", in quotes.`);
    const place = { ...parent, subject: `${parent.subject}.${name}`, depth: parent.depth + 1 };
    const branches = schema.oneOrMany();
    const present = branches.filter((branch) => kindOf(branch) !== 'null');
    const [first, ...others] = present.map((branch) => readType(branch, place));
    if (others.length > 0)
      ledger.approximate(place.subject, `The union of ${present.map(kindOf).join(', ')} became a value of any type.`);
    const typed = others.length > 0 ? ANY : (first ?? { ...ANY, promises: { values: [] } });
    const isRequired = present.length === branches.length;
    return { name, ...typed, promises: { ...typed.promises, ...(isRequired && { required: true }) } };
  }

  function readType(schema: Entry, place: Place): Typed {
    const kind = kindOf(schema) ?? refuse(schema, 'A type is a name, a union, or an object whose "type" is a name.');
    const description = schema.get('doc').prose();
    const refined = (type: ColumnType): Typed => ({ type: logicalType(schema, type, place.subject, ledger) });
    const primitive = PRIMITIVES.get(kind);
    if (primitive) return refined(primitive);
    if (kind === 'array')
      return { type: { kind }, children: [{ ...readMember('item', schema.get('items'), place), role: 'item' }] };
    if (kind === 'map') {
      const value = { ...readMember('value', schema.get('values'), place), role: 'value' } as const;
      return { type: { kind }, children: [{ name: 'key', role: 'key', type: { kind: 'string' } }, value] };
    }
    if (!isRecord(schema) && kind !== 'enum' && kind !== 'fixed') return readReference(kind, place);

    const fullName = define(schema, place.namespace);
    if (kind === 'enum') {
      if (!schema.get('symbols').isList) refuse(schema, 'An enum needs a list of "symbols".');
      const values = schema.get('symbols').texts();
      ledger.spend(values.length);
      return { type: { kind: 'string' }, promises: { values }, description };
    }
    if (kind === 'fixed') {
      const size = schema.get('size').count() ?? refuse(schema, 'A fixed type needs a "size" in bytes.');
      const typed = refined({ kind: 'binary', maxLength: size });
      if (typed.type.kind === 'binary')
        ledger.approximate(place.subject, `Exactly ${size} bytes became at most ${size}.`);
      return { ...typed, description };
    }
    if (!place.within.includes(fullName))
      return { type: { kind: 'object' }, children: readFields(schema, fullName, place), description };
    ledger.approximate(place.subject, `${fullName} holds itself. From here down its fields are not checked.`);
    return { type: { kind: 'object' } };
  }

  function readReference(name: string, place: Place): Typed {
    const fullName = [qualified(name, place.namespace), name].find((each) => named.has(each)) ?? name;
    const schema = named.get(fullName);
    if (schema) return readType(schema, { ...place, namespace: namespaceOf(fullName) });
    ledger.approximate(place.subject, `The type ${name} is not defined earlier in this file: any value passes.`);
    return ANY;
  }

  const unique = uniqueNames();
  const root = new Entry(source.document, []);
  const datasets = root.oneOrMany().flatMap((branch): DatasetDraft[] => {
    const place = { subject: ledger.file, namespace: '', within: [], depth: 0 };
    const reference = branch.text() ?? '';
    const schema = named.get(reference) ?? (kindOf(branch) === 'array' ? branch.get('items') : branch);
    if (!isRecord(schema)) {
      // An enum or a fixed type stands here for the records to use.
      if (kindOf(schema) === 'enum' || kindOf(schema) === 'fixed') define(schema, '');
      else ledger.list('dropped', ledger.file, 'What is no record is dropped', kindOf(schema) ?? 'a value');
      return [];
    }
    const fullName = define(schema, namespaceOf(reference));
    const name = unique(fullName.slice(fullName.lastIndexOf('.') + 1) || fullName);
    const columns = readFields(schema, fullName, { ...place, subject: name });
    const key = statedKey(schema.get('primaryKey').texts(), { name, columns }, ledger);
    return [{ name, description: schema.get('doc').prose(), columns, key }];
  });
  return { datasets };
}

// What a message means for a table.
import { isMapping, type SourceField, type Stream } from '../../../../api/index.js';
import type { Message } from '../cluster/records.js';
import { type Decoded, type Decoder, fieldsOf, type Row, rowIn } from '../decode/decoder.js';
import { indispensable, spellExactly, Unusable } from '../decode/exact.js';
import type { RowReading } from '../decode/logical.js';
import { utf8 } from '../decode/registry.js';

export type Change =
  | { readonly is: 'upsert' | 'delete'; readonly row: Row; readonly schema?: RowReading | undefined }
  | { readonly is: 'truncate' }
  /** A tombstone where the expose has no key to delete by. */
  | { readonly is: 'unkeyed' };

const KNOWN_FIELDS = new WeakMap<RowReading, SourceField[] | undefined>();

/** The same list for the same schema. */
export function columnsOf(schema: RowReading): SourceField[] | undefined {
  if (!KNOWN_FIELDS.has(schema)) KNOWN_FIELDS.set(schema, fieldsOf(schema));
  return KNOWN_FIELDS.get(schema);
}

/** The write path takes a column in any case. */
function cellOf(row: Row, column: string): unknown {
  return row[column] ?? Object.entries(row).find(([name]) => name.toLowerCase() === column.toLowerCase())?.[1] ?? null;
}

export function keyOf(row: Row, { key }: Stream): string {
  return spellExactly(key.map((column) => cellOf(row, column)));
}

function hasKey(row: Row, { key }: Stream): boolean {
  return key.every((column) => cellOf(row, column) !== null);
}

/** A key is an object with the key's columns, or the value of the only one, which need not be JSON. */
function keyRow(bytes: Buffer, decoder: Decoder, { key: [only = '', second] }: Stream): Row {
  if (bytes[0] !== 0 && !/^["{]/.test(utf8(bytes))) return second ? {} : { [only]: utf8(bytes) };
  const { value } = decoder.decode(bytes);
  return isMapping(value) ? value : second ? {} : { [only]: value };
}

export function changeOfTombstone({ key }: Message, decoder: Decoder, stream: Stream): Change {
  if (stream.key.length === 0) return { is: 'unkeyed' };
  const row = key ? indispensable(() => keyRow(key, decoder, stream)) : {};
  if (hasKey(row, stream)) return { is: 'delete', row };
  throw new Unusable(`it is a tombstone whose key is not the primary key of ${stream.expose}`);
}

export function isEnvelope(value: unknown): value is Row & { readonly source: Row } {
  return isMapping(value) && typeof value.op === 'string' && isMapping(value.source);
}

/** Of one of Debezium's events. Where the expose's key is not the table's, an update may move a row to another key. */
export function changesOfEnvelope({ value, schema: outer }: Decoded, stream: Stream): Change[] {
  const { op, before, after } = rowIn(value);
  const schema = outer?.fields?.get('after');
  switch (op) {
    case 'r':
    case 'c':
    case 'u': {
      const row = rowIn(after);
      const hasMoved = isMapping(before) && hasKey(before, stream) && keyOf(before, stream) !== keyOf(row, stream);
      return [...(hasMoved ? [{ is: 'delete', row: before, schema } as const] : []), { is: 'upsert', row, schema }];
    }
    case 'd':
      if (stream.key.length === 0) return [{ is: 'unkeyed' }];
      if (isMapping(before) && hasKey(before, stream)) return [{ is: 'delete', row: before, schema }];
      throw new Unusable(`it is a delete without the primary key of ${stream.expose}`);
    case 't':
      return [{ is: 'truncate' }];
    case 'm':
      return [];
    default:
      throw new Unusable("its op is none of Debezium's");
  }
}

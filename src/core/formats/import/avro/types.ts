import type { ColumnType } from '../../../model/column-type.js';
import type { Entry } from '../../entry.js';
import { parseTypeName } from '../../type-names.js';
import type { Ledger } from '../ledger.js';

export const PRIMITIVES = new Map<string, ColumnType>([
  ['boolean', { kind: 'boolean' }],
  ['int', { kind: 'integer', width: { signed: true, bits: 32 } }],
  ['long', { kind: 'integer', width: { signed: true, bits: 64 } }],
  ['float', { kind: 'number', floatBits: 32 }],
  ['double', { kind: 'number', floatBits: 64 }],
  ['bytes', { kind: 'binary' }],
  ['string', { kind: 'string' }],
]);

const DIGITS = { millis: 3, micros: 6, nanos: 9 };

/** Each logical type on the type that it annotates. */
const LOGICAL_TYPES = new Map<string, ColumnType>([
  ['uuid on string', { kind: 'uuid' }],
  ['uuid on fixed', { kind: 'uuid' }],
  ['big-decimal on bytes', { kind: 'number' }],
  ['date on int', { kind: 'date' }],
  ['time-millis on int', { kind: 'time', fractionDigits: 3 }],
  ['time-micros on long', { kind: 'time', fractionDigits: 6 }],
  ...Object.entries(DIGITS).flatMap(([unit, fractionDigits]) =>
    ['', 'local-'].map(
      (prefix) => [`${prefix}timestamp-${unit} on long`, { kind: 'timestamp', fractionDigits }] as const,
    ),
  ),
]);

/** As in Avro, a logical type that is unknown or invalid leaves the type beneath it. */
export function logicalType(schema: Entry, beneath: ColumnType, subject: string, ledger: Ledger): ColumnType {
  const name = schema.get('logicalType').text();
  if (name === undefined) return beneath;
  const usage = `${name} on ${schema.get('type').text()}`;
  const digits = `${schema.get('precision').count() ?? 0},${schema.get('scale').count() ?? 0}`;
  const type = /^decimal on (bytes|fixed)$/.test(usage)
    ? parseTypeName(`decimal(${digits})`, 32)?.type
    : LOGICAL_TYPES.get(usage);
  if (type === undefined)
    ledger.drop(subject, `The logical type ${usage} is dropped: it is invalid, or we have none like it.`);
  return type ?? beneath;
}

// What Debezium sends in place of a large value that an update did not touch, since PostgreSQL does not log it.
import { createHash } from 'node:crypto';
import { isMapping } from '../../../../api/index.js';
import type { Row } from '../decode/decoder.js';
import { spellBytes } from '../decode/logical.js';

const TEXT = '__debezium_unavailable_value';
const BYTES = Buffer.from(TEXT);

/** In a list of UUIDs it is the UUID of version 3 that Java makes of the text. */
function asUuid(): string {
  const hash = createHash('md5').update(BYTES).digest();
  hash.writeUInt8((hash.readUInt8(6) & 0x0f) | 0x30, 6);
  hash.writeUInt8((hash.readUInt8(8) & 0x3f) | 0x80, 8);
  return hash.toString('hex').replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

const AS_TEXT = new Set<unknown>([TEXT, spellBytes(BYTES), JSON.stringify({ [TEXT]: TEXT })]);
const AS_ITEM = new Set<unknown>([...AS_TEXT, asUuid()]);

function isUnavailable(value: unknown): boolean {
  if (typeof value === 'string') return value.length <= 4 * TEXT.length && AS_TEXT.has(value);
  if (!Array.isArray(value)) return isMapping(value) && value[TEXT] === TEXT;
  if (value.length === 1) return AS_ITEM.has(value[0]);
  return value.length === BYTES.length && value.every((each, index) => each === BYTES[index]);
}

export function unavailableIn(row: Row): string[] {
  return Object.keys(row).filter((column) => isUnavailable(row[column]));
}

// Where the contract leaves a column's type open, the source's type decides how it lands. No database keeps to its types
// (there are NaN, infinity, zero dates and all of SQLite), so one is taken only if each value is seen to have it.
import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { explainingFile } from '../../../core/diagnostics/system-errors.js';
import { parseTypeName } from '../../../core/formats/type-names.js';
import type { ColumnType, Digits } from '../../../core/model/column-type.js';
import type { SourceField } from '../../../core/model/commit.js';
import { matchNames } from '../../../core/model/names.js';
import type { SpooledColumn } from './spool.js';

interface Natural {
  readonly carrier: SpooledColumn['carrier'];
  fits(text: string): boolean;
}

const DAY = /^[1-9]\d{3}-\d\d-\d\d/.source;
const CLOCK = /[ T]([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{1,6})?/.source;

const typeNamed = (name: string | null | undefined): ColumnType | undefined =>
  parseTypeName(name ?? '', 'unbounded')?.type;

/** A Date moves 30 February on into March, so the day is printed back. */
function timeOf(carrier: Natural['carrier'], rest: string): Natural {
  const shape = new RegExp(`${DAY}${rest}$`);
  const isDay = (day: string): boolean => new Date(day).toJSON()?.startsWith(day) === true;
  return { carrier, fits: (text) => shape.test(text) && isDay(text.slice(0, 10)) };
}

function decimalOf({ precision, scale }: Digits): Natural | undefined {
  const shape = new RegExp(`^-?0*\\d{0,${precision - scale}}(\\.\\d{0,${scale}})?$`);
  const fits = (text: string): boolean => /\d/.test(text) && shape.test(text);
  return precision > 38 ? undefined : { carrier: `DECIMAL(${precision},${scale})`, fits };
}

/** DuckDB refuses half of a surrogate pair, which JSON allows. */
function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return !/\\ud[89a-f]/i.test(text.replace(/\\\\|\\ud[89ab]..\\ud[c-f]../gi, ''));
  } catch {
    return false;
  }
}

function naturalOf(typeName: string | null): Natural | undefined {
  const type = typeNamed(typeName);
  switch (type?.kind) {
    case 'integer':
      return {
        carrier: 'BIGINT',
        fits: (text) => /^-?\d{1,19}$/.test(text) && `${BigInt.asIntN(64, BigInt(text))}` === text,
      };
    case 'number':
      if (type.digits) return decimalOf(type.digits);
      return type.floatBits && { carrier: 'DOUBLE', fits: (text) => `${Number(text)}` === text };
    case 'boolean':
      return { carrier: 'BOOLEAN', fits: (text) => text === '0' || text === '1' };
    case 'date':
      return timeOf('DATE', '');
    case 'timestamp':
      return /with time zone/.test(typeName ?? '')
        ? timeOf('TIMESTAMPTZ', `${CLOCK}\\+00`)
        : timeOf('TIMESTAMP', CLOCK);
    case 'uuid':
      return { carrier: 'UUID', fits: (text) => /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/.test(text) };
    case 'json':
    case 'array':
      return { carrier: 'JSON', fits: isJson };
    default:
      return undefined;
  }
}

/** Takes out each type that a value of its column does not have. */
async function strike(path: string, naturals: Map<number, Natural>): Promise<void> {
  const input = createReadStream(path);
  try {
    for await (const line of createInterface({ input })) {
      const row: Record<string, string | null> = JSON.parse(line);
      for (const [index, { fits }] of naturals) {
        const text = row[`t${index}`];
        if (typeof text === 'string' && !fits(text)) naturals.delete(index);
      }
      if (naturals.size === 0) return;
    }
  } finally {
    input.destroy();
  }
}

/** The columns of a spool, each in the type that serves the contract's `declared` one best. */
export async function withNaturalTypes(
  path: string,
  columns: readonly SpooledColumn[],
  fields: readonly SourceField[],
  declared: readonly SourceField[],
): Promise<SpooledColumn[]> {
  const matches = matchNames(
    declared.map(({ name }) => name),
    columns.map(({ name }) => name),
  );
  const wanted = columns.map((_, index) => typeNamed(declared[matches.findIndex((all) => all.includes(index))]?.type));
  const naturals = new Map<number, Natural>();
  columns.forEach(({ carrier }, index) => {
    const type = wanted[index] ?? { kind: 'any' };
    const isOpen = type.kind === 'any' || (type.kind === 'number' && !type.digits && !type.floatBits);
    const natural = isOpen && carrier === 'VARCHAR' ? naturalOf(fields[index]?.type ?? null) : undefined;
    if (natural) naturals.set(index, natural);
  });
  if (naturals.size > 0) await explainingFile('read', 'the temporary folder', strike(path, naturals));
  return columns.map(({ name, carrier }, index) => ({
    name,
    // The write path would take `\x41` in a text for one byte.
    carrier: wanted[index]?.kind === 'binary' ? 'BLOB' : (naturals.get(index)?.carrier ?? carrier),
  }));
}

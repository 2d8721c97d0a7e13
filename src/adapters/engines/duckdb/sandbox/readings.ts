// SQL that turns the text of any engine's value back into a typed one, and throws where it does not fit.
import type { Digits } from '../../../../core/model/column-type.js';
import { isNested, type Storage } from '../../../../core/model/storage.js';
import { duckdbDialect } from '../../../../core/sql/duckdb/dialect.js';
import { duckdbType } from '../../../../core/sql/duckdb/types.js';

const { functions, quoteName, quoteText } = duckdbDialect;

const MOST_DIGITS = 38;
const TEXT: Storage = { kind: 'text', origin: 'string' };
const MISFIT = "error('misfit')";

/** The types without a kind of their own that every engine spells as DuckDB reads them. */
const KNOWN = [
  [/^time( without time zone|\([0-6]\))?$/i, 'TIME'],
  [/^uuid$/i, 'UUID'],
  [/^interval$/i, 'INTERVAL'],
] as const;

function mapLeaves(storage: Storage, change: (leaf: Storage) => Storage): Storage {
  switch (storage.kind) {
    case 'list':
      return { ...storage, item: mapLeaves(storage.item, change) };
    case 'map':
      return { ...storage, key: mapLeaves(storage.key, change), value: mapLeaves(storage.value, change) };
    case 'struct':
      return {
        ...storage,
        fields: storage.fields.map((each) => ({ ...each, storage: mapLeaves(each.storage, change) })),
      };
    default:
      return change(storage);
  }
}

function hasLeaf(storage: Storage, test: (leaf: Storage) => boolean): boolean {
  let isFound = false;
  mapLeaves(storage, (leaf) => {
    isFound ||= test(leaf);
    return leaf;
  });
  return isFound;
}

const fits = ({ precision, scale }: Digits): boolean => precision <= MOST_DIGITS && scale >= 0 && scale <= precision;

const isUnsized = (leaf: Storage): boolean =>
  (leaf.kind === 'decimal' || leaf.kind === 'numeric') && !(leaf.digits && fits(leaf.digits));

/** SQL for the decimals that a value needs, where its type does not say. */
export function scaleOf(text: string, storage: Storage): string | undefined {
  if (!hasLeaf(storage, isUnsized)) return undefined;
  return isNested(storage)
    ? `list_max(list_transform(regexp_extract_all(${text}, '[0-9][.]([0-9]+)', 1), lambda _d: strlen(_d)))`
    : `strlen(split_part(${text}, '.', 2))`;
}

function fitting(leaf: Storage, scale: number): Storage {
  if (isUnsized(leaf)) return { kind: 'decimal', digits: { precision: MOST_DIGITS, scale } };
  if (leaf.kind !== 'other') return duckdbType(leaf) === undefined ? TEXT : leaf;
  const [, name] = KNOWN.find(([pattern]) => pattern.test(leaf.name)) ?? [];
  return name === undefined ? TEXT : { kind: 'other', name };
}

/** DuckDB reads a decimal of over 18 digits twenty times as slowly as the integer of its units. */
function wideDecimal(text: string, scale: number): string {
  const type = `DECIMAL(${MOST_DIGITS},${scale})`;
  const units = `CAST(split_part(${text}, '.', 1) || rpad(split_part(${text}, '.', 2), ${scale}, '0') AS HUGEINT)`;
  return `CASE WHEN regexp_full_match(${text}, '-?[0-9]+([.][0-9]{0,${scale}})?')
    THEN CAST(${units} AS DECIMAL(${MOST_DIGITS},0)) * CAST('1e-${scale}' AS ${type}) ELSE CAST(${text} AS ${type}) END`;
}

/** `value` has the shape of `storage`, with text for leaves. `isHex` is for PostgreSQL's spelling of bytes. */
function typed(value: string, storage: Storage, isHex: boolean, depth = 0): string {
  const each = `_e${depth}`;
  const inner = (member: string, held: Storage): string => typed(member, held, isHex, depth + 1);
  const items = (list: string, held: Storage): string =>
    `list_transform(${list}, lambda ${each}: ${inner(each, held)})`;
  const cast = (text: string): string => `CAST(${text} AS ${duckdbType(storage)})`;
  switch (storage.kind) {
    case 'list':
      return items(value, storage.item);
    case 'map':
      return `map(${items(`map_keys(${value})`, storage.key)}, ${items(`map_values(${value})`, storage.value)})`;
    case 'struct': {
      const fields = storage.fields.map(
        ({ name, storage: held }) =>
          `${quoteName(name)} := ${inner(`struct_extract(${value}, ${quoteText(name)})`, held)}`,
      );
      return `CASE WHEN ${value} IS NOT NULL THEN struct_pack(${fields}) END`;
    }
    case 'binary':
      return isHex
        ? `CASE WHEN NOT regexp_full_match(${value}, '\\\\x([0-9a-f]{2})*') THEN ${MISFIT} ELSE unhex(${value}[3:]) END`
        : cast(value);
    case 'decimal':
    case 'numeric':
      return storage.digits && storage.digits.precision > 18 && storage.digits.scale < MOST_DIGITS
        ? cast(wideDecimal(value, storage.digits.scale))
        : cast(value);
    case 'date':
    case 'timestamp':
      // PostgreSQL puts the era last, where DuckDB would pass over it.
      return cast(
        `CASE WHEN ends_with(${value}, ' BC') THEN regexp_replace(${value}, '^([^ T]+)T?(.*) BC$', '\\1 (BC) \\2') ELSE ${value} END`,
      );
    default:
      return cast(value);
  }
}

/** A JSON string has come without its quotes. Whatever would not be spelled the same again is taken for one. */
const asJson = (text: string): string =>
  `CASE WHEN NOT ${functions.isJson(text)} THEN to_json(${text})
    WHEN left(${text}, 1) IN ('{', '[') OR ${functions.jsonText(text)} = ${text} THEN CAST(${text} AS JSON)
    ELSE to_json(${text}) END`;

function shaped(text: string, storage: Storage): string {
  if (!isNested(storage)) return text;
  const shape = duckdbType(mapLeaves(storage, (leaf) => (leaf.kind === 'json' ? leaf : TEXT)));
  const isDeeper =
    storage.kind === 'list' && storage.mayNest && storage.item.kind !== 'json' && !isNested(storage.item);
  const flat = isDeeper ? `CASE WHEN starts_with(${text}, '[[') THEN ${MISFIT} ELSE ${text} END` : text;
  return `from_json_strict(${functions.parseJson(flat)}, ${quoteText(JSON.stringify(shape))})`;
}

export interface Reading {
  readonly type: string;
  readonly value: string;
}

/** The ways to read a column of text, the most fitting first. `scale` is the greatest of `scaleOf`. */
export function readingsOf(text: string, storage: Storage, scale: number): Reading[] {
  const held = mapLeaves(storage, (leaf) => fitting(leaf, scale));
  if (held.kind === 'text') return [];
  if (held.kind === 'json') return [{ type: 'JSON', value: asJson(text) }];
  const spellings = hasLeaf(held, ({ kind }) => kind === 'binary') ? [true, false] : [false];
  const readings = spellings.map((isHex) => ({
    type: duckdbType(held),
    value: isNested(held)
      ? `list_transform([${shaped(text, held)}], lambda _v: ${typed('_v', held, isHex)})[1]`
      : typed(text, held, isHex),
  }));
  return isNested(held) ? [...readings, { type: 'JSON', value: `CAST(${text} AS JSON)` }] : readings;
}

import type { Digits } from '../../model/column-type.js';
import type { Decimal } from '../../model/decimal.js';
import type { Comparison } from '../../model/rule.js';
import type { ReadSettings } from '../../model/server.js';
import { isNested, type Storage, type TextOrigin } from '../../model/storage.js';
import type { Share } from '../../sql/layers.js';
import { plainText } from '../../sql/plain-text.js';
import { call, type Sql, toJson } from '../../sql/sql.js';

/** One place in the data, and how it is held there. */
export interface Cell {
  readonly sql: Sql;
  readonly storage: Storage;
}

/** A cell read as the contract's type. All but `parsed` means something only where `parsed` is not null. */
export interface Value {
  /** Null exactly where the cell is null or of the wrong type. */
  readonly parsed: Sql;
  /** As a contract's own SQL sees it. Null where `parsed` is. */
  readonly typed: Sql;
  /** Equal for equal values, so `01` and `1` are one integer. */
  readonly key: Sql;
  /** Keys of one kind compare directly; others compare as `canonical` text. */
  readonly keyKind: string;
  readonly canonical: Sql;
  isOneOf(choices: readonly string[]): Sql;
  readonly compare?: (comparison: Comparison, limit: string) => Sql;
  readonly isMultipleOf?: (step: Decimal) => Sql;
  /** True where the cell's text is known to be `canonical`, which then need not be kept for samples. */
  readonly spellsItself?: Sql;
  /** A number as a double. */
  readonly approximate?: Sql;
  /** Whether `typed` has digits that were guessed and may prove too few. */
  readonly isUnsized?: boolean;
  /** A time as nanoseconds since 1970. */
  readonly nanos?: Sql;
  readonly hasZone?: Sql;
  /** How `parsed` holds an object, array or map. */
  readonly nested?: Storage;
}

export interface ReadContext {
  readonly share: Share;
  readonly settings: ReadSettings;
  /** The type that a contract's SQL sees for a number in text, once the data has shown what it needs. */
  readonly size?: Digits | 'double' | undefined;
}

/** The cell as people would write it down. */
export function cellText({ sql, storage }: Cell): Sql {
  switch (storage.kind) {
    case 'text':
      return sql;
    case 'json':
      return call('jsonText', sql);
    case 'binary':
      return call('bytesText', sql);
    case 'float':
      return call('floatText', sql);
    case 'timestamp':
      return call(storage.zoned ? 'zonedText' : 'timestampText', sql);
    default:
      return isNested(storage) ? cellJson({ sql, storage }) : plainText(sql, storage);
  }
}

/** The cell as JSON text. */
export function cellJson({ sql, storage }: Cell): Sql {
  return call('jsonSource', storage.kind === 'json' ? sql : toJson(sql, storage));
}

/** Any cell can be judged by its text, which is how a lossless conversion passes and a lossy one fails. */
export function asText(cell: Cell, share: Share): { sql: Sql; origin: TextOrigin } {
  const { storage } = cell;
  if (storage.kind === 'text') return { sql: cell.sql, origin: storage.origin };
  if (storage.kind === 'binary') return { sql: share(call('decode', cell.sql)), origin: 'string' };
  return { sql: share(cellText(cell)), origin: storage.kind === 'json' ? 'string' : 'printed' };
}

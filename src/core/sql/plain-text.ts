import type { Storage } from '../model/storage.js';
import { cast, type Sql, sql } from './sql.js';

/** A value as the engine casts it to text, but for the zeros with which Trino fills the fraction of a time of day. */
export function plainText(value: Sql, storage: Storage): Sql {
  const spelled = cast(value, 'text');
  const isFilled = storage.kind === 'other' && /^time\([1-9]\d?\)$/.test(storage.name);
  return isFilled ? sql`TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM ${spelled}))` : spelled;
}

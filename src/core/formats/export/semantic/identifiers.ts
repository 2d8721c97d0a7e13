// Names in SQL whose engine is not known. Engines quote and fold them differently, so quotes are a last resort.
import { quoted } from '../../../sql/tokens.js';
import { words } from '../../schema/shape.js';

/** The words that DuckDB and PostgreSQL take for no column's name. */
export const RESERVED =
  words(`all analyse analyze and anti any array as asc asof asymmetric at authorization binary both
  by case cast check collate collation column concurrently constraint create cross current_date current_time
  current_timestamp current_user default deferrable desc describe distinct do else end except false fetch for foreign
  freeze from full glob grant group having ilike in initially inner intersect into is isnull join lambda lateral leading
  left like limit natural not notnull null offset on only or order outer overlaps pivot placing positional primary
  qualify references returning right select semi show similar some summarize symmetric table tablesample then to
  trailing true union unique unpack unpivot user using variadic verbose when where window with`);

export const identifier = (name: string): string =>
  /^[a-z_][a-z0-9_]*$/.test(name) && !RESERVED.includes(name) ? name : quoted(name);

// A contract's names and values as text of DuckDB's SQL.
import { Spelled } from '../../model/document.js';
import type { Literal } from '../../model/pipeline.js';
import { quoteName, quoteText } from '../../sql/duckdb/quoting.js';
import type { Entry } from '../entry.js';

export const quoted = quoteName;
export const quotedText = quoteText;

export function literalOf(entry: Entry): Literal {
  return entry.value instanceof Spelled ? entry.value.value : (entry.text() ?? null);
}

/** A number keeps all its digits. */
export function literalText(entry: Entry): string {
  const written = entry.text();
  if (written === undefined) return 'NULL';
  return entry.value instanceof Spelled && /^(-?\d+(\.\d+)?|true|false)$/i.test(written)
    ? written
    : quotedText(written);
}

/** The line break ends a trailing comment. */
export const bracketed = (source: string): string => `(${source.replace(/;\s*$/, '')}\n)`;

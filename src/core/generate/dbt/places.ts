// Reading and writing files, in DuckDB's SQL.
import type { SqlColumn } from '../../formats/export/ddl/sql-type.js';
import { quoteText } from '../../sql/duckdb/quoting.js';
import type { InFiles } from './outline.js';

const struct = (columns: readonly SqlColumn[]): string =>
  `{${columns.map(({ name, sql }) => `${quoteText(name)}: ${quoteText(sql)}`).join(', ')}}`;

function options(stated: Readonly<Record<string, string | false | undefined>>, joiner: string): string[] {
  return Object.entries(stated).flatMap(([key, value]) => (value ? [`${key}${joiner}${value}`] : []));
}

/** A call that reads the files. `typed` are the columns whose types are not to be guessed. */
export function readerOf({ path, format, settings }: InFiles, typed: readonly SqlColumn[]): string {
  const { delimiter, encoding, decimalSeparator, thousandsSeparator, nullValues } = settings;
  const ofCsv = format === 'csv' && {
    header: 'true',
    delim: delimiter && quoteText(delimiter),
    encoding: encoding && quoteText(encoding.toLowerCase()),
    decimal_separator: decimalSeparator && quoteText(decimalSeparator),
    thousands: thousandsSeparator && quoteText(thousandsSeparator),
    nullstr: nullValues && `[${['', ...nullValues].map(quoteText).join(', ')}]`,
    types: typed.length > 0 && struct(typed),
  };
  const stated = {
    ...ofCsv,
    sample_size: format !== 'parquet' && '-1',
    union_by_name: /[*?[]/.test(path) && 'true',
  };
  return `read_${format}(${[quoteText(path), ...options(stated, ' = ')].join(', ')})`;
}

/** What follows the table in a `COPY`. */
export function copyTo({ path, format, settings: { delimiter } }: InFiles): string {
  const stated = {
    format,
    delimiter: format === 'csv' && delimiter && quoteText(delimiter),
    array: format === 'json' && /\.json(\.gz)?$/i.test(path) && 'true',
  };
  return `to ${quoteText(path)} (${options(stated, ' ').join(', ')})`;
}

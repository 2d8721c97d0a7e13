// A table on its way from a database to DuckDB. Each row is a line of JSON, with the text of the column at index 3
// under `t3`, or its bytes in hex under `b3`. CSV would not do: a row of nulls is a blank line there.
import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { open, stat } from 'node:fs/promises';
import { explainingFile } from '../../../core/diagnostics/system-errors.js';
import { duckdbDialect } from '../../../core/sql/duckdb/dialect.js';
import { globFor } from '../../../core/sql/duckdb/glob.js';

const { quoteName, quoteText } = duckdbDialect;
const LABEL = 'the temporary folder';
const BATCH_CHARACTERS = 2 ** 18;
/** DuckDB's own limit for a line, unless it is told a higher one. */
const USUAL_LINE_BYTES = 2 ** 24;

/** A type that holds every value of its column unchanged. Decimals and times stay text, which may be `NaN` or a zero date. */
export type Carrier = 'VARCHAR' | 'BLOB' | 'BOOLEAN' | 'BIGINT' | 'UBIGINT' | 'FLOAT' | 'DOUBLE';

export interface SpooledColumn {
  readonly name: string;
  readonly carrier: Carrier;
}

/** Text, bytes that are meant as text, or bytes in hex. */
export type Cell = null | string | Buffer | { readonly hex: string };

/** Fills a file, and gives its size. An error of `chunks` passes as it is. */
export async function writeSpool(path: string, chunks: AsyncIterable<string | Uint8Array>): Promise<number> {
  const file = await explainingFile('write', LABEL, open(path, 'w', 0o600));
  try {
    for await (const chunk of chunks) await explainingFile('write', LABEL, file.writeFile(chunk));
    return (await file.stat()).size;
  } finally {
    await file.close();
  }
}

/** Spools rows. A column of text in which bytes turn up comes back as one of bytes, so that none is mended. */
export async function spoolRows(
  path: string,
  columns: readonly SpooledColumn[],
  rows: AsyncIterable<readonly Cell[]> | Iterable<readonly Cell[]>,
): Promise<SpooledColumn[]> {
  const hasBytes = columns.map(({ carrier }) => carrier === 'BLOB');
  function member(cell: NonNullable<Cell>, index: number): string {
    const isText = typeof cell === 'string' || (Buffer.isBuffer(cell) && !hasBytes[index] && isUtf8(cell));
    if (isText) return `"t${index}":${JSON.stringify(cell.toString())}`;
    hasBytes[index] = true;
    return `"b${index}":"${Buffer.isBuffer(cell) ? cell.toString('hex') : cell.hex}"`;
  }
  async function* lines(): AsyncIterable<string> {
    let batch = '';
    for await (const row of rows) {
      let members = '';
      row.forEach((cell, index) => {
        if (cell !== null) members += `${members && ','}${member(cell, index)}`;
      });
      batch += `{${members}}\n`;
      if (batch.length < BATCH_CHARACTERS) continue;
      yield batch;
      batch = '';
    }
    yield batch;
  }
  await writeSpool(path, lines());
  return columns.map(({ name, carrier }, index) => ({ name, carrier: hasBytes[index] ? 'BLOB' : carrier }));
}

/** At least the length of the longest line. */
async function roomForLine(path: string, size: number): Promise<number> {
  if (size <= USUAL_LINE_BYTES) return USUAL_LINE_BYTES;
  let longest = USUAL_LINE_BYTES;
  let unfinished = 0;
  for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 20 })) {
    longest = Math.max(longest, unfinished + chunk.length);
    const end = chunk.lastIndexOf(10);
    unfinished = end < 0 ? unfinished + chunk.length : chunk.length - end;
  }
  return longest;
}

function selected({ name, carrier }: SpooledColumn, index: number): string {
  const value = carrier === 'BLOB' ? `coalesce(unhex(b${index}), encode(t${index}))` : `CAST(t${index} AS ${carrier})`;
  return `${value} AS ${quoteName(name)}`;
}

/** The SELECT that reads a spool. */
export async function readSpool(
  path: string,
  columns: readonly SpooledColumn[],
): Promise<{ query: string; bytes: number }> {
  const { size } = await explainingFile('read', LABEL, stat(path));
  const keys = columns.flatMap(({ carrier }, index) => (carrier === 'BLOB' ? [`t${index}`, `b${index}`] : `t${index}`));
  const options = [
    `columns = {${keys.map((key) => `${key}: 'VARCHAR'`).join(', ')}}`,
    `maximum_object_size = ${await explainingFile('read', LABEL, roomForLine(path, size))}`,
    "records = true, hive_partitioning = false, compression = 'uncompressed'",
  ];
  const from = `read_ndjson(${quoteText(globFor(path))}, ${options.join(', ')})`;
  return { query: `SELECT ${columns.map(selected).join(', ')} FROM ${from}`, bytes: size };
}

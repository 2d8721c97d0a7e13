import { type FileHandle, open } from 'node:fs/promises';
import type { Header } from '../../../../core/formats/data/csv-header.js';
import { CR, LF, scanRecord } from '../../../../core/formats/data/csv-records.js';

const CHUNK_BYTES = 2 ** 20;

/** A large file is searched in this many stretches at once, so that reading one overlaps with searching another. */
const STRETCHES = 4;

/**
 * DuckDB lets a surplus empty field pass without a word, though it is the only trace of an unquoted
 * delimiter in a row whose last value is null. False when the file cannot have one; true in any doubt.
 */
export async function mayHideSurplusField(path: string, header: Header): Promise<boolean> {
  const file = await open(path);
  try {
    const { size } = await file.stat();
    const starts = [header.bodyStart];
    const stride = Math.max(CHUNK_BYTES, Math.ceil(size / STRETCHES));
    for (let position = header.bodyStart + stride; position + CHUNK_BYTES < size; position += stride) {
      const { buffer } = await file.read(Buffer.alloc(CHUNK_BYTES), 0, CHUNK_BYTES, position);
      if (buffer.includes(LF)) starts.push(position + buffer.indexOf(LF) + 1);
    }
    const doubts = starts.map((start, index) => isInDoubt(file, header, start, starts[index + 1] ?? Infinity));
    return (await Promise.all(doubts)).includes(true);
  } finally {
    await file.close();
  }
}

/** Of the lines from `start` to `stop`, which are both at the start of a line. */
async function isInDoubt(
  file: FileHandle,
  { delimiter, names }: Header,
  start: number,
  stop: number,
): Promise<boolean> {
  const code = delimiter.charCodeAt(0);
  const buffer = Buffer.allocUnsafeSlow(CHUNK_BYTES);
  for (let position = start; position < stop; ) {
    const wanted = Math.min(CHUNK_BYTES, stop - position);
    const { bytesRead } = await file.read(buffer, 0, wanted, position);
    const isLast = bytesRead < wanted;
    const end = isLast ? bytesRead : buffer.lastIndexOf(LF, bytesRead - 1) + 1;
    const lines = buffer.subarray(0, end);
    // Searching backwards lets Node hop from line end to line end, 10 times faster than counting fields.
    const endsInDelimiter =
      lines.lastIndexOf(`${delimiter}\n`) >= 0 || lines.lastIndexOf(`${delimiter}\r`) >= 0 || lines.at(-1) === code;
    // A cut-off file is also caught here, which spares DuckDB a pass that would fail on its last line.
    if ((endsInDelimiter || isLast) && !addsUp(lines, code, names.length) && !allHaveWidth(lines, code, names.length))
      return true;
    if (isLast || end === 0) return !isLast;
    position += end;
  }
  return false;
}

/** Without quotes or empty lines, a right total rules out a surplus field, unless a short row makes up for it. DuckDB refuses that one. */
function addsUp(lines: Buffer, delimiter: number, width: number): boolean {
  const hasEmptyLine = lines[0] === LF || lines[0] === CR || lines.includes('\n\n') || lines.includes('\n\r');
  if (hasEmptyLine || lines.includes('"') || lines.at(-1) !== LF) return false;
  return countByte(lines, delimiter) === countByte(lines, LF) * (width - 1);
}

/** Looks at four bytes at a time. */
function countByte(bytes: Buffer, byte: number): number {
  const words = new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length >> 2);
  const pattern = Math.imul(byte, 0x01010101);
  let count = bytes.subarray(4 * words.length).filter((each) => each === byte).length;
  for (let index = 0; index < words.length; index += 1) {
    const difference = (words[index] ?? 0) ^ pattern;
    const zeroBytes = (~(((difference & 0x7f7f7f7f) + 0x7f7f7f7f) | difference) >>> 7) & 0x01010101;
    count += Math.imul(zeroBytes, 0x01010101) >>> 24;
  }
  return count;
}

function allHaveWidth(lines: Buffer, delimiter: number, width: number): boolean {
  for (let at = 0; at < lines.length; ) {
    const record = scanRecord(lines, at, delimiter, true);
    if (record === undefined || (record.fields !== width && record.end > at)) return false;
    // An odd number of quotes means that the chunk may have begun inside a quoted field.
    if (at === 0 && lines.toString('latin1', 0, record.end).split('"').length % 2 === 0) return false;
    at = record.next;
  }
  return true;
}

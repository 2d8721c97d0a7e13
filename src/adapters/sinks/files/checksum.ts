// How a landed file is known again after a copy has changed its time.
import { createHash } from 'node:crypto';
import type { FileHandle } from 'node:fs/promises';
import { crc32 } from 'node:zlib';
import type { Shelf } from '../../../api/shelf.js';

const PIECE_BYTES = 2 ** 20;

/**
 * It guards against accidents only, since whoever can write the file can write its record. So a new record has
 * a CRC, which takes a third of the time. Stored records may have either.
 */
export type Checksum = { readonly crc32: number } | { readonly sha256: string };

/** Closes the file. One buffer is filled while the other is summed: a stream's new buffers cost more than the sum. */
export async function checksumOf(file: FileHandle): Promise<Checksum> {
  let [sum, spare] = [0, Buffer.allocUnsafeSlow(PIECE_BYTES)];
  try {
    for (let piece = await file.read(Buffer.allocUnsafeSlow(PIECE_BYTES)); piece.bytesRead > 0; ) {
      const next = file.read(spare);
      sum = crc32(piece.buffer.subarray(0, piece.bytesRead), sum);
      [spare, piece] = [piece.buffer, await next];
    }
    return { crc32: sum };
  } finally {
    await file.close();
  }
}

export async function hasChecksum(shelf: Shelf, path: string, checksum: Checksum): Promise<boolean> {
  if ('sha256' in checksum) {
    const hash = createHash('sha256');
    await shelf.read(path, (piece) => hash.update(piece));
    return hash.digest('hex') === checksum.sha256;
  }
  let sum = 0;
  await shelf.read(path, (piece) => {
    sum = crc32(piece, sum);
  });
  return sum === checksum.crc32;
}

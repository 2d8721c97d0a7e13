// How a landed file is known again after a copy has changed its time.
import { createHash } from 'node:crypto';
import type { FileHandle } from 'node:fs/promises';
import { crc32 } from 'node:zlib';
import type { Shelf } from '../../../api/shelf.js';

/**
 * It guards against accidents only, since whoever can write the file can write its record. So a new record has
 * a CRC, which takes a third of the time. Stored records may have either.
 */
export type Checksum = { readonly crc32: number } | { readonly sha256: string };

/** Closes the file. */
export async function checksumOf(file: FileHandle): Promise<Checksum> {
  let sum = 0;
  for await (const piece of file.createReadStream({ highWaterMark: 2 ** 20 })) sum = crc32(piece, sum);
  return { crc32: sum };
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

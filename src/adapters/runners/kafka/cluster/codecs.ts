// What the client lacks to read the batches that Java's producers and brokers compress.
import { compressionsAlgorithms } from '@platformatic/kafka';
import { decompress } from 'fzstd';

const XERIAL = Buffer.from('\x82SNAPPY\0', 'latin1');
const XERIAL_HEADER_BYTES = 16;

const { snappy, zstd } = compressionsAlgorithms;
const { decompressSync: decompressBlock } = snappy;

/** Java's Snappy is a header and then blocks, each after its length. Other producers send one bare block. */
function decompressSnappy(data: Buffer): Buffer {
  if (!data.subarray(0, XERIAL.length).equals(XERIAL)) return decompressBlock(data);
  const blocks: Buffer[] = [];
  for (let at = XERIAL_HEADER_BYTES; at < data.length; at += 4 + data.readUInt32BE(at))
    blocks.push(decompressBlock(data.subarray(at + 4, at + 4 + data.readUInt32BE(at))));
  return Buffer.concat(blocks);
}

export function completeCodecs(): void {
  Object.assign(snappy, { decompressSync: decompressSnappy });
  // Node has zstd only from 22.15.
  if (!zstd.available) Object.assign(zstd, { decompressSync: (data: Buffer) => Buffer.from(decompress(data)) });
}

import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { expect, test } from 'vitest';
import { workspace } from '../../../../test/support/workspace.js';
import { checksumOf } from './checksum.js';

test.each([0, 5, 2 ** 20, 3 * 2 ** 20 + 1])(
  'a file of %d bytes has the CRC of all of them, in order',
  async (length) => {
    const bytes = Buffer.alloc(length, 'abcdefg');
    expect(await checksumOf(await open(join(workspace({ file: bytes }), 'file')))).toEqual({ crc32: crc32(bytes) });
  },
);

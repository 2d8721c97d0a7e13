import { rm } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import type { Shelf } from '../../../api/shelf.js';
import { FluidError } from '../../../core/diagnostics/errors.js';
import type { StoreAddress } from '../../../core/model/address.js';
import type { Variables } from '../../../core/model/variable.js';
import { S3Client } from './client.js';
import { findCredentials } from './credentials.js';
import { storeOn } from './s3-store.js';
import { S3Writer } from './writer.js';

const TIDYING_MILLISECONDS = 5000;

/** One for all the shelves of a command, since Node warns of a leak when many listen to a signal. */
const laterSignals = new WeakMap<AbortSignal, AbortSignal>();

/** A signal that aborts a moment after this one. */
function lingering(signal: AbortSignal): AbortSignal {
  const known = laterSignals.get(signal);
  if (known) return known;
  const later = new AbortController();
  const start = (): void => void setTimeout(() => later.abort(), TIDYING_MILLISECONDS).unref();
  if (signal.aborted) start();
  else signal.addEventListener('abort', start, { once: true });
  laterSignals.set(signal, later.signal);
  return later.signal;
}

/** Nothing is sent to the store until it is asked for something. */
export async function openS3Shelf(
  address: StoreAddress,
  variables: Variables,
  signal: AbortSignal | undefined,
): Promise<Shelf> {
  const credentials = await findCredentials(address, variables, signal);
  const client = new S3Client(address, credentials, signal);
  const writer = new S3Writer({ client, tidier: new S3Client(address, credentials, signal && lingering(signal)) });
  const store = storeOn(client);
  return {
    store,
    list: async (folder) => (await store.list(folder)).sort(),
    async stat(path) {
      const head = await writer.head(path);
      return head && { size: head.size, version: head.version };
    },
    async readText(path) {
      const object = await store.read(path);
      return object && (await buffer(object.bytes)).toString();
    },
    async read(path, take) {
      const object = await store.read(path);
      if (object === undefined) throw new FluidError('file-not-found', `${path} does not exist.`);
      for await (const piece of object.bytes) take(piece);
    },
    create: (path, text) => writer.create(path, Buffer.from(text)),
    draftPath: async (_, scratch) => scratch,
    put: (local, path) => writer.upload(local, path).then(() => rm(local, { force: true })),
    promote: (draft, path, over) => writer.promote(draft, path, over),
    abandon: (folder, isSpent) => writer.abandon(folder, isSpent),
    remove: (paths) => writer.remove(paths),
  };
}

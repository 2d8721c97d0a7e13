import { buffer } from 'node:stream/consumers';
import picomatch from 'picomatch';
import { dataIn, isMatchedByChance, type Listing, NOT_DATA, refuseTableLog } from '../../../api/data-files.js';
import type { ObjectStore } from '../../../api/store.js';
import { hasCode } from '../../../core/diagnostics/errors.js';
import type { StoreAddress } from '../../../core/model/address.js';
import type { Variables } from '../../../core/model/variable.js';
import { S3Client } from './client.js';
import { findCredentials } from './credentials.js';
import { parseAddress } from './endpoint.js';
import { listKeys, readObject } from './objects.js';

const WILDCARD = /[*?[{]/;

const asFolder = (key: string): string => (key === '' || key.endsWith('/') ? key : `${key}/`);

/** A bucket has no folders, so a key is placed by the first `depth` of its names: those that the path matched. */
function place(root: string, names: readonly string[], depth: number, listing: Listing): void {
  const upTo = (count: number): string => root + names.slice(0, count).join('/');
  for (const [index, name] of names.entries()) {
    if (index < depth) continue;
    refuseTableLog(name, () => upTo(index));
    if (NOT_DATA.test(name)) return void listing.passedOver.push(upTo(index + 1));
  }
  if (depth === names.length) listing.named.add(upTo(depth));
  else listing.inFolders.push(upTo(names.length));
}

function matching(root: string, glob: string, keys: readonly string[], listing: Listing): void {
  const isMatch = picomatch(glob.replace(/\/$/, '').replace(/[()]/g, '\\$&'), { nonegate: true, posix: true });
  const takesFolders = !/\*\*[^/]*$/.test(glob);
  for (const names of keys.map((key) => key.split('/'))) {
    const depth =
      names.findIndex(
        (_, index) => (takesFolders || index === names.length - 1) && isMatch(names.slice(0, index + 1).join('/')),
      ) + 1;
    if (depth === 0) continue;
    const match = names.slice(0, depth);
    if (isMatchedByChance(match, glob.split('/'))) listing.passedOver.push(root + match.join('/'));
    else place(root, names, depth, listing);
  }
}

/** As on a disk, a path is an object if there is one, else a folder, else a glob. */
async function search(client: S3Client, address: string): Promise<Listing> {
  const name = parseAddress(address);
  const { root, key } = name;
  const listing: Listing = { named: new Set(), inFolders: [], passedOver: [] };
  const folder = asFolder(key);
  // Reading an object needs no right to list its bucket, and listing a folder none to read outside it.
  let denial: unknown;
  const object =
    key === folder
      ? undefined
      : await readObject(client, address, { start: 0, end: 0 }).catch((error: unknown) => {
          if (!hasCode(error, 'access-denied')) throw error;
          denial = error;
        });
  if (object) await buffer(object.bytes);

  // An empty object may only mark a folder.
  const keys = object?.size
    ? []
    : await listKeys(client, { ...name, key: folder }).catch((error: unknown) =>
        object && hasCode(error, 'access-denied') ? [] : Promise.reject(error),
      );
  if (keys.length > 0) for (const each of keys) place(root, each.split('/'), folder.split('/').length - 1, listing);
  else if (object) listing.named.add(address);
  else if (WILDCARD.test(key))
    matching(root, key, await listKeys(client, { ...name, key: key.slice(0, key.search(WILDCARD)) }), listing);
  else if (denial) throw denial;
  return { ...listing, passedOver: [...new Set(listing.passedOver)] };
}

/** Nothing is sent to the store until it is asked for something. */
export async function openS3(
  address: StoreAddress,
  variables: Variables,
  signal: AbortSignal | undefined,
): Promise<ObjectStore> {
  return storeOn(new S3Client(address, await findCredentials(address, variables, signal), signal));
}

export function storeOn(client: S3Client): ObjectStore {
  return {
    find: async (path, { format }) => dataIn(await search(client, path), format, '/', (each) => each),
    read: (path, range) => readObject(client, path, range),
    async list(path) {
      const name = parseAddress(path);
      const folder = asFolder(name.key);
      return (await listKeys(client, { ...name, key: folder })).map((key) => key.slice(folder.length));
    },
  };
}

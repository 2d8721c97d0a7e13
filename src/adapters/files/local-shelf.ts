import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { link, mkdir, open, readdir, readFile, rename, rm, rmdir, writeFile } from 'node:fs/promises';
import { dirname, join, relative, sep } from 'node:path';
import type { Shelf } from '../../api/shelf.js';
import { explainingFile, systemCode } from '../../core/diagnostics/system-errors.js';
import { statIfThere } from './find-data.js';
import { createLocalFiles } from './local-files.js';

/** The result, or undefined where the work fails with one of these codes. */
function unless<T>(codes: readonly string[], work: Promise<T>): Promise<T | undefined> {
  return work.catch((error: unknown) => (codes.includes(systemCode(error) ?? '') ? undefined : Promise.reject(error)));
}

const ABSENT = ['ENOENT', 'ENOTDIR'];
const FLUSH_MILLISECONDS = 400;

/** Waits until a file's bytes, or a folder's names, would outlive a loss of power. Windows cannot do it for a folder. */
async function flush(path: string): Promise<void> {
  const handle = await unless(['EISDIR'], open(path, 'r'));
  await unless(['EPERM', 'EINVAL'], handle?.sync() ?? Promise.resolve()).finally(() => handle?.close());
}

async function makeFolder(folder: string): Promise<void> {
  const first = await mkdir(folder, { recursive: true });
  for (let made = folder; first !== undefined && made.length >= first.length; made = dirname(made))
    await flush(dirname(made));
}

async function create(path: string, text: string): Promise<boolean> {
  const draft = `${path}.${randomUUID()}.tmp`;
  await makeFolder(dirname(path));
  try {
    await writeFile(draft, text, { flush: true });
    // Unlike a rename, a link fails where there is a file. The draft is gone if a rival has won and tidied up.
    const linking = link(draft, path).then(() => true);
    if (!(await unless(['EEXIST', 'ENOENT'], linking))) return false;
    await flush(dirname(path));
    return true;
  } finally {
    await rm(draft, { force: true });
  }
}

async function put(local: string, path: string): Promise<void> {
  await makeFolder(dirname(path));
  await flush(local);
  await rename(local, path);
  await flush(dirname(path));
}

async function read(path: string, take: (piece: Uint8Array) => void): Promise<void> {
  for await (const piece of createReadStream(path, { highWaterMark: 2 ** 20 })) take(piece);
}

async function whileDrafting<T>(local: string, writing: Promise<T>): Promise<T> {
  let flushing: Promise<void> = Promise.resolve();
  let failure: unknown;
  const timer = setInterval(() => {
    // The system tells of a failed write only once, so `put` would not hear of it.
    flushing = flushing
      .then(() => unless(ABSENT, flush(local)))
      .catch((error: unknown) => {
        failure ??= error;
      });
  }, FLUSH_MILLISECONDS);
  const result = await writing.finally(() => clearInterval(timer));
  await flushing;
  if (failure !== undefined) throw failure;
  return result;
}

/** A folder that it empties goes too, since an empty partition would look like one that has data. */
async function remove(path: string): Promise<void> {
  await rm(path, { force: true, recursive: true });
  let folder = dirname(path);
  while (
    /=[^/\\]*$/.test(folder) &&
    (await rmdir(folder).then(
      () => true,
      () => false,
    ))
  )
    folder = dirname(folder);
}

export function openLocalShelf(cwd: string): Shelf {
  const { label } = createLocalFiles(cwd);
  const reading = <T>(path: string, work: Promise<T>): Promise<T> => explainingFile('read', label(path), work);
  const writing = <T>(path: string, work: Promise<T>): Promise<T> => explainingFile('write', label(path), work);
  return {
    async list(folder) {
      const entries = await reading(folder, unless(ABSENT, readdir(folder, { recursive: true, withFileTypes: true })));
      return (entries ?? [])
        .filter((entry) => !entry.isDirectory())
        .map((entry) => relative(folder, join(entry.parentPath, entry.name)).replaceAll(sep, '/'))
        .sort();
    },
    async stat(path) {
      const found = await reading(path, statIfThere(path));
      return found?.isFile() ? { size: found.size, version: `${found.size}-${found.mtimeMs}` } : undefined;
    },
    readText: (path) => reading(path, unless(ABSENT, readFile(path, 'utf8'))),
    read: (path, take) => reading(path, read(path, take)),
    create: (path, text) => writing(path, create(path, text)),
    draftPath: (wanted) => writing(wanted, makeFolder(dirname(wanted))).then(() => wanted),
    whileDrafting: (local, work) => writing(local, whileDrafting(local, work)),
    put: (local, path) => writing(path, put(local, path)),
    // A rename takes the draft away, so a late caller finds none.
    promote: (draft, path) =>
      writing(
        path,
        unless(['ENOENT'], rename(draft, path)).then(() => flush(dirname(path))),
      ),
    async remove(paths) {
      for (const path of paths) await writing(path, remove(path));
    },
  };
}

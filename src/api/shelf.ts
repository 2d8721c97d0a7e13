import type { ObjectStore } from './store.js';

/** A file system or an object store that is written to. A path is absolute, or an `s3://` address. */
export interface Shelf {
  /** What an engine reads its files through, where they are not local. */
  readonly store?: ObjectStore | undefined;
  /** The ways from a folder to each file under it, with forward slashes; none where there is no such folder. */
  list(folder: string): Promise<string[]>;
  /** Undefined where there is no file. `version` changes whenever the file is written, and may when it is copied. */
  stat(path: string): Promise<{ readonly size: number; readonly version: string } | undefined>;
  readText(path: string): Promise<string | undefined>;
  /** Hands a file's bytes to `take`, piece by piece. */
  read(path: string, take: (piece: Uint8Array) => void): Promise<void>;
  /** Writes a file whole and durably, unless there is one. Of several that try at once, one is told true. */
  create(path: string, text: string): Promise<boolean>;
  /** A path on this machine, for a new file or folder from which `put` can cheaply move to places near `wanted`. */
  draftPath(wanted: string, scratch: string): Promise<string>;
  /** Waits for the writing of a draft, and meanwhile does what it can of the work of `put`. */
  whileDrafting?<T>(local: string, writing: Promise<T>): Promise<T>;
  /** Moves a file of this machine to the shelf, durably. */
  put(local: string, path: string): Promise<void>;
  /**
   * Moves a file of the shelf over another, so that readers see one or the other whole. `over` is the version of the
   * other that the caller saw. If the first is gone, or the other has been replaced since, it does nothing.
   */
  promote(draft: string, path: string, over: string | undefined): Promise<void>;
  /** Those that are not there are passed over. */
  remove(paths: readonly string[]): Promise<void>;
  /** Takes away the unfinished files under a folder whose ways `isSpent` picks, on a shelf where `list` shows none. */
  abandon?(folder: string, isSpent: (way: string) => boolean): Promise<void>;
}

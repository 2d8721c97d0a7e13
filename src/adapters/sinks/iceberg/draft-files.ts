// The files of a snapshot that is not yet committed. They are in two folders that have the change's id as their name,
// and a note that is written first lets a later run find those of one that died.
import { createWriteStream } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import type { SinkContext } from '../../../api/sink.js';
import { readStored } from '../../../api/stored-commit.js';
import { FluidError } from '../../../core/diagnostics/errors.js';
import { explainingFile } from '../../../core/diagnostics/system-errors.js';
import { severalAtOnce } from '../../../core/model/several.js';
import { type Metadata, snapshotOf } from './metadata.js';
import { folderFor, type Place, pathOf } from './place.js';
import type { Folder } from './pyiceberg.js';

const NOTE_FORMAT = 1;
const UPLOADS_AT_ONCE = 2;

interface Note {
  readonly format: typeof NOTE_FORMAT;
  readonly table: string;
  readonly parent: string | null;
  readonly snapshot: string;
}

export class DraftFiles {
  readonly #place: Place;
  readonly #context: SinkContext;
  readonly #id: string;
  readonly #note: Note;
  readonly #roots: { readonly data: string; readonly metadata: string };
  readonly #notes: string;
  readonly #scratch: string[] = [];
  #rivals: readonly string[] = [];

  constructor(place: Place, id: string, snapshot: bigint, context: SinkContext) {
    const { table } = place;
    this.#place = place;
    this.#context = context;
    this.#id = id;
    const parent = snapshotOf(table)?.['snapshot-id'].toString() ?? null;
    this.#note = { format: NOTE_FORMAT, table: table['table-uuid'], parent, snapshot: `${snapshot}` };
    this.#roots = {
      data: folderFor('data', table, context.label),
      metadata: folderFor('metadata', table, context.label),
    };
    this.#notes = `${pathOf(this.#roots.metadata)}/fluid-drafts`;
  }

  /** Leaves the note, and gives the folders to write to. */
  async begin(): Promise<{ readonly data: Folder; readonly metadata: Folder }> {
    const { shelf } = this.#place;
    this.#rivals = (await shelf.list(this.#notes)).flatMap((name) => /^(\w[\w.-]*)\.json$/.exec(name)?.[1] ?? []);
    const path = `${this.#notes}/${this.#id}.json`;
    const local = await shelf.draftPath(path, this.#newScratch());
    await explainingFile('write', local, writeFile(local, JSON.stringify(this.#note)));
    await shelf.put(local, path);
    return { data: await this.#open(this.#roots.data), metadata: await this.#open(this.#roots.metadata) };
  }

  async store({ folder, location }: Folder, names: readonly string[]): Promise<void> {
    await severalAtOnce(names, UPLOADS_AT_ONCE, (name) =>
      this.#place.shelf.put(`${folder}/${name}`, `${pathOf(location)}/${name}`),
    );
    if (names.length === 0) await rm(folder, { recursive: true, force: true });
  }

  /** A path on this machine for a file that the table has. */
  async fetch(location: string): Promise<string> {
    const { store } = this.#place.shelf;
    if (store === undefined) return pathOf(location);
    const object = await store.read(location);
    if (object === undefined)
      throw new FluidError('unreadable-file', `${this.#context.label} needs ${location}, which does not exist.`);
    const local = this.#newScratch();
    await explainingFile('write', 'a temporary file', pipeline(object.bytes, createWriteStream(local)));
    return local;
  }

  /** For a snapshot that cannot be committed any more. */
  remove(): Promise<void> {
    return this.#remove(this.#id);
  }

  /**
   * For one that is committed. A draft that had the same parent has lost for good. Of any other that cannot be known,
   * since its snapshot may have expired while its files live on.
   */
  async settle(committed: Metadata): Promise<void> {
    const { shelf } = this.#place;
    await shelf.remove([`${this.#notes}/${this.#id}.json`]);
    for (const id of this.#rivals) {
      const path = `${this.#notes}/${id}.json`;
      const text = await shelf.readText(path);
      const note = text ? readStored<Note>(text, NOTE_FORMAT, path) : undefined;
      const isSibling = note?.table === this.#note.table && note.parent === this.#note.parent;
      const isKnown = committed.snapshots?.some((each) => `${each['snapshot-id']}` === note?.snapshot);
      await (isSibling && !isKnown ? this.#remove(id) : shelf.remove([path]));
    }
  }

  async clearScratch(): Promise<void> {
    for (const path of this.#scratch.splice(0)) await rm(path, { recursive: true, force: true });
  }

  async #open(root: string): Promise<Folder> {
    const location = `${root}/${this.#id}`;
    const folder = await this.#place.shelf.draftPath(pathOf(location), this.#newScratch());
    await explainingFile('write', folder, mkdir(folder, { recursive: true }));
    return { folder, location };
  }

  #newScratch(): string {
    const path = this.#context.bench.scratchPath();
    this.#scratch.push(path);
    return path;
  }

  async #remove(id: string): Promise<void> {
    const { shelf } = this.#place;
    for (const root of Object.values(this.#roots)) {
      const folder = `${pathOf(root)}/${id}`;
      await shelf.abandon?.(folder, () => true);
      await shelf.remove([...(await shelf.list(folder)).map((name) => `${folder}/${name}`), folder]);
    }
    await shelf.remove([`${this.#notes}/${id}.json`]);
  }
}

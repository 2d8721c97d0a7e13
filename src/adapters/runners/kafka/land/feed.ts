// One stream's changes since its last delivery, and its place in the topic.
import { isUtf8 } from 'node:buffer';
import { createHash, randomUUID } from 'node:crypto';
import { rm, writeFile } from 'node:fs/promises';
import { counted, FluidError, listed, type RunContext, type SourceField, type Stream } from '../../../../api/index.js';
import type { Offsets, Topic } from '../cluster/cluster.js';
import { latestOf } from '../cluster/ranges.js';
import type { Message } from '../cluster/records.js';
import type { Row } from '../decode/decoder.js';
import { exactNumber, spellExactly, Unusable } from '../decode/exact.js';
import { type Change, columnsOf, keyOf } from './changes.js';
import { checkpointOf, type Place, placeIn } from './place.js';
import { unavailableIn } from './unavailable.js';

/** The key that marks a delete among the lines. No message can know it. */
const DELETED = `deleted_${randomUUID().replaceAll('-', '')}`;
const MOST_INCOMPLETE = 10_000;
const QUOTED_BYTES = 1 << 20;

/** Columns that are filled where the expose declares them. */
const ABOUT_MESSAGE: Readonly<Record<string, (message: Message) => unknown>> = {
  _kafka_partition: ({ partition }) => partition,
  _kafka_offset: ({ offset }) => exactNumber(offset),
  _kafka_timestamp: ({ timestamp }) => (timestamp < 0n ? null : new Date(Number(timestamp)).toJSON()),
};

/** On one line. What is text stays text, so that the hooks find what is personal in it. */
function quoted(bytes: Buffer): string {
  const kept = bytes.subarray(0, QUOTED_BYTES);
  const escaped = (each: string): string => `\\x${each.charCodeAt(0).toString(16).padStart(2, '0')}`;
  const text = isUtf8(kept)
    ? kept.toString().replace(/\p{Cc}/gu, escaped)
    : kept.toString('latin1').replace(/[^ -~]/g, escaped);
  return kept.length < bytes.length ? `${text}…` : text;
}

export class Feed {
  readonly stream: Stream;
  /** Where it began. Several feeds of one topic may have begun at different offsets. */
  readonly from: Offsets;
  /** The characters of the rows that wait. */
  size = 0;
  readonly #context: RunContext;
  readonly #tables: Place['tables'];
  readonly #incomplete: Set<string>;
  readonly #lacking = new Set<string>();
  readonly #added: readonly SourceField[];
  readonly #fields = new Map<string, SourceField>();
  #lastFields: readonly SourceField[] | undefined;
  #lines: string[] = [];
  #hasUntyped = false;
  #truncates = false;
  #mayHoldRows: boolean;
  #unkeyed = 0;

  constructor(context: RunContext, stream: Stream, from: Offsets, tables: Place['tables'] = {}) {
    this.#context = context;
    this.stream = stream;
    this.from = from;
    this.#tables = tables;
    this.#incomplete = new Set(placeIn(stream.checkpoint)?.incomplete);
    this.#mayHoldRows = (stream.checkpoint ?? stream.reached) !== undefined;
    this.#added = stream.columns.filter(({ name }) => Object.hasOwn(ABOUT_MESSAGE, name));
  }

  get rows(): number {
    return this.#lines.length;
  }

  get hasChanges(): boolean {
    return this.#lines.length > 0 || this.#truncates;
  }

  get isComplete(): boolean {
    return this.#incomplete.size === 0;
  }

  add(change: Change, message: Message): void {
    if (change.is === 'unkeyed') this.#unkeyed++;
    else if (change.is === 'truncate') {
      this.#clear();
      this.#incomplete.clear();
      this.#truncates = this.#mayHoldRows;
    } else if (this.#isWhole(change.row, change.is === 'delete')) {
      const { row, schema } = change;
      const fields = schema && columnsOf(schema);
      if (fields !== this.#lastFields) for (const field of fields ?? []) this.#fields.set(field.name, field);
      this.#lastFields = fields;
      this.#hasUntyped ||= fields === undefined && change.is === 'upsert';
      const own: Row = this.#added.length > 0 || change.is === 'delete' ? { ...row } : row;
      for (const { name } of this.#added) own[name] = ABOUT_MESSAGE[name]?.(message);
      if (change.is === 'delete') own[DELETED] = true;
      this.#push(spellExactly(own));
    }
  }

  /** A line that is not JSON, which the write path rejects as it does one of a file. `fault` begins with a word. */
  addMalformed(fault: string, bytes: Buffer | null): void {
    this.#push(bytes ? `${fault}: ${quoted(bytes)}` : fault);
  }

  #push(line: string): void {
    this.#lines.push(`${line}\n`);
    this.size += line.length + 1;
  }

  /** A row that lacks a value is held back, and owed until a later change to its key makes up for it. */
  #isWhole(row: Row, isDelete: boolean): boolean {
    const lacking = isDelete ? [] : unavailableIn(row);
    if (lacking.length === 0 && this.isComplete) return true;
    if (this.stream.key.length === 0) throw new Unusable(`it lacks the unchanged value of ${listed(lacking)}`);
    const key = createHash('sha256').update(keyOf(row, this.stream)).digest('base64url').slice(0, 22);
    if (lacking.length === 0) this.#incomplete.delete(key);
    else this.#incomplete.add(key);
    for (const column of lacking) this.#lacking.add(column);
    if (this.#incomplete.size > MOST_INCOMPLETE) throw this.incompleteError();
    return lacking.length === 0;
  }

  incompleteError(): FluidError {
    return new FluidError(
      'load-refused',
      `The last change to ${counted(this.#incomplete.size, 'row')} of ${this.stream.name} came without the value of ${listed([...this.#lacking]) || 'a column'}, which PostgreSQL does not log while it is unchanged, and did not land. Set REPLICA IDENTITY FULL on the table, and then update those rows or load it all again with --full-refresh.`,
    );
  }

  #clear(): void {
    this.#lines = [];
    this.size = 0;
    this.#fields.clear();
    this.#lastFields = undefined;
    this.#hasUntyped = false;
    this.#truncates = false;
  }

  /** Lands what waits, with these offsets as its checkpoint. */
  async land({ id: topicId }: Topic, reached: Offsets): Promise<void> {
    const { stream, from } = this;
    const context = this.#context;
    const offsets = reached.map((offset, partition) => latestOf([offset, from[partition]]));
    const path = context.scratchPath();
    await writeFile(path, this.#lines.join(''));
    const isTyped = this.#fields.size > 0 && !this.#hasUntyped;
    const rows = {
      files: this.rows > 0 ? [{ path, label: stream.name }] : [],
      settings: { format: 'jsonl' },
      fields: isTyped ? [...this.#fields.values(), ...this.#added] : undefined,
      ...{ bytes: this.size, bookkeeping: DELETED, deletedBy: DELETED, truncates: this.#truncates },
    };
    const place = { topicId, offsets, tables: this.#tables, incomplete: [...this.#incomplete] };
    this.#mayHoldRows ||= this.rows > 0;
    this.#clear();
    await context.land(stream.name, rows, checkpointOf(place));
    // A full refresh reads its files again when it publishes them.
    if (!context.startsOver) await rm(path);
    if (this.#unkeyed > 0)
      context.log(
        'warn',
        `Passed over ${counted(this.#unkeyed, 'delete')} in ${stream.name}, since ${stream.expose} has no primary key.`,
      );
    this.#unkeyed = 0;
  }
}

// Takes one topic to the streams that it feeds, in micro-batches.
import { counted, FluidError, listed, type RunContext } from '../../../../api/index.js';
import type { Cluster, Offsets, Topic } from '../cluster/cluster.js';
import { rangesOf } from '../cluster/ranges.js';
import type { Message } from '../cluster/records.js';
import type { Decoder } from '../decode/decoder.js';
import { Undecodable, Unusable } from '../decode/exact.js';
import { flagOption, numberOption } from '../options.js';
import type { Change } from './changes.js';
import type { Feed } from './feed.js';
import { gapError, gapIn } from './place.js';

const BATCH_ROWS = 100_000;
const BATCH_CHARACTERS = 32 << 20;
/** Under `--follow`, how long a row waits for others. */
const LINGER_MILLISECONDS = 1000;

export interface Route {
  readonly cluster: Cluster;
  readonly topic: Topic;
  readonly decoder: Decoder;
  readonly feeds: readonly Feed[];
  /** What a message means for each feed. It may throw `Undecodable`. */
  changesIn(message: Message): readonly (readonly [Feed, Change])[];
}

interface Step {
  readonly until?: Offsets;
  /** Asked after each message. */
  stopsWhen?(): boolean;
  /** How long a broker that has nothing may wait for a message. */
  readonly waitMilliseconds?: number;
}

export class Pump {
  readonly route: Route;
  readonly #context: RunContext;
  readonly #batchRows: number;
  readonly #skips: boolean;
  readonly #offsets: bigint[];
  #faults: string[] = [];
  #waitingSince: number | undefined;

  constructor(context: RunContext, route: Route) {
    this.#context = context;
    this.route = route;
    this.#batchRows = numberOption(context, 'batch_size', BATCH_ROWS);
    this.#skips = flagOption(context, 'skip_undecodable');
    this.#offsets = route.topic.starts.map(
      (start, partition) =>
        route.feeds.map(({ from }) => from[partition] ?? start).sort((a, b) => Number(a - b))[0] ?? start,
    );
  }

  hasReached(until: Offsets): boolean {
    return rangesOf(this.#offsets, until).length === 0;
  }

  /** Looks at the topic again, and takes on its new partitions. */
  async refresh(): Promise<Topic> {
    const { cluster, topic } = this.route;
    const now = await cluster.describe(topic.name);
    if (now === undefined) throw gapError(`The topic ${topic.name} has been deleted.`);
    const gap = gapIn(now, { topicId: topic.id, offsets: this.#offsets });
    if (gap) throw gapError(gap);
    this.#offsets.push(...now.starts.slice(this.#offsets.length));
    return now;
  }

  /** Fetches once, and lands each batch that fills. Gives whether it got further. */
  async step({ until, stopsWhen, waitMilliseconds = 250 }: Step): Promise<boolean> {
    const { cluster, topic, decoder, feeds } = this.route;
    this.#context.signal.throwIfAborted();
    const before = this.#offsets.join();
    const fetched = await cluster.fetch(topic, rangesOf(this.#offsets, until), waitMilliseconds);
    if (fetched === undefined) {
      await this.refresh();
      await this.#context.sleep(waitMilliseconds);
    }
    for (const { partition, messages, next } of fetched ?? []) {
      await decoder.prepare(messages, { isLenient: this.#skips });
      for (const message of messages) {
        const fault = this.#take(message);
        if (fault) await this.#stopAt(fault);
        this.#offsets[partition] = message.offset + 1n;
        if (stopsWhen?.()) return true;
        if (this.#isFull()) await this.land();
      }
      this.#offsets[partition] = next;
    }
    if (feeds.some(({ hasChanges }) => hasChanges)) this.#waitingSince ??= performance.now();
    if (this.#context.follow && performance.now() - (this.#waitingSince ?? Infinity) > LINGER_MILLISECONDS)
      await this.land();
    return this.#offsets.join() !== before;
  }

  #isFull(): boolean {
    const { feeds } = this.route;
    return (
      feeds.some(({ rows }) => rows >= this.#batchRows) ||
      feeds.reduce((sum, { size }) => sum + size, 0) >= BATCH_CHARACTERS
    );
  }

  /** Gives what is wrong with a message that must not be passed over. */
  #take(message: Message): string | undefined {
    const { partition, offset, key, value } = message;
    const { feeds } = this.route;
    const isNewTo = ({ from }: Feed): boolean => offset >= (from[partition] ?? 0n);
    try {
      for (const [feed, change] of this.route.changesIn(message)) if (isNewTo(feed)) feed.add(change, message);
      return undefined;
    } catch (error) {
      if (!(error instanceof Undecodable)) throw error;
      const fault = `partition ${partition}, offset ${offset} (${error.message})`;
      if (error instanceof Unusable && !this.#skips) return fault;
      this.#faults.push(fault);
      // Among several tables it may be any one's, and another's hooks would not know what is personal in it.
      for (const feed of feeds.filter(isNewTo)) feed.addMalformed(fault, feeds.length === 1 ? (value ?? key) : null);
      return undefined;
    }
  }

  async #stopAt(fault: string): Promise<never> {
    await this.land();
    throw new FluidError(
      'load-refused',
      `A message of ${this.route.topic.name} cannot be used: ${fault}. To reject such messages as malformed rows and go on, set ${this.#context.engine}.skip_undecodable.`,
    );
  }

  /** Lands the feeds that have changes. At the end of a run the others too, so that their offsets move on. */
  async land({ isLast = false } = {}): Promise<void> {
    const { topic, feeds } = this.route;
    if (this.#faults.length > 0)
      this.#context.log(
        'warn',
        `Could not decode ${counted(this.#faults.length, 'message')} of ${topic.name}: ${listed(this.#faults, 20)}.`,
      );
    this.#faults = [];
    this.#waitingSince = undefined;
    for (const feed of feeds) if (isLast || feed.hasChanges) await feed.land(topic, this.#offsets);
  }
}

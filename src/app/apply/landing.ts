import type { Holding, Sink } from '../../api/sink.js';
import type { Commit, StreamPlace } from '../../core/model/commit.js';
import type { Dataset } from '../../core/model/contract.js';
import { isMerging } from '../../core/model/recipe.js';
import type { Window } from '../../core/runs/sifting.js';
import type { PreparedHook } from '../../core/runs/staging.js';
import { startStream } from '../../core/runs/tally.js';
import { commitParts } from './commit.js';
import { emptyPart, type Part } from './delivery.js';
import type { Destination } from './destination.js';
import { prepareHooks } from './hooks.js';
import { type Attempt, isReplacing, modeOf, movesRows, placeKey, refuseLoad } from './job.js';
import { type CursorColumn, cursorAt, cursorColumn, windowOf } from './places.js';
import { reconcile } from './reconcile.js';
import { holdToHistory } from './watch.js';

/** One expose while a build writes it: stage, audit, publish, record. */
export class Landing {
  readonly attempt: Attempt;
  readonly dataset: Dataset;
  readonly destination: Destination;
  readonly sink: Sink;
  readonly hooks: readonly PreparedHook[];
  readonly cursor: CursorColumn | undefined;
  readonly merges: boolean;
  holding: Holding;
  #isTruncating = false;
  readonly #wasEmpty: boolean;
  readonly #windows = new Map<string, Window | undefined>();
  readonly #pending: Part[] = [];
  readonly #delivered = new Set<string>();

  private constructor(
    attempt: Attempt,
    destination: Destination,
    sink: Sink,
    holding: Holding,
    hooks: readonly PreparedHook[],
  ) {
    this.attempt = attempt;
    this.dataset = destination.dataset;
    this.destination = destination;
    this.sink = sink;
    this.holding = holding;
    this.#wasEmpty = !holding.hasRows;
    this.hooks = hooks;
    this.cursor = cursorColumn(attempt, this.dataset);
    this.merges = isMerging(modeOf(attempt.recipe));
  }

  /** Whether its rows take the place of all that is held: those of the run, when the last has come, or those after a truncation. */
  get replaces(): boolean {
    return this.#isTruncating || isReplacing(this.attempt.recipe, this.attempt.intent);
  }

  /** The caller closes it. */
  static async open(attempt: Attempt, dataset: Dataset, streams: readonly string[]): Promise<Landing> {
    const destination = attempt.destinations.get(dataset);
    if (destination === undefined) throw new TypeError(`${dataset.name} is no output of ${attempt.recipe.id}.`);
    const hooks = movesRows(attempt.intent) ? await prepareHooks(attempt, dataset) : [];
    const sink = await destination.connect(attempt.bench, attempt.signal);
    try {
      const landing = new Landing(
        attempt,
        destination,
        sink,
        await reconcile(attempt, dataset, sink, destination.label),
        hooks,
      );
      for (const stream of streams) landing.#start(stream);
      return landing;
    } catch (error) {
      await sink.close();
      throw error;
    }
  }

  #start(stream: string): void {
    const { journal } = this.attempt;
    const place = this.replaces ? undefined : this.placeOf(stream);
    const cursor = cursorAt(place, this.cursor);
    this.#windows.set(stream, this.cursor && windowOf(this.attempt, this.cursor, stream, cursor));
    const earlier = journal.streamsOf(this.dataset.name).find(({ name }) => name === stream);
    // A replace that is tried again takes the place of its own rows too.
    if (earlier === undefined || this.replaces)
      journal.setStream(startStream(stream, this.dataset.name, cursor, place?.checkpoint));
    journal.destinations.add(this.destination.label);
  }

  placeKey(stream: string): string {
    return placeKey(this.attempt.recipe, stream);
  }

  placeOf(stream: string): StreamPlace | undefined {
    const { streams = {} }: Partial<Commit> = this.holding.commit ?? {};
    return streams[this.placeKey(stream)];
  }

  /** Whether all that is held has come from other streams, in this attempt. */
  holdsNothingOf(stream: string): boolean {
    return this.#wasEmpty && this.placeOf(stream) === undefined;
  }

  /** As it was when the attempt started. */
  windowOf(stream: string): Window | undefined {
    return this.#windows.get(stream);
  }

  async add(part: Part): Promise<void> {
    this.#delivered.add(part.stream);
    if (this.replaces) {
      const kept = this.#pending.splice(0).filter(({ stream }) => !part.truncates || stream !== part.stream);
      this.#pending.push(...kept, part);
    } else if (part.truncates) await this.#truncate(part);
    else await commitParts(this, [part], { isFinal: part.isWhole });
  }

  async #truncate(part: Part): Promise<void> {
    if (Object.keys(this.holding.commit?.streams ?? {}).some((key) => key !== this.placeKey(part.stream)))
      refuseLoad(
        `${part.stream} was emptied at its source, and ${this.destination.label} also holds the rows of other streams. Load them all again with --full-refresh.`,
      );
    this.#isTruncating = true;
    try {
      await commitParts(this, [part], { isFinal: part.isWhole });
    } finally {
      this.#isTruncating = false;
    }
  }

  /** A stream of which nothing came has had an empty delivery. */
  async finish(): Promise<void> {
    const silent = [...this.#windows.keys()].filter((stream) => !this.#delivered.has(stream)).map(emptyPart);
    const parts = [...this.#pending.splice(0), ...silent];
    if (parts.length > 0) await commitParts(this, parts, { isFinal: true });
    const { journal } = this.attempt;
    const open = journal.streamsOf(this.dataset.name).filter(({ state }) => state === 'running');
    await holdToHistory(this.attempt, open, { isLive: true });
    for (const stream of open) journal.setStream({ ...stream, state: 'succeeded' });
  }
}

/** Runs work on the landings of several exposes, all of which are reconciled first. */
export async function withLandings<T>(
  attempt: Attempt,
  streams: ReadonlyMap<Dataset, readonly string[]>,
  work: (landings: ReadonlyMap<Dataset, Landing>) => Promise<T>,
): Promise<T> {
  const landings = new Map<Dataset, Landing>();
  try {
    for (const [dataset, names] of streams) landings.set(dataset, await Landing.open(attempt, dataset, names));
    return await work(landings);
  } finally {
    for (const { sink } of landings.values()) await sink.close();
  }
}

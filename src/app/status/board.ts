// The promoted products of one state, held in memory and brought up to date at each reading.
import type { StateAddress } from '../../api/state.js';
import type { Served, State } from '../../api/status-store.js';
import { readOffers } from '../../core/formats/offers/read-offers.js';
import { readStewardship } from '../../core/formats/offers/stewardship.js';
import { groupBy } from '../../core/model/group-by.js';
import type { Promotion } from '../../core/model/promotion.js';
import { createTurns } from '../../core/model/turns.js';
import { type Promoted, type Standing, standingOf } from '../../core/status/standing.js';
import type { Products } from '../../core/status/status.js';
import { type KeptOpen, keepOpen } from '../kept-open.js';
import type { Services } from '../services.js';
import { environmentOf, type StateOptions } from '../state.js';
import { readPromoted } from './revision.js';

/** The products at one moment. A contract is parsed only when its product is asked for. */
export interface Snapshot extends Products {
  readonly promotions: readonly Promotion[];
  all(): Standing[];
}

export interface Board extends KeptOpen<State> {
  /** It shows all that was stored before the call. While nothing changes, it gives the same object. */
  read(): Promise<Snapshot>;
}

interface Entry extends Served {
  promoted?: Promoted | undefined;
  standing?: Standing;
}

function standingIn(entry: Entry): Standing {
  if (entry.promoted === undefined) {
    const contract = readPromoted(entry.promotion);
    entry.promoted = {
      promotion: entry.promotion,
      contract,
      offers: readOffers(contract),
      stewardship: readStewardship(contract),
    };
  }
  entry.standing ??= standingOf(entry.promoted, entry.facts, entry.incidents);
  return entry.standing;
}

function snapshotOf(all: Iterable<Entry>): Snapshot {
  const entries = [...all].sort((a, b) => b.promotion.major - a.promotion.major);
  const byId = groupBy(entries, ({ promotion }) => promotion.product);
  const uses = entries.flatMap((entry) => entry.promotion.consumes.map((id) => ({ id, entry })));
  const byInput = groupBy(uses, ({ id }) => id);
  return {
    promotions: entries.map(({ promotion }) => promotion),
    all: () => entries.map(standingIn),
    withId: (id) => byId.get(id)?.map(standingIn) ?? [],
    consumersOf: (id) => byInput.get(id)?.map(({ entry }) => standingIn(entry)) ?? [],
  };
}

/** It creates no state, and finds one that comes later. */
export function openBoard(address: StateAddress, { env }: StateOptions, services: Services): Board {
  const state = keepOpen(() => services.openState(address, { creates: false }));
  const entries = new Map<string, Entry>();
  const inTurn = createTurns();
  let source: State | undefined;
  let tick = 0;
  let snapshot = snapshotOf([]);
  let next: Promise<Snapshot> | undefined;

  async function refresh(store: State | undefined): Promise<Snapshot> {
    if (store !== source) {
      [source, tick, snapshot] = [store, 0, snapshotOf([])];
      entries.clear();
    }
    const changes = await store?.changesSince(environmentOf(env), tick);
    if (changes === undefined || changes.products.length === 0) return snapshot;
    for (const { key, served } of changes.products) {
      const name = `${key.major} ${key.product}`;
      const known = entries.get(name);
      const isSame = known?.promotion.number === served?.promotion.number;
      if (served === undefined) entries.delete(name);
      else
        entries.set(
          name,
          known && isSame ? { ...served, promotion: known.promotion, promoted: known.promoted } : served,
        );
    }
    [tick, snapshot] = [changes.tick, snapshotOf(entries.values())];
    return snapshot;
  }

  /** All who ask before it starts share one query. It lets the requests that have already arrived join it. */
  async function read(): Promise<Snapshot> {
    await new Promise((resolve) => setImmediate(resolve));
    next = undefined;
    return state.use(refresh);
  }

  return { read: () => (next ??= inTurn(read)), use: state.use, close: () => inTurn(state.close) };
}

/** Runs work with the products as they are now. */
export async function withBoard<T>(
  address: StateAddress,
  options: StateOptions,
  services: Services,
  work: (snapshot: Snapshot) => T | Promise<T>,
): Promise<T> {
  const board = openBoard(address, options, services);
  return board
    .read()
    .then(work)
    .finally(() => board.close());
}

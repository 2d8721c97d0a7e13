// What a gateway serves: the files that it was given and, wherever a product is promoted, that revision in their place.
import type { StateAddress } from '../../api/state.js';
import { asFinding, FluidError } from '../../core/diagnostics/errors.js';
import { groupBy } from '../../core/model/group-by.js';
import type { Offer } from '../../core/model/offer.js';
import type { Promotion } from '../../core/model/promotion.js';
import type { RuntimeView } from '../../core/model/runtime-view.js';
import type { ProductStatus } from '../../core/model/status.js';
import { createTurns } from '../../core/model/turns.js';
import type { Standing } from '../../core/status/standing.js';
import { statusOf } from '../../core/status/status.js';
import { viewOf } from '../../core/status/view/view.js';
import { readLeniently } from '../index-tree.js';
import type { Services } from '../services.js';
import { productKey, stateAddress } from '../state.js';
import { type Board, openBoard, type Snapshot } from '../status/board.js';
import type { GatewayOptions } from './gateway-types.js';
import { type Loaded, requireSound, watchContracts } from './offerings.js';
import { fileOf, loadRevision } from './revisions.js';

export interface Serves {
  /** The same array for as long as the same revisions and files are served. */
  readonly loaded: readonly Loaded[];
  /** Both are undefined for what is not promoted. */
  statusOf(offer: Offer, now: Date): ProductStatus | undefined;
  viewOf(offer: Offer, now: Date): RuntimeView | undefined;
}

export interface Watch {
  read(): Promise<Serves>;
  /** Never rejects. */
  close(): Promise<void>;
}

/** A promotion, with the place on this machine from which its paths start. */
interface Placed {
  readonly promotion: Promotion;
  readonly file: string;
  readonly snapshot: Snapshot;
}

/** A `shared` board stands for the state of the working folder, and stays open. */
export function watchServed(
  paths: readonly string[],
  options: GatewayOptions,
  services: Services,
  shared?: Board,
): Watch {
  const { files } = services;
  if ((paths.length === 0) !== (options.promoted ?? false))
    throw new FluidError('usage', 'Either name contracts or folders, or give --promoted for every promoted product.');
  const contracts = watchContracts(paths, options, services);
  const addresses = new Map<string | undefined, StateAddress>();
  const boards = new Map<string, Board>();
  const revisions = new WeakMap<Promotion, Loaded>();
  const failures = new Map<Board, string>();
  const inTurn = createTurns();
  let last: { readonly inputs: readonly unknown[]; readonly serves: Serves } | undefined;

  async function boardOf(file: string | undefined): Promise<Board> {
    const address = addresses.get(file) ?? (await stateAddress(file, options, services));
    addresses.set(file, address);
    const name = address.url ?? address.folder;
    const board = boards.get(name) ?? openBoard(address, options, services);
    boards.set(name, board);
    return board;
  }

  /** Without its state, a blocked product would pass for one that was never promoted. */
  async function snapshotOf(board: Board): Promise<Snapshot | FluidError> {
    const read = await board.read().catch(asFinding);
    if (!(read instanceof FluidError)) failures.delete(board);
    else if (failures.get(board) !== read.message) {
      failures.set(board, read.message);
      if (last) options.onNotice?.(`The state cannot be read, so its products are not served. ${read.message}`);
    }
    return read;
  }

  function load({ promotion, file }: Placed): Loaded {
    const known = revisions.get(promotion);
    if (known?.file === file) return known;
    const loaded = loadRevision(promotion, file, options, services);
    if (last && loaded.error) options.onNotice?.(`${promotion.product} is not served. ${loaded.error.message}`);
    revisions.set(promotion, loaded);
    return loaded;
  }

  /** An edit may have changed the id or the major version, or spoilt the file, so it is also known by its place. */
  function placeAll(own: readonly Loaded[], snapshot: Snapshot): (Placed | Loaded)[] {
    const byFile = groupBy(snapshot.promotions, ({ file }) => files.label(file));
    const byId = groupBy(snapshot.promotions, ({ product }) => product);
    return own.flatMap((each): (Placed | Loaded)[] => {
      const contract =
        each.offers[0]?.contract ??
        (byId.size > 0 ? readLeniently(each.text ?? '', each.file, each.settings) : undefined);
      const namesakes = byId.get(contract?.id ?? '') ?? [];
      const major = contract && productKey(contract, options.env).major;
      const found = byFile.get(each.file) ?? namesakes.filter((promotion) => promotion.major === major);
      if (found.length > 0) return found.map((promotion) => ({ promotion, file: each.file, snapshot }));
      const problem = `${contract?.id} is promoted, and this major version of it is not.`;
      return [
        namesakes.length === 0 ? each : { ...each, offers: [], error: new FluidError('unknown-product', problem) },
      ];
    });
  }

  function assemble(groups: readonly (readonly [own: readonly Loaded[], snapshot: Snapshot | FluidError])[]): Serves {
    const all = groups.flatMap(([own, snapshot]): (Placed | Loaded)[] => {
      if (snapshot instanceof FluidError) {
        if (last === undefined) throw snapshot;
        return own.map((each) => ({ ...each, offers: [], error: snapshot }));
      }
      if (!options.promoted) return placeAll(own, snapshot);
      return snapshot.promotions.map((promotion) => ({
        promotion,
        file: fileOf(promotion, options, services),
        snapshot,
      }));
    });
    const placeOf = new Map<Offer, Placed>();
    const once = groupBy(all, (each) => ('promotion' in each ? each.promotion : each));
    const fresh = [...once.values()].map(([each]) => {
      if (!('promotion' in each)) return each;
      const loaded = load(each);
      for (const offer of loaded.offers) placeOf.set(offer, each);
      return loaded;
    });
    const before = last?.serves.loaded;
    const asking =
      <T>(ask: (standing: Standing, snapshot: Snapshot, now: Date) => T) =>
      (offer: Offer, now: Date): T | undefined => {
        const { promotion, snapshot } = placeOf.get(offer) ?? {};
        const standing = promotion && snapshot?.withId(promotion.product).find((each) => each.promotion === promotion);
        return snapshot && standing && ask(standing, snapshot, now);
      };
    return {
      loaded: before?.length === fresh.length && fresh.every((each, at) => each === before[at]) ? before : fresh,
      statusOf: asking(statusOf),
      viewOf: asking(viewOf),
    };
  }

  async function refresh(): Promise<Serves> {
    const loaded = await contracts();
    const byBoard = new Map<Board, Loaded[]>(options.promoted ? [[shared ?? (await boardOf(undefined)), []]] : []);
    for (const each of loaded) {
      const board = await boardOf(each.file);
      byBoard.get(board)?.push(each) ?? byBoard.set(board, [each]);
    }
    const groups = await Promise.all([...byBoard].map(async ([board, own]) => [own, await snapshotOf(board)] as const));
    const inputs = [loaded, ...groups.map(([, snapshot]) => snapshot)];
    if (!last || inputs.some((each, at) => each !== last?.inputs[at])) last = { inputs, serves: assemble(groups) };
    return last.serves;
  }

  return {
    read: () => inTurn(refresh),
    close: async () => void (await Promise.all([...boards.values()].map((board) => board.close()))),
  };
}

/** What would be served now, for a command that looks once. */
export async function readServed(
  paths: readonly string[],
  options: GatewayOptions,
  services: Services,
): Promise<{ readonly offers: Offer[]; readonly statusOf: Serves['statusOf'] }> {
  const watch = watchServed(paths, options, services);
  const { loaded, statusOf } = await watch.read().finally(() => watch.close());
  return { offers: requireSound(loaded, paths, options, services), statusOf };
}

// What a server holds of one state and environment.
import type { Ledger } from '../../api/ledger.js';
import type { Promotion } from '../../core/model/promotion.js';
import { remember } from '../../core/model/remember.js';
import { createTurns } from '../../core/model/turns.js';
import { keepViews } from '../../core/status/kept-views.js';
import { type KeptOpen, keepOpen } from '../kept-open.js';
import type { GatewayOptions } from '../serve/gateway-types.js';
import type { Loaded } from '../serve/offerings.js';
import { fileOf, loadRevision } from '../serve/revisions.js';
import type { Services } from '../services.js';
import { stateAddress } from '../state.js';
import { type Board, openBoard } from '../status/board.js';

export interface Live {
  readonly options: GatewayOptions;
  /** Wherever a contract's file lies, these keep to the server's state. */
  readonly services: Services;
  readonly board: Board;
  readonly ledger: KeptOpen<Ledger>;
  readonly viewOf: ReturnType<typeof keepViews>;
  loadedOf(promotion: Promotion): Loaded;
  /** For the work of requests that opens an engine, so that a crowd opens one at a time. */
  inTurn<T>(work: () => Promise<T>): Promise<T>;
  /** Never rejects. */
  close(): Promise<void>;
}

export async function openLive(options: GatewayOptions, given: Services): Promise<Live> {
  const address = await stateAddress(undefined, options, given);
  const services: Services = {
    ...given,
    openState: (_, how) => given.openState(address, how),
    openLedger: (_, how) => given.openLedger(address, how),
  };
  const board = openBoard(address, options, services);
  const ledger = keepOpen(() => services.openLedger(address, { creates: false }));
  return {
    ...{ options, services, board, ledger },
    viewOf: keepViews(),
    loadedOf: remember((promotion) => loadRevision(promotion, fileOf(promotion, options, services), options, services)),
    inTurn: createTurns(),
    close: async () => void (await Promise.all([board.close(), ledger.close()])),
  };
}

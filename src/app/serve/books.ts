// Writes decisions to the audit trail, and reserves the tokens of answers.
import type { Ledger, LedgerEntry } from '../../api/ledger.js';
import type { StateAddress } from '../../api/state.js';
import { asFinding } from '../../core/diagnostics/errors.js';
import type { AuditRecord, Caller } from '../../core/model/access.js';
import { groupAlike } from '../../core/model/group-by.js';
import type { Offer } from '../../core/model/offer.js';
import { shortened } from '../../core/model/wording.js';
import type { Narrowing } from '../../core/policy/decide.js';
import { type KeptOpen, keepOpen } from '../kept-open.js';
import type { Services } from '../services.js';
import { productKey, stateAddress } from '../state.js';
import type { GatewayOptions } from './gateway-types.js';
import { Refusal, type Visit } from './visit.js';

export type Outcome = Pick<
  AuditRecord['payload'],
  'decision' | 'reason' | 'tool' | 'argumentSummary' | 'rows' | 'tokens'
>;

export interface Books {
  /** Undefined once it is kept. Otherwise, why the answer must not leave. */
  record(
    outcome: Outcome,
    caller: Caller,
    offers: readonly Offer[],
    statusOf?: Visit['statusOf'],
  ): Promise<Refusal | undefined>;
  close(): Promise<void>;
}

const claimed = (text: string | undefined): string | null => (text === undefined ? null : shortened(text, 200));

/** `home` is the contract whose state takes the calls that are about no expose. */
export function openBooks(
  home: string | undefined,
  narrowing: Narrowing,
  options: GatewayOptions,
  services: Services,
): Books {
  const addresses = new Map<string | undefined, StateAddress>();
  const ledgers = new Map<string, KeptOpen<Ledger>>();
  const digests = new WeakMap<Offer, string>();
  const isNarrowed = [narrowing.models, narrowing.useCases].some(({ allowed, denied }) => allowed || denied.length > 0);

  function digestOf(offer: Offer): string {
    if (!digests.has(offer)) {
      const { restrictions, masks, ...rest } = offer.access;
      const ofColumns = offer.dataset.columns.map((column) => [
        column.name,
        column.classification,
        column.tags,
        masks.get(column),
      ]);
      const named = restrictions.map((each) => ({ ...each, columns: each.columns.map(({ name }) => name) }));
      digests.set(offer, `sha256:${services.sha256(JSON.stringify([rest, named, ofColumns, narrowing]))}`);
    }
    return digests.get(offer) ?? '';
  }

  function write(address: StateAddress, entries: readonly LedgerEntry[]): ReturnType<Ledger['recordAccess']> {
    const key = JSON.stringify(address);
    const kept = ledgers.get(key) ?? keepOpen(() => services.openLedger(address, { creates: true }));
    ledgers.set(key, kept);
    return kept.use(async (ledger) => {
      if (ledger === undefined) throw new TypeError('The ledger was not created.');
      return ledger.recordAccess(entries);
    });
  }

  async function keep(address: StateAddress, entries: readonly LedgerEntry[]): Promise<Refusal | undefined> {
    const excess = await write(address, entries);
    if (excess) {
      const reason = `token-budget-exceeded (${excess.used} of ${excess.entry.tokensPerDay} used today)`;
      return new Refusal('TokenBudgetExceeded', reason, "The answer would pass the expose's tokens for this UTC day.");
    }
    const root = services.variables.FLUID_AUDIT_ROOT;
    for (const { record } of root ? entries : [])
      await services.files.write(
        `${root}/${record.timestamp_utc.replace(/\W/g, '')}_${services.newId()}_data_access.json`,
        [JSON.stringify(record)],
      );
    return undefined;
  }

  return {
    async record(outcome, caller, offers, statusOf) {
      const [timestamp, runId] = [services.now().toISOString(), services.newId()];
      const entryOf = (offer: Offer | undefined): LedgerEntry => ({
        key: offer && productKey(offer.contract, options.env),
        tokensPerDay: offer?.access.tokensPerDay,
        record: {
          event: 'data_access',
          timestamp_utc: timestamp,
          payload: {
            ...outcome,
            tool: shortened(outcome.tool, 200),
            productId: offer?.contract.id ?? null,
            exposeId: offer?.dataset.name ?? null,
            modelId: claimed(caller.model),
            useCase: claimed(caller.useCase),
            principal: claimed(caller.principals[0]),
            principals: caller.principals.map((name) => shortened(name, 200)),
            authKind: caller.authKind,
            callerJurisdiction: null,
            contractPath: offer?.contract.source.file ?? null,
            policyDigest: offer ? digestOf(offer) : null,
            productStatus: offer && statusOf?.(offer)?.current,
            policySource: isNarrowed ? 'cli' : 'contract',
            runId,
          },
        },
      });
      try {
        const placed = [];
        for (const offer of offers.length > 0 ? offers : [undefined]) {
          const file = offer?.contract.source.file ?? home;
          const address = addresses.get(file) ?? (await stateAddress(file, options, services));
          addresses.set(file, address);
          placed.push({ address, entry: entryOf(offer) });
        }
        for (const alike of groupAlike(placed, ({ address }) => address)) {
          const refusal = await keep(
            alike[0].address,
            alike.map(({ entry }) => entry),
          );
          if (refusal) return refusal;
        }
        return undefined;
      } catch (error) {
        options.onNotice?.(`The audit cannot be written. ${asFinding(error).message}`);
        const isOptional =
          offers.length > 0 && offers.every(({ access }) => !access.needsAudit && access.tokensPerDay === undefined);
        return isOptional
          ? undefined
          : new Refusal('AgentPolicyDenied', 'audit-unavailable', 'The audit cannot be written, so nothing is served.');
      }
    },
    async close() {
      await Promise.all([...ledgers.values()].map((ledger) => ledger.close()));
    },
  };
}

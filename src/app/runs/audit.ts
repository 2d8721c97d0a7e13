// `audit`: the gateway's decisions, and their removal by `retention sweep`.
import type { AuditFilter, Ledger } from '../../api/ledger.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import type { AuditRecord } from '../../core/model/access.js';
import { before, parseDuration } from '../../core/model/duration.js';
import type { Services } from '../services.js';
import { type StateOptions, stateAddress } from '../state.js';
import { readTarget } from './find-product.js';
import { readCount } from './runs.js';

export interface AuditOptions extends StateOptions {
  readonly expose?: string | undefined;
  readonly decision?: AuditRecord['payload']['decision'] | undefined;
  readonly model?: string | undefined;
  readonly principal?: string | undefined;
  /** A time such as `2026-06-28T09:00Z`, in UTC unless it says otherwise, or a span before now such as `24h`. */
  readonly since?: Date | string | undefined;
  /** How many of the newest records to give: 50. */
  readonly last?: number | string | undefined;
}

const DECISIONS = ['allow', 'deny', 'tool_error'];

const TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/;

function readSince(given: Date | string, now: Date): Date {
  const text = typeof given === 'string' ? given : String(given.toJSON());
  const span = parseDuration(text);
  if (span) return before(now, span);
  const [, day, clock = '00:00', zone = 'Z'] = TIME.exec(text) ?? [];
  const moment = new Date(`${day}T${clock}${zone}`);
  // JavaScript takes 30 February for a day of March.
  if (!Number.isNaN(moment.getTime()) && new Date(`${day}`).toJSON().startsWith(`${day}`)) return moment;
  throw new FluidError(
    'usage',
    `--since must be a time such as 2026-06-28T09:00Z or a span such as 24h, not "${given}".`,
  );
}

/** Undefined where there is no store, since it creates none. */
async function withLedger<T>(
  target: string | undefined,
  options: StateOptions,
  services: Services,
  work: (ledger: Ledger, scope: Pick<AuditFilter, 'product' | 'environment'>) => Promise<T>,
): Promise<T | undefined> {
  const wanted = target === undefined ? undefined : await readTarget(target, options, services);
  const address = wanted?.address ?? (await stateAddress(undefined, options, services));
  const ledger = await services.openLedger(address, { creates: false });
  return ledger && work(ledger, { product: wanted?.id, environment: options.env }).finally(() => ledger.close());
}

/** Newest first. */
export async function audit(
  target: string | undefined,
  options: AuditOptions,
  services: Services,
): Promise<AuditRecord[]> {
  const { expose, decision, model, principal } = options;
  if (decision !== undefined && !DECISIONS.includes(decision))
    throw new FluidError('usage', `--decision must be one of ${DECISIONS.join(', ')}, not "${decision}".`);
  const since = options.since === undefined ? undefined : readSince(options.since, services.now());
  const filter = { expose, decision, model, principal, since, limit: readCount(options.last ?? 50, '--last') };
  return (await withLedger(target, options, services, (ledger, scope) => ledger.audit({ ...filter, ...scope }))) ?? [];
}

/** `hadAny` tells whether the target had records of any age. */
export async function sweepAudit(
  target: string | undefined,
  olderThan: string,
  options: StateOptions & { readonly dryRun?: boolean | undefined },
  services: Services,
): Promise<{ readonly records: number; readonly bytes: number; readonly hadAny: boolean }> {
  const span = parseDuration(olderThan);
  if (span === undefined)
    throw new FluidError('usage', `--audit-older-than must be a span such as 90d or P1Y, not "${olderThan}".`);
  const swept = await withLedger(target, options, services, async (ledger, scope) => ({
    hadAny: (await ledger.audit({ ...scope, limit: 1 })).length > 0,
    ...(await ledger.sweepAudit(scope, before(services.now(), span), { isDryRun: options.dryRun ?? false })),
  }));
  return swept ?? { records: 0, bytes: 0, hadAny: false };
}

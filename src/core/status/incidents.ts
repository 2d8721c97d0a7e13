// What a product's status makes of its last incident.
import {
  BREACH_SEVERITIES,
  type BreachChannel,
  type Incident,
  isOpen,
  isTrouble,
  type StatusAlert,
  type StatusChange,
} from '../model/incident.js';
import type { Promotion } from '../model/promotion.js';
import type { ProductStatus } from '../model/status.js';

/** Longer than telling a channel may take. */
const RETRY_MILLISECONDS = 120_000;
const GIVE_UP_MILLISECONDS = 86_400_000;
/** Of one incident: its first, and its newest. */
const KEPT_CHANGES = 50;

function hears({ severity }: BreachChannel, changes: readonly StatusChange[]): boolean {
  const worst = changes.some(({ status }) => status === 'blocked') ? 'critical' : 'warning';
  return BREACH_SEVERITIES.indexOf(severity) <= BREACH_SEVERITIES.indexOf(worst);
}

/**
 * The incident to store, whose `untold` are then to be told; undefined where there is nothing to do.
 * A revision that has not been checked is no recovery, so it closes nothing.
 */
export function nextIncident(
  last: Incident | undefined,
  { current, reason, causes = [] }: ProductStatus,
  channels: readonly BreachChannel[],
  now: Date,
): Incident | undefined {
  const open = last && isOpen(last) ? last : undefined;
  const told = last?.changes.at(-1);
  const retryAt = new Date(now.getTime() + RETRY_MILLISECONDS).toISOString();
  const recovers = open !== undefined && (current === 'retired' || causes.every(({ code }) => code !== 'not-checked'));
  if (isTrouble(current) ? current !== open?.changes.at(-1)?.status : recovers) {
    const [first, ...later] = open?.changes ?? [];
    const changes = [
      first ?? [],
      later.slice(2 - KEPT_CHANGES),
      { at: now.toISOString(), status: current, reason },
    ].flat();
    const untold = channels.filter((channel) => hears(channel, changes)).map(({ name }) => name);
    return {
      number: open?.number ?? (last?.number ?? 0) + 1,
      version: (open?.version ?? 0) + 1,
      changes,
      untold,
      retryAt,
      ...(open?.id !== undefined && { id: open.id }),
    };
  }
  if (!last?.untold.length || told === undefined || last.retryAt > now.toISOString()) return undefined;
  return now.getTime() - Date.parse(told.at) > GIVE_UP_MILLISECONDS
    ? undefined
    : { ...last, version: last.version + 1, retryAt };
}

export const incidentId = ({ product, major, environment }: Promotion, { id, number }: Incident): string =>
  id ?? `${product}@${major}/${environment}/${number}`;

/**
 * What becomes of a replaced major version's last incident, if it is open or a channel has yet to hear of its end.
 * It follows `latest` in the new version and keeps its id, which is PagerDuty's key.
 */
export function handOver(
  replaced: Promotion,
  last: Incident | undefined,
  latest: Incident | undefined,
): { readonly left: Incident; readonly carried: Incident } | undefined {
  if (last === undefined || (!isOpen(last) && last.untold.length === 0)) return undefined;
  return {
    left: { ...last, version: last.version + 1, untold: [], isHandedOver: true },
    carried: { ...last, id: incidentId(replaced, last), number: (latest?.number ?? 0) + 1, version: 1 },
  };
}

export function alertOf(promotion: Promotion, incident: Incident, { at, status, reason }: StatusChange): StatusAlert {
  return {
    kind: !isTrouble(status) ? 'incident_closed' : incident.changes.length > 1 ? 'incident_changed' : 'incident_opened',
    severity: status === 'blocked' ? 'error' : status === 'degraded' ? 'warn' : 'info',
    message: `${promotion.product} is ${status}. ${reason}`,
    product_id: promotion.product,
    environment: promotion.environment,
    incident_id: incidentId(promotion, incident),
    status,
    timestamp: at,
  };
}

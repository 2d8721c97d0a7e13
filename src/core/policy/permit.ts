// Whether a caller may take an action on a product, by its grants and its status.
import type { Caller } from '../model/access.js';
import { type AgentPermissions, READING, RISK_TIERS, tierOf } from '../model/permissions.js';
import type { ProductStatus } from '../model/status.js';
import { type Denial, deny } from './denial.js';
import { isAimedAt, isNamedIn } from './sight.js';

/** A denial beats a grant. A caller that grants name has those, and not the default. */
export function ofPermissions(permissions: AgentPermissions, action: string, caller: Caller): Denial | undefined {
  if (permissions.denials.some((denial) => isAimedAt(denial, caller) && (denial.actions?.includes(action) ?? true)))
    return deny('action-denied', `The contract denies this caller the action "${action}".`);
  const tier = tierOf(action, permissions);
  const own = permissions.grants.filter(({ principal }) => principal === undefined || isNamedIn([principal], caller));
  if (
    own.length === 0 &&
    permissions.default === 'allow' &&
    READING.some((each) => each === action) &&
    tier === 'read_only'
  )
    return undefined;
  const naming = own.filter((grant) => [...grant.allowedActions, ...grant.approvalRequiredActions].includes(action));
  if (naming.length === 0) return deny('action-not-granted', `No grant gives this caller the action "${action}".`);
  if (naming.every(({ maxRiskTier }) => RISK_TIERS.indexOf(maxRiskTier) < RISK_TIERS.indexOf(tier)))
    return deny('risk-tier-exceeded', `The action "${action}" is of the tier ${tier}, which is above this caller's.`);
  const needsApproval = naming.some(({ approvalRequiredActions }) => approvalRequiredActions.includes(action));
  return needsApproval && !caller.approvals?.some((each) => each.toLowerCase() === action)
    ? deny('approval-required', `A person must approve the action "${action}", by --approve or in the caller's token.`)
    : undefined;
}

/** A product can always be found, so that an agent can learn why it may not use it. */
export function ofStatus(
  { current, reason, replacement, causes }: ProductStatus,
  action: string,
  caller: Caller,
): Denial | undefined {
  if (action === 'discover') return undefined;
  if (current === 'retired') {
    const what = causes?.[0]?.dataset === undefined ? 'The product is retired.' : reason;
    return deny('product-retired', `${what}${replacement ? ` Use ${replacement}.` : ''}`);
  }
  if (current === 'blocked') return deny('product-blocked', `The product is blocked. ${reason}`);
  if (current !== 'degraded' || caller.acceptsDegraded) return undefined;
  return deny(
    'product-degraded',
    `The product is degraded. ${reason} A person may accept that risk, by --accept-degraded or in the caller's token.`,
  );
}

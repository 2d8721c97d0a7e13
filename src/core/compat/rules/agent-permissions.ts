// Grants, denials and tiers are compared by what the gateway would decide, so two ways to say one thing are the same.
import type { Caller } from '../../model/access.js';
import { type AgentPermissions, READING } from '../../model/permissions.js';
import { ofPermissions } from '../../policy/permit.js';
import type { Difference, Pair } from '../rule.js';
import { permissions } from './policy.js';

/** In rising order. A denial is less than no grant, since it also beats the grants of a caller's other principals. */
const RIGHTS = ['denied', 'ungranted', 'approved', 'free'] as const;
type Right = (typeof RIGHTS)[number];

function rightOf(stated: AgentPermissions, principal: string | undefined, action: string): Right {
  const caller: Caller = { principals: [principal ?? 'user:'], authKind: 'operator' };
  const reason = ofPermissions(stated, action, caller)?.reason;
  if (reason === undefined) return 'free';
  return reason === 'approval-required' ? 'approved' : reason === 'action-denied' ? 'denied' : 'ungranted';
}

function condition(more: Right, less: Right): string {
  if (more === 'ungranted') return ' by a grant to another of its principals';
  if (more === 'approved') return ' with approval';
  return less === 'approved' ? ' without approval' : '';
}

export function agentPermissions({ before, after }: Pair<AgentPermissions>): Iterable<Difference> {
  const grants = [...before.grants, ...after.grants];
  const named = [...grants, ...before.denials, ...after.denials].map(({ principal }) => principal);
  const granted = grants.flatMap((grant) => [...grant.allowedActions, ...grant.approvalRequiredActions]);
  const lost: string[] = [];
  const gained: string[] = [];
  for (const principal of new Set([...named, undefined]))
    for (const action of new Set([...READING, ...granted])) {
      const [was, is] = [rightOf(before, principal, action), rightOf(after, principal, action)];
      const right = `${principal ?? 'anyone'} may ${action}`;
      if (RIGHTS.indexOf(is) < RIGHTS.indexOf(was)) lost.push(right + condition(was, is));
      else if (is !== was) gained.push(right + condition(is, was));
    }
  return permissions('agentPermissions', { before: lost, after: gained });
}

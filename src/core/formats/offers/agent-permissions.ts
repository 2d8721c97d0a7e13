// `agentPermissions`: under `extensions` in FLUID and LakeLogic, and a custom property of the contract in ODCS.
import type { Remark } from '../../diagnostics/finding.js';
import type { Contract } from '../../model/contract.js';
import { type AgentPermissions, READING, RISK_TIERS, type RiskTier } from '../../model/permissions.js';
import { Entry } from '../entry.js';
import { conform } from '../schema/conform.js';
import { choice, closed, dictionary, filledText, list, texts } from '../schema/shape.js';
import { lowered, principalIn } from './access-terms.js';
import { ownKey } from './own-keys.js';

const AGENT_PERMISSIONS = 'agentPermissions';

const TIER = choice(...RISK_TIERS);
const SHAPE = closed({
  default: choice('allow deny'),
  grants: list(
    closed({ 'principal!': filledText, maxRiskTier: TIER, allowedActions: texts, approvalRequiredActions: texts }),
  ),
  denials: list(closed({ 'principal!': filledText, actions: texts })),
  actionTiers: dictionary(TIER),
});

const tierIn = (entry: Entry): RiskTier | undefined => RISK_TIERS.find((tier) => tier === entry.text());

export function readAgentPermissions({ source, format }: Contract): {
  permissions: AgentPermissions;
  faults: Remark[];
} {
  const root = new Entry(source.document, []);
  const stated = ownKey(format.name, AGENT_PERMISSIONS, root);
  const listIn = (entry: Entry): string[] | undefined => (entry.exists ? lowered(entry) : undefined);
  const [grants, tiers] = [stated.get('grants'), stated.get('actionTiers')];
  const permissions: AgentPermissions = {
    default: (stated.get('default').text() ?? (grants.exists ? 'deny' : 'allow')) === 'allow' ? 'allow' : 'deny',
    grants: grants.items().map((grant) => ({
      principal: principalIn(grant),
      maxRiskTier: tierIn(grant.get('maxRiskTier')) ?? 'read_only',
      allowedActions: listIn(grant.get('allowedActions')) ?? READING,
      approvalRequiredActions: lowered(grant.get('approvalRequiredActions')),
    })),
    denials: stated
      .get('denials')
      .items()
      .map((denial) => ({ principal: principalIn(denial), actions: listIn(denial.get('actions')) })),
    actionTiers: tiers.keys().map((action) => [action.toLowerCase(), tierIn(tiers.get(action)) ?? 'high_impact']),
  };
  const faults = stated.exists ? conform(stated.value, SHAPE) : [];
  return { permissions, faults: faults.map((fault) => ({ ...fault, at: [...stated.at, ...fault.at] })) };
}

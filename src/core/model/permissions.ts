// What agents may do with a product. No format has keys for it, so a contract states it as `agentPermissions`.

/** In rising order. */
export const RISK_TIERS = ['read_only', 'controlled_operational', 'high_impact'] as const;
export type RiskTier = (typeof RISK_TIERS)[number];

/** What the gateway's tools amount to. A contract may name others, of which the gateway can only give the decision. */
export const READING = ['discover', 'explain', 'query'] as const;

export interface AgentGrant {
  /** Undefined where it is for everyone. */
  readonly principal: string | undefined;
  readonly maxRiskTier: RiskTier;
  readonly allowedActions: readonly string[];
  readonly approvalRequiredActions: readonly string[];
}

export interface AgentDenial {
  readonly principal: string | undefined;
  /** Undefined for all. */
  readonly actions: readonly string[] | undefined;
}

/** Names are in lower case. */
export interface AgentPermissions {
  /** Whether a caller that no grant names may read. */
  readonly default: 'allow' | 'deny';
  readonly grants: readonly AgentGrant[];
  readonly denials: readonly AgentDenial[];
  readonly actionTiers: readonly (readonly [action: string, tier: RiskTier])[];
}

/** An action that the contract does not rank is of the highest tier, unless it only reads. */
export function tierOf(action: string, { actionTiers }: AgentPermissions): RiskTier {
  const stated = actionTiers.find(([each]) => each === action)?.[1];
  return stated ?? (READING.some((each) => each === action) ? 'read_only' : 'high_impact');
}

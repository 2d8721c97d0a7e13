// Who asks for data, and what is kept of the asking.
import type { Status } from './status.js';

export interface Caller {
  readonly model?: string | undefined;
  readonly useCase?: string | undefined;
  /** The principal and then its groups. Never from the handshake. */
  readonly principals: readonly string[];
  /** What vouches for it: the operator's `--principal`, a token that all clients share, or a verified JWT. */
  readonly authKind: 'none' | 'operator' | 'shared-token' | 'jwt';
  /** Whether a person has accepted the risk of a degraded product. Never from the handshake, and neither are approvals. */
  readonly acceptsDegraded?: boolean | undefined;
  /** The actions that a person has approved. */
  readonly approvals?: readonly string[] | undefined;
}

/** One decision of the gateway about one expose. The keys are those of the reference CLI, and some more. */
export interface AuditRecord {
  readonly event: 'data_access';
  readonly timestamp_utc: string;
  readonly payload: {
    readonly decision: 'allow' | 'deny' | 'tool_error';
    readonly reason: string | null;
    readonly tool: string;
    /** Null, as the expose is, where the call named none that is served. */
    readonly productId: string | null;
    readonly exposeId: string | null;
    readonly modelId: string | null;
    readonly useCase: string | null;
    readonly principal: string | null;
    /** With its groups and roles. */
    readonly principals?: readonly string[];
    readonly authKind: Caller['authKind'];
    readonly callerJurisdiction: null;
    /** The names that were asked for, without the values of filters or the literals of SQL. */
    readonly argumentSummary: Readonly<Record<string, unknown>>;
    readonly contractPath: string | null;
    readonly policyDigest: string | null;
    /** Of a promoted product. Where it is `degraded` and the call was allowed, a person had accepted that. */
    readonly productStatus?: Status | undefined;
    /** Whether the operator's flags have narrowed the contract's policy. */
    readonly policySource: 'contract' | 'cli';
    /** Shared by the records of one call. */
    readonly runId: string;
    /** What left the gateway. An error has tokens only where it is of an agent's own SQL, and so may quote the data. */
    readonly rows: number;
    readonly tokens: number;
  };
}

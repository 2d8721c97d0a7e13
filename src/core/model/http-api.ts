// The answers of `fluid serve`. `npm run docs` makes their JSON Schema from these types, so their comments are published.
import type { AuditRecord, Caller } from './access.js';
import type { DlqEntry } from './dlq.js';
import type { RiskTier } from './permissions.js';
import type { Revision } from './promotion.js';
import type { RuleStatus, Sample } from './results.js';
import type { Run } from './run.js';
import type { RuntimeView, ViewGovernance, ViewPermissions, ViewTest } from './runtime-view.js';
import type { ProductStatus, Status } from './status.js';

/** Every kind of answer, by the name that the routes and the OpenAPI document give it. */
export interface Answers {
  readonly ServerInfo: ServerInfo;
  readonly ProductPage: ProductPage;
  readonly RuntimeView: RuntimeView;
  readonly Lineage: Lineage;
  readonly RunPage: RunPage;
  readonly Policies: Policies;
  readonly Tests: Tests;
  readonly AccessDecision: AccessDecision;
  readonly Revisions: Revisions;
  readonly RevisionText: RevisionText;
  readonly RejectedRows: RejectedRows;
  readonly Accesses: Accesses;
  readonly Health: Health;
  readonly Problem: Problem;
}

export interface ServerInfo {
  readonly version: string;
  readonly environment: string;
  readonly authentication: 'none' | 'shared-token' | 'jwt';
  /** Whether the caller is one. */
  readonly is_operator: boolean;
}

export interface Health {
  readonly status: 'ok';
}

/** RFC 9457. */
export interface Problem {
  readonly type: 'about:blank';
  readonly title: string;
  readonly status: number;
  readonly detail: string;
  /** Such as `unknown-product`. */
  readonly code: string;
}

export interface Paged {
  /** Of all pages. */
  readonly total: number;
  /** The address of the next page. */
  readonly next: string | null;
}

export interface ProductSummary {
  /** What the routes call it: its id or, for an earlier major version, `id@1`. */
  readonly ref: string;
  readonly id: string;
  readonly name: string | null;
  readonly version: string | null;
  readonly purpose: string | null;
  readonly domain: string | null;
  readonly layer: string | null;
  readonly owner: string | null;
  readonly tags: readonly string[];
  readonly status: Status;
  readonly reason: string;
  readonly freshness: RuntimeView['freshness']['current']['status'];
  /** When its least lately seen asset was checked or loaded. */
  readonly observed_at: string | null;
  /** Of its blocking and degrading rules. */
  readonly tests: { readonly passed: number; readonly failed: number; readonly unknown: number };
  readonly links: RuntimeView['links'];
}

export type Facet = 'status' | 'domain' | 'layer' | 'owner';

export interface ProductPage extends Paged {
  readonly products: readonly ProductSummary[];
  /** For each value, the products that the search and the other facets' filters leave. */
  readonly facets: Readonly<Record<Facet, readonly { readonly value: string; readonly count: number }[]>>;
}

export interface LineageNode extends Pick<ProductSummary, 'ref' | 'name' | 'domain' | 'layer'> {
  /** Null for an upstream that is not promoted. */
  readonly status: Status | null;
  readonly reason: string | null;
}

export interface Lineage {
  readonly nodes: readonly LineageNode[];
  /** Data flows `from` one ref `to` another. `assets` are those that are read. */
  readonly edges: readonly { readonly from: string; readonly to: string; readonly assets: readonly string[] }[];
  /** Whether products were left out, for `depth` or for `limit`. */
  readonly is_cut: boolean;
}

/** What only an operator may see is null for other callers. */
export interface RunSummary
  extends Pick<Run, 'run_id' | 'build_id' | 'kind' | 'state' | 'started_at' | 'finished_at' | 'duration_seconds'> {
  readonly error_code: string | null;
  readonly error: string | null;
  readonly records_read: number | null;
  readonly records_landed: number | null;
  readonly records_rejected: number | null;
  readonly failed_rules: readonly string[] | null;
  readonly warnings: readonly string[] | null;
}

export interface RunPage extends Paged {
  /** Newest first. */
  readonly runs: readonly RunSummary[];
}

export interface Policies {
  readonly governance: ViewGovernance;
  readonly agent_permissions: ViewPermissions;
  /** Whether the gateway serves each asset to anyone and, if not, why. */
  readonly assets: readonly { readonly asset: string; readonly is_served: boolean; readonly reason: string | null }[];
}

export interface TestOutcome {
  readonly at: string;
  /** Null for a check. A run judges the rows that arrive, and keeps out those that break a blocking rule. */
  readonly run_id: string | null;
  readonly status: RuleStatus;
  readonly violations: number | null;
  /** For a rule with a threshold, what was measured. */
  readonly actual: string | null;
}

export interface TestDetail extends ViewTest {
  readonly kind: string | null;
  readonly description: string | null;
  readonly expected: string | null;
  /** Oldest first. */
  readonly history: readonly TestOutcome[];
  /** Rows that broke it last time, with sensitive values masked. Only an operator gets them. */
  readonly samples: readonly Sample[];
}

export interface Tests {
  readonly summary: RuntimeView['tests']['summary'];
  readonly tests: readonly TestDetail[];
}

export interface Objection {
  /** Such as `product-blocked` or `not-in-readers`. */
  readonly reason: string;
  readonly message: string;
}

export interface AssetDecision {
  readonly asset: string;
  readonly decision: 'allow' | 'deny';
  /** The gateway gives the first, and only an operator is told of the rest. */
  readonly reasons: readonly Objection[];
  /** Where it is allowed: `clear`, `redacted`, a mask's name or, to an operator, `denied`. */
  readonly columns: readonly { readonly name: string; readonly shown_as: string }[];
  readonly is_row_filtered: boolean;
}

export interface AccessDecision {
  /** `allow` only where each of `assets` is. */
  readonly decision: 'allow' | 'deny';
  readonly action: string;
  readonly risk_tier: RiskTier;
  /** Those of all assets, each once. */
  readonly reasons: readonly Objection[];
  readonly status: ProductStatus;
  /** Whom it was decided for, with what the server's flags add. */
  readonly caller: {
    readonly model: string | null;
    readonly use_case: string | null;
    readonly principals: readonly string[];
    readonly auth_kind: Caller['authKind'];
    readonly accept_degraded: boolean;
    readonly approved_actions: readonly string[];
  };
  /** The one that was named, else those that have opted in to the gateway. */
  readonly assets: readonly AssetDecision[];
}

export interface Revisions {
  /** Of every major version, newest first. */
  readonly revisions: readonly Revision[];
}

export interface RevisionText extends Revision {
  readonly text: string;
}

export interface RejectedRow
  extends Pick<DlqEntry, 'id' | 'run_id' | 'stream' | 'timestamp' | 'reason' | 'rules' | 'columns'> {
  readonly asset: string;
  /** Each value as text, with those of sensitive columns masked. */
  readonly record: Readonly<Record<string, string | null>>;
}

export interface RejectedRows {
  /** Those that wait for a replay, from the newest runs. */
  readonly rows: readonly RejectedRow[];
  /** How many wait in all. */
  readonly total: number;
  /** Of files that this server cannot read. */
  readonly warnings: readonly string[];
}

export interface Accesses {
  /** Newest first. */
  readonly accesses: readonly AuditRecord[];
}

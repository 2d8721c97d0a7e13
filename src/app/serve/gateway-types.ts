// What a transport needs of the gateway.
import type { Caller } from '../../core/model/access.js';
import type { Lists } from '../../core/model/offer.js';
import type { READING } from '../../core/model/permissions.js';
import type { Status } from '../../core/model/status.js';
import type { Narrowing } from '../../core/policy/decide.js';
import type { StateOptions } from '../state.js';

export const TOOLS = ['search', 'describe', 'sample', 'query', 'query_sql', 'contract_view', 'decide'] as const;
export type Tool = (typeof TOOLS)[number];

/** The action of `agentPermissions` that a tool, or a request for resources, amounts to. */
export function actionOf(tool: string): (typeof READING)[number] {
  if (['search', 'contract_view', 'decide'].includes(tool)) return 'discover';
  return tool === 'describe' || tool.startsWith('resources/') ? 'explain' : 'query';
}

/** Each has a flag of the same name on `fluid mcp output-port serve`. Lists only narrow what a contract allows. */
export interface GatewayOptions extends StateOptions {
  readonly server?: string | undefined;
  readonly engine?: string | undefined;
  readonly engineUrl?: string | undefined;
  /** Serves every promoted product of the state, and no paths. */
  readonly promoted?: boolean | undefined;
  /** The repository's root on this machine, from which promoted contracts' paths start. By default, the promoter's. */
  readonly checkout?: string | undefined;
  /** The one expose to serve. */
  readonly exposeId?: string | undefined;
  readonly allowSql?: boolean | undefined;
  readonly allowTools?: readonly string[] | undefined;
  readonly denyTools?: readonly string[] | undefined;
  readonly allowModels?: readonly string[] | undefined;
  readonly denyModels?: readonly string[] | undefined;
  readonly allowUseCases?: readonly string[] | undefined;
  readonly denyUseCases?: readonly string[] | undefined;
  /** The folders in which local data must lie. */
  readonly readablePaths?: readonly string[] | undefined;
  readonly maxSampleRows?: number | undefined;
  /** The most rows in an answer of `query` or `query_sql`. */
  readonly maxRows?: number | undefined;
  /** The most governed rows that are copied into the locked DuckDB. */
  readonly maxSqlRows?: number | undefined;
  /** For each engine and for the locked DuckDB, such as `1GB`. */
  readonly memoryLimit?: string | undefined;
  readonly queryTimeoutSeconds?: number | undefined;
  /** Told what the operator should know and the agent must not, a line at a time. */
  readonly onNotice?: ((line: string) => void) | undefined;
}

export const QUERY_TIMEOUT_SECONDS = 60;

/** Those that the operator has left on. */
export function toolsOf({ allowTools = TOOLS, denyTools = [], allowSql }: GatewayOptions): Tool[] {
  return TOOLS.filter(
    (tool) => allowTools.includes(tool) && !denyTools.includes(tool) && (tool !== 'query_sql' || allowSql),
  );
}

function listsOf(allowed: readonly string[] | undefined, denied: readonly string[] = []): Lists {
  const lowered = (names: readonly string[]): string[] => names.map((name) => name.trim().toLowerCase());
  return { allowed: allowed && lowered(allowed), denied: lowered(denied) };
}

export const narrowingOf = (options: GatewayOptions): Narrowing => ({
  models: listsOf(options.allowModels, options.denyModels),
  useCases: listsOf(options.allowUseCases, options.denyUseCases),
});

export interface Reply {
  /** If so, the body is `{error, tool, reason, message}`. */
  readonly isError: boolean;
  readonly body: Readonly<Record<string, unknown>>;
  /** The body as JSON: the text whose tokens were counted. */
  readonly text: string;
}

export interface Resource {
  readonly uri: string;
  readonly name: string;
  readonly description: string;
  readonly mimeType: string;
}

/** Decides, answers and audits. It knows no protocol. */
export interface Gateway {
  /** Those that the operator has left on. */
  readonly tools: readonly Tool[];
  /** Any name and any arguments may be given. A refusal or a failure is a reply, and is audited. */
  call(tool: string, args: unknown, caller: Caller, signal?: AbortSignal): Promise<Reply>;
  /** Those of the exposes that the caller may read. */
  resources(caller: Caller): Promise<Resource[]>;
  /** Decided and audited as a call is. Unless it is an error, `text` is the resource's. */
  read(uri: string, caller: Caller): Promise<Reply & { readonly mimeType: string }>;
  /** Audits a request that was turned away before it had a caller, such as for `invalid-bearer-token`. */
  refuse(reason: string): Promise<void>;
  /** Never rejects. */
  close(): Promise<void>;
}

export interface ListedExpose {
  readonly productId: string;
  readonly exposeId: string;
  readonly title: string | null;
  readonly kind: string | null;
  readonly contractPath: string;
  readonly platform: string | null;
  readonly format: string | null;
  /** What an agent's SQL calls it. */
  readonly tableReference: string | null;
  /** That of the engine which would answer, such as `duckdb`. */
  readonly dialect: string | null;
  readonly hasSemantics: boolean;
  readonly hasMcp: boolean;
  readonly isServed: boolean;
  /** Null where the product is not promoted. */
  readonly status: Status | null;
  /** Why it is not served. */
  readonly reason: string | null;
}

export interface GatewayCheck {
  readonly exposeId: string | null;
  /** `policy`, `status`, `data`, `metric`, `key` or `audit`. */
  readonly name: string;
  readonly status: 'passed' | 'warning' | 'failed';
  readonly message: string;
}

export interface GatewayDiagnosis {
  readonly ok: boolean;
  readonly checks: readonly GatewayCheck[];
}

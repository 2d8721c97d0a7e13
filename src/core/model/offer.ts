// A dataset as it is put before readers: what it means, and who may see what of it.
import type { Column, Contract, Dataset } from './contract.js';
import type { AgentPermissions } from './permissions.js';
import type { Meaning, SemanticModel } from './semantic-model.js';

export interface Offer {
  readonly contract: Contract;
  readonly dataset: Dataset;
  /** The columns that the data holds. A dimension that a query computes is none. */
  readonly columns: readonly Column[];
  readonly semantics: SemanticModel;
  readonly access: AccessTerms;
  readonly title: string | undefined;
  readonly meanings: ReadonlyMap<Column | Dataset, Meaning>;
  /** What the contract tells agents about using it. */
  readonly guidance: readonly string[];
}

/** Names in lower case. Without an `allowed` list, all is allowed that is not denied. */
export interface Lists {
  readonly allowed?: readonly string[] | undefined;
  readonly denied: readonly string[];
}

/** `variable` holds the key. */
export type KeyedMask = { readonly is: 'hash' | 'tokenize' | 'encrypt'; readonly variable: string };

export type Mask =
  | KeyedMask
  | { readonly is: 'mask'; readonly keepFirst: number; readonly keepLast: number }
  | { readonly is: 'k_anonymity'; readonly k: number }
  | { readonly is: 'first_four' | 'last_four' | 'nullify' };

export type ColumnRestriction = {
  /** Undefined where it is for everyone. */
  readonly principal: string | undefined;
  readonly columns: readonly Column[];
} & ({ readonly access: 'allow' | 'deny' } | { readonly access: 'mask'; readonly mask: Mask });

/** What an agent is told with each answer. The gateway cannot see whether it keeps to them. */
export interface TermsOfUse {
  readonly canStore?: boolean | undefined;
  readonly canReason?: boolean | undefined;
  readonly retentionPolicy?:
    | { readonly maxRetentionDays?: number | undefined; readonly requireDeletion: boolean }
    | undefined;
  readonly purposeLimitation?: string | undefined;
}

export interface AccessTerms {
  readonly isServed: boolean;
  readonly sampleRows: number | undefined;
  /** In lower case. */
  readonly dataClass: string | undefined;
  readonly isRestricted: boolean;
  /** Undefined where none is asked for. */
  readonly authentication: string | undefined;
  readonly readers: readonly string[] | undefined;
  readonly models: Lists;
  readonly useCases: Lists;
  readonly tokensPerRequest: number | undefined;
  readonly tokensPerDay: number | undefined;
  readonly needsAudit: boolean;
  readonly use: TermsOfUse;
  /** Of the whole product. */
  readonly permissions: AgentPermissions;
  readonly restrictions: readonly ColumnRestriction[];
  readonly masks: ReadonlyMap<Column, Mask>;
  /** Predicates on rows. One without a principal is for everyone. */
  readonly rowFilters: readonly { readonly principal: string | undefined; readonly where: string }[];
  /** Why each key that cannot be enforced cannot. With any, the dataset is not served. */
  readonly unenforced: readonly string[];
}

/** How a reader sees a column. A redacted one shows a mark in place of each value; a denied one is not there. */
export type Sight = { readonly is: 'clear' | 'redacted' | 'denied' } | { readonly is: 'masked'; readonly mask: Mask };

/** What one reader sees of an offer. */
export interface View {
  readonly offer: Offer;
  readonly sights: ReadonlyMap<Column, Sight>;
  /** Predicates that every row it sees meets. */
  readonly rowFilters: readonly string[];
  /** The measures and dimensions that are classified beyond this reader, whatever their columns. */
  readonly withheld: ReadonlySet<object>;
}

/** Equal values, and only those, stay equal under it. */
export function keepsEquality(sight: Sight | undefined): boolean {
  return sight?.is === 'masked' && (sight.mask.is === 'hash' || sight.mask.is === 'tokenize');
}

// What a contract says about a dataset besides its columns and rules.
import type { Pointer } from '../diagnostics/position.js';
import type { Stated } from './document.js';

export interface Terms {
  readonly semantics: Semantics;
  readonly policy: Policy;
  readonly guarantees: Guarantees;
  /** `preview`, `active`, `deprecated` or `retired`. */
  readonly state?: string | undefined;
  /** What to use in its place, once it is deprecated or retired. */
  readonly replacement?: string | undefined;
  /** Which changes of the live schema pass: `strict`, `discover_and_freeze`, `evolve_safe` or `evolve_all`. */
  readonly schemaPolicy?: string | undefined;
  readonly signature?: Stated | undefined;
  readonly openapi?: Stated | undefined;
  /** The id by which catalogs know this dataset's contract. */
  readonly contractId?: Stated | undefined;
  /** The columns that its policies, bindings and lineage name. */
  readonly columnMentions: readonly Stated[];
}

/** A promise of service, whether or not a check can measure it. */
export interface ServiceLevel {
  /** `latency`, `availability`, `retention`, `completeness`, or the contract's own word. */
  readonly name: string;
  /** With its unit: `4 d`, `99.9%`. */
  readonly value: string;
  /** The dataset that it is about, unless it is about all. */
  readonly dataset?: string | undefined;
  readonly at: Pointer;
}

export interface Guarantees {
  readonly compatibility?: Stated | undefined;
  readonly evolution: readonly string[];
  /** How long before a removal its consumers are told. */
  readonly noticePeriod?: string | undefined;
}

/** An entity, measure, dimension or metric. */
export interface SemanticElement {
  readonly name: Stated;
  readonly description?: string | undefined;
  /** The SQL that it stands for. */
  readonly expression?: Stated | undefined;
  /** Equal for elements that give equal numbers. */
  readonly definition: string;
  readonly at: Pointer;
}

export interface Measure extends SemanticElement {
  readonly createsMetric: boolean;
  /** In ODCS: SQL that aggregates by itself, and may name other measures. */
  readonly formula?: Stated | undefined;
  /** Where it is called non-additive, if nothing says over which dimension. */
  readonly lacksWindow?: Pointer | undefined;
}

export interface BusinessMetric extends SemanticElement {
  readonly type: string | undefined;
  readonly measure?: Stated | undefined;
  readonly numerator?: Stated | undefined;
  readonly denominator?: Stated | undefined;
  readonly isFiltered: boolean;
  /** Every metric that it is made of. */
  readonly inputs: readonly Stated[];
}

export interface Semantics {
  readonly entities: readonly SemanticElement[];
  readonly measures: readonly Measure[];
  readonly dimensions: readonly (SemanticElement & { readonly isCategorical?: boolean })[];
  readonly metrics: readonly BusinessMetric[];
  readonly dimensionMentions: readonly Stated[];
}

/** What is allowed and what is denied. Without an `allowed` list, all is allowed that is not denied. */
export interface Admission {
  readonly allowed?: readonly Stated[] | undefined;
  readonly denied: readonly Stated[];
}

export interface Policy {
  readonly classification?: string | undefined;
  readonly authentication?: string | undefined;
  /** Who may do what: `group:finance may read`. */
  readonly permissions: readonly string[];
  /** What readers do not see: `email is masked by hash`. */
  readonly restrictions: readonly string[];
  readonly agents: AgentPolicy;
  readonly at: Pointer;
}

export interface AgentPolicy {
  readonly isServed: boolean;
  readonly models: Admission;
  readonly useCases: Admission;
  /** Upper limits by their key, such as `maxTokensPerDay`. What is forbidden outright has the limit 0. */
  readonly limits: Readonly<Record<string, number>>;
}

export function plainTerms(at: Pointer): Terms {
  const agents = { isServed: false, models: { denied: [] }, useCases: { denied: [] }, limits: {} };
  return {
    semantics: { entities: [], measures: [], dimensions: [], metrics: [], dimensionMentions: [] },
    policy: { permissions: [], restrictions: [], agents, at },
    guarantees: { evolution: [] },
    columnMentions: [],
  };
}

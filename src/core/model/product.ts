// What a contract says about its product as a whole. Variables stand here as they were written.
import type { Pointer } from '../diagnostics/position.js';
import type { Build, Schedule, Workflow } from './build.js';
import type { Stated } from './document.js';
import type { Placement } from './server.js';
import type { Admission, ServiceLevel } from './terms.js';

export interface Product {
  readonly name?: string | undefined;
  readonly description?: string | undefined;
  readonly domain?: string | undefined;
  readonly owner: { readonly team?: string | undefined; readonly email?: string | undefined };
  /** Such as `draft`, `active`, `deprecated` or `retired`. */
  readonly status?: string | undefined;
  readonly tags: readonly string[];
  readonly classification?: string | undefined;
  readonly layer?: Stated | undefined;
  readonly productType?: Stated | undefined;
  readonly inputs: readonly Input[];
  readonly builds: readonly Build[];
  /** The strategy by which rows join its tables, where that goes by their key and no build states it. */
  readonly merges?: Stated | undefined;
  readonly workflows: readonly Workflow[];
  readonly schedules: readonly Schedule[];
  readonly serviceLevels: readonly ServiceLevel[];
  readonly grants: readonly Grant[];
  readonly sovereignty?: Sovereignty | undefined;
  /** Every place where data is kept or worked on, in every environment. */
  readonly placements: readonly Placement[];
  readonly environments: readonly string[];
  readonly evolution: Evolution;
  /** The columns that its machine-learning models name. */
  readonly modelColumns: readonly Stated[];
  /** The columns that its lineage leads to. */
  readonly lineageColumns: readonly Stated[];
  /** The datasets that its environments and consumers name. */
  readonly datasetMentions: readonly Stated[];
  /** The experimental features that it opts into, and the features that it uses. */
  readonly features: { readonly optedInto: readonly Stated[]; readonly used: readonly Stated[] };
  /** The keys that plugins are to validate. */
  readonly extensions: readonly Stated[];
}

/** Another product's dataset that this one reads. */
export interface Input {
  readonly product: Stated;
  readonly dataset: Stated | undefined;
  /** The upstream contract's own id, where that is not the product's. */
  readonly contractId?: string | undefined;
  readonly versionConstraint?: Stated | undefined;
  /** The columns that it reads, where the contract says. */
  readonly columns?: readonly string[] | undefined;
  /** Columns that it names, which need not be all that it reads. */
  readonly mentions?: readonly Stated[] | undefined;
  /** Whether some other program reads it, and so does not follow its contract to a new place. */
  readonly isReadElsewhere?: boolean | undefined;
  /** There for a link, whose `product` may be a table's name. */
  readonly link?: LinkScope | undefined;
}

/** What narrows the contracts that a table's name may mean. */
export interface LinkScope {
  readonly schema?: string | undefined;
  /** Whether another link has the same name in another schema, so that the schema must be the contract's own. */
  readonly hasNamesake?: boolean | undefined;
  /** Whether it is a plain table where no contract has its name. */
  readonly mayLackContract?: boolean | undefined;
}

export interface Grant {
  readonly principal: string;
  readonly permissions: readonly string[];
  /** JSONPath queries into the document. Without any, it covers every dataset. */
  readonly resources: readonly Stated[];
  /** Equal for equal conditions. */
  readonly conditions?: string | undefined;
  readonly at: Pointer;
}

export interface Sovereignty {
  readonly mode: 'strict' | 'advisory' | 'audit';
  readonly jurisdiction?: string | undefined;
  readonly regions: Admission;
  /** Whether data must stay in the jurisdiction; undefined where the contract does not say. */
  readonly staysInside?: boolean | undefined;
  readonly allowsTransfer: boolean;
  readonly transferMechanisms: readonly string[];
  /** The one region or jurisdiction that data is pinned to. */
  readonly pinnedTo?: string | undefined;
  /** Regions and jurisdictions that data may never reach. */
  readonly prohibited: readonly string[];
  readonly at: Pointer;
}

/** How the contract promises to change. */
export interface Evolution {
  readonly strategy?: string | undefined;
  readonly compatibility?: Stated | undefined;
  readonly noticeDays?: number | undefined;
  readonly needsApproval: boolean;
  readonly approvers: readonly string[];
}

/** What a contract can opt into under `metadata.experimental`. */
export const FEATURES = [
  'acquisition',
  'cdc',
  'streaming',
  'managed-deployment',
  'machine-learning',
  'mcp',
  'semantics',
] as const;

const LAYERS = [
  { layer: 'Bronze', productType: 'SDP' },
  { layer: 'Silver', productType: 'ADP' },
  { layer: 'Gold', productType: 'CDP' },
] as const;

/** The layer and the product type, of which either gives the other. A layer of another name gives no type. */
export function layering({ layer, productType }: Product): {
  layer: string | undefined;
  productType: string | undefined;
} {
  return {
    layer: layer?.value ?? LAYERS.find((each) => each.productType === productType?.value)?.layer,
    productType: productType?.value ?? typeOfLayer(layer?.value),
  };
}

export function typeOfLayer(layer: string | undefined): string | undefined {
  return LAYERS.find((each) => each.layer.toLowerCase() === layer?.toLowerCase())?.productType;
}

export const PLAIN_PRODUCT: Product = {
  owner: {},
  tags: [],
  inputs: [],
  builds: [],
  workflows: [],
  schedules: [],
  serviceLevels: [],
  grants: [],
  placements: [],
  environments: [],
  evolution: { needsApproval: false, approvers: [] },
  modelColumns: [],
  lineageColumns: [],
  datasetMentions: [],
  features: { optedInto: [], used: [] },
  extensions: [],
};

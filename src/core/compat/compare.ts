// Every difference between two revisions of a contract, before guarantees and waivers have their say.

import type { Column, Contract, Dataset } from '../model/contract.js';
import { canonicalText, isMapping, type Mapping } from '../model/document.js';
import { LOADING_KEYS, type Loading } from '../model/loading.js';
import type { AgentPermissions } from '../model/permissions.js';
import { promisesOf } from '../model/promises.js';
import { type ColumnDifference, compareColumns } from './compare-columns.js';
import { type Pairing, pairBy } from './pairing.js';
import { CONSUMER, type ContractRule, type DatasetRule, type DatasetSide, NOBODY, type Pair } from './rule.js';
import { agentPermissions } from './rules/agent-permissions.js';
import { bindings } from './rules/bindings.js';
import { datasetGuarantees, productGuarantees } from './rules/guarantees.js';
import { datasetIdentity, productIdentity } from './rules/identity.js';
import { keys } from './rules/keys.js';
import { loading } from './rules/loading.js';
import { datasetPolicy, productPolicy } from './rules/policy.js';
import { qualityRules } from './rules/quality-rules.js';
import { semantics } from './rules/semantics.js';
import { serviceLevels } from './rules/service-levels.js';

const CONTRACT_RULES: readonly ContractRule[] = [productIdentity, productPolicy, productGuarantees];
const DATASET_RULES: readonly DatasetRule[] = [
  datasetIdentity,
  keys,
  qualityRules,
  semantics,
  datasetPolicy,
  datasetGuarantees,
];
/** What an environment can override. */
const ENVIRONMENT_RULES: readonly DatasetRule[] = [bindings, serviceLevels];

export interface Placed extends ColumnDifference {
  readonly path: string;
  /** As it was, if it was there before. */
  readonly dataset?: Dataset | undefined;
}

export function pairDatasets({ before, after }: Pair<Contract>): Pairing<Dataset> {
  return pairBy(
    before.datasets,
    after.datasets,
    ({ id }) => id,
    ({ name }) => name,
    ({ physicalName }) => physicalName,
  );
}

/** `environments` holds the same two revisions under each environment that both have. */
export function compareContracts(
  contracts: Pair<Contract>,
  permissions: Pair<AgentPermissions>,
  loadings: Pair<Loading>,
  environments: ReadonlyMap<string, Pair<Contract>> = new Map(),
): Placed[] {
  const { removed, added } = pairDatasets(contracts);
  const found: Placed[] = [
    ...[
      ...CONTRACT_RULES.flatMap((rule) => [...rule(contracts)]),
      ...agentPermissions(permissions),
      ...loading(loadings),
    ].map((difference) => ({
      ...difference,
      path: difference.subject ?? '',
    })),
    ...removed.map((dataset) => ({
      dataset,
      path: dataset.name,
      kind: 'expose_removed',
      description: 'removed',
      before: dataset.name,
      breaks: CONSUMER,
    })),
    ...added.map((dataset) => ({
      dataset,
      path: dataset.name,
      kind: 'expose_added',
      description: 'added',
      after: dataset.name,
      breaks: NOBODY,
    })),
    ...compareDatasets(contracts, [...DATASET_RULES, ...ENVIRONMENT_RULES], true),
  ];
  const known = new Set(found.map(({ path, description }) => `${path} ${description}`));
  for (const [name, overlaid] of environments) {
    for (const each of compareDatasets(overlaid, ENVIRONMENT_RULES, false)) {
      const dataset = contracts.before.datasets.find((original) => original.name === each.dataset?.name);
      if (!known.has(`${each.path} ${each.description}`))
        found.push({ ...each, dataset, path: `${each.path}@${name}` });
    }
  }
  return [...found, ...otherEdits(contracts, found)];
}

function compareDatasets(contracts: Pair<Contract>, rules: readonly DatasetRule[], withColumns: boolean): Placed[] {
  const side = (contract: Contract, dataset: Dataset): DatasetSide => ({
    contract,
    dataset,
    promises: promisesOf(dataset),
  });
  return pairDatasets(contracts).pairs.flatMap(({ before: dataset, after }) => {
    const sides = { before: side(contracts.before, dataset), after: side(contracts.after, after) };
    const { differences, successors } = compareColumns(sides);
    const labelOf = (column: Column): string => (successors.get(column) ?? column).label;
    const all: ColumnDifference[] = [
      ...(withColumns ? differences : []),
      ...rules.flatMap((rule) => [...rule({ ...sides, labelOf })]),
    ];
    return all.map((difference) => {
      const { column, subject } = difference;
      const label = column && column.label + (column.role === 'item' ? '[]' : '');
      return { ...difference, dataset, path: [dataset.name, label, subject].filter(Boolean).join('.') };
    });
  });
}

/** Sections whose edits the rules above report, and those that only date the contract. */
const COMPARED =
  /^(exposes|schema|servers|slaProperties|environments|id|name|description|domain|status|lifecycle|metadata|team|roles|accessPolicy|sovereignty|schemaEvolution|info|model|quality|primary_key|service_levels)$/;

/** FLUID's `extensions` or ODCS's `customProperties`, but for what is compared of them. */
function withoutPermissions(section: unknown): unknown[] {
  if (Array.isArray(section)) return section.filter((each) => !isMapping(each) || each.property !== 'agentPermissions');
  const entries = isMapping(section) ? Object.entries(section) : [];
  return entries.filter(([key]) => key !== 'agentPermissions').sort(([a], [b]) => a.localeCompare(b));
}

/** So that no edit goes unmentioned. */
function otherEdits({ before, after }: Pair<Contract>, found: readonly Placed[]): Placed[] {
  const [old, current] = [before.source.document, after.source.document];
  if (before.format.name !== after.format.name || !isMapping(old) || !isMapping(current)) return [];
  function rest(document: Mapping, key: string): unknown {
    const section = document[key];
    if (key === 'info' && isMapping(section)) return { ...section, version: undefined };
    return found.length > 0 && /^(extensions|customProperties)$/.test(key) ? withoutPermissions(section) : section;
  }
  const isCompared = (key: string): boolean =>
    COMPARED.test(key) || (after.format.name === 'lakelogic' && ['transformations', ...LOADING_KEYS].includes(key));
  return Object.keys({ ...old, ...current })
    .filter(
      (key) =>
        key !== 'version' &&
        (found.length === 0 || !isCompared(key)) &&
        canonicalText(rest(old, key)) !== canonicalText(rest(current, key)),
    )
    .map((path) => ({ path, kind: 'section_changed', description: 'changed in a way that is not compared' }));
}

// What a FLUID contract says of its product. Its shape is for the schema to judge.

import { canonicalText, type Stated } from '../../model/document.js';
import type { Evolution, FEATURES, Input, Product } from '../../model/product.js';
import type { ServiceLevel } from '../../model/terms.js';
import type { Entry } from '../entry.js';
import { readServiceLevels as readOdcsServiceLevels } from '../odcs/product.js';
import { OWN_EXTENSION } from '../own-names.js';
import { statesLinks } from '../read-links.js';
import { tagsOf } from '../rule-book.js';
import { buildEntries, readBuild, readSchedules, readWorkflows, taskEntries } from './builds.js';
import { readPlacements, readSovereignty } from './sovereignty.js';

/** The keys of `qos` under the names that ODCS has for them. */
const LEVEL_NAMES = new Map([
  ['freshnessSLO', 'latency'],
  ['completenessTarget', 'completeness'],
]);

export function readProduct(root: Entry, env: string | undefined): Product {
  const metadata = root.get('metadata');
  const environments = root.get('environments');
  const overlay = env === undefined ? [] : [environments.get(env)];
  const owner = (key: string): string | undefined =>
    [...overlay, root].map((layer) => layer.dig('metadata', 'owner', key).text()).find(Boolean);
  const description = root.get('description');
  const models = root.dig('machineLearning', 'models');
  return {
    name: root.get('name').text(),
    description: description.prose() ?? description.get('purpose').prose(),
    domain: root.get('domain').text(),
    owner: { team: owner('team'), email: owner('email') },
    status: root.dig('lifecycle', 'state').text(),
    tags: [...new Set([root, ...overlay].flatMap(tagsOf))],
    classification: metadata.get('classification').text(),
    layer: metadata.get('layer').stated(),
    productType: metadata.get('productType').stated(),
    inputs: readInputs(root),
    builds: buildEntries(root).map(readBuild),
    workflows: readWorkflows(root),
    schedules: readSchedules(root),
    serviceLevels: [
      ...readServiceLevels(root, overlay),
      ...readOdcsServiceLevels(root.dig('extensions', OWN_EXTENSION)),
    ],
    grants: root
      .dig('accessPolicy', 'grants')
      .items()
      .map((grant) => ({
        principal: grant.get('principal').text() ?? '',
        permissions: grant.get('permissions').exists ? grant.get('permissions').texts() : ['read'],
        conditions:
          grant.get('conditions').keys().length > 0 ? canonicalText(grant.get('conditions').value) : undefined,
        resources: grant.get('resources').allStated(),
        at: grant.at,
      })),
    sovereignty: readSovereignty(root.get('sovereignty')),
    placements: readPlacements(root),
    environments: environments.keys(),
    evolution: readEvolution(root.get('schemaEvolution')),
    modelColumns: [...models.pluck('features'), ...models.pluck('target')],
    lineageColumns: root
      .dig('lineage', 'upstream')
      .items()
      .flatMap((upstream) => upstream.get('fieldMappings').pluck('targetField')),
    datasetMentions: [
      ...environments.keys().flatMap((name) =>
        environments
          .dig(name, 'exposes')
          .items()
          .map((each) => each.get('exposeId').stated() ?? { value: '', at: each.at }),
      ),
      ...root.get('consumers').pluck('exposeIds'),
    ],
    features: { optedInto: metadata.get('experimental').allStated(), used: usedFeatures(root) },
    extensions: root
      .get('extensions')
      .keys()
      .filter((key) => key !== OWN_EXTENSION && key !== 'agentPermissions')
      .filter((key) => key !== 'links' || !statesLinks(root.dig('extensions', key)))
      .map((key) => ({ value: key, at: ['extensions', key] })),
  };
}

function readInputs(root: Entry): Input[] {
  const consumed = root.get('consumes').items();
  const named = [
    ...consumed,
    ...root.dig('lineage', 'upstream').items(),
    ...buildEntries(root).flatMap((build) => build.dig('execution', 'trigger', 'datasets').items()),
    ...taskEntries(root).flatMap(({ tasks }) => tasks.flatMap((task) => task.get('dataProductDependencies').items())),
  ];
  return named.flatMap((input) => {
    const product = input.get('productId').stated();
    const columns = input
      .get('fieldMappings')
      .pluck('sourceField')
      .map(({ value }) => value);
    const more = {
      dataset: input.get('exposeId').stated(),
      contractId: input.get('contractId').text(),
      versionConstraint: input.get('versionConstraint').stated(),
      columns: columns.length > 0 ? columns : undefined,
      isReadElsewhere: !consumed.includes(input),
    };
    return product ? [{ product, ...more }] : [];
  });
}

function readServiceLevels(root: Entry, overlay: readonly Entry[]): ServiceLevel[] {
  const overrides = overlay.flatMap((environment) => environment.get('exposes').items());
  return root
    .get('exposes')
    .items()
    .flatMap((expose) => {
      const dataset = expose.get('exposeId').text();
      const layers = [expose, ...overrides.filter((override) => override.get('exposeId').text() === dataset)];
      const entries = new Map([
        ['retention', [expose, root].map((each) => each.dig('lifecycle', 'retention')).find(({ exists }) => exists)],
        ...layers.flatMap((layer) =>
          layer
            .get('qos')
            .keys()
            .map((key) => [key, layer.dig('qos', key)] as const),
        ),
      ]);
      return [...entries].flatMap(([key, entry]) => {
        const level = entry?.stated();
        return level ? [{ ...level, name: LEVEL_NAMES.get(key) ?? key, dataset }] : [];
      });
    });
}

function readEvolution(evolution: Entry): Evolution {
  const policy = evolution.get('changePolicy');
  const approvers = policy.get('approvers').texts();
  return {
    strategy: evolution.get('strategy').text(),
    compatibility: evolution.get('compatibility').stated(),
    noticeDays: policy.get('changeWindowDays').count(),
    needsApproval: policy.get('approvalRequired').flag() ?? approvers.length > 0,
    approvers,
  };
}

function usedFeatures(root: Entry): Stated[] {
  const use = (value: (typeof FEATURES)[number], entry: Entry, isUsed = entry.exists): Stated[] =>
    isUsed ? [{ value, at: entry.at }] : [];
  const spelled = (value: (typeof FEATURES)[number], entry: Entry, word: string = value): Stated[] =>
    use(value, entry, entry.text() === word);
  return [
    ...use('machine-learning', root.get('machineLearning')),
    ...root
      .get('exposes')
      .items()
      .flatMap((expose) => [...use('mcp', expose.get('mcp')), ...use('semantics', expose.get('semantics'))]),
    ...buildEntries(root).flatMap((build) => [
      ...spelled('acquisition', build.get('pattern')),
      ...spelled('cdc', build.dig('properties', 'source', 'mode')),
      ...spelled('streaming', build.dig('properties', 'source', 'mode')),
      ...spelled(
        'managed-deployment',
        build.dig('properties', build.get('engine').text() ?? '', 'deployment', 'mode'),
        'managed',
      ),
    ]),
  ];
}

import { suggest } from '../../diagnostics/closest.js';
import { FluidError } from '../../diagnostics/errors.js';
import type { Content } from '../../model/contract.js';
import type { ContractSource, Stated } from '../../model/document.js';
import { inputOf, type Link } from '../../model/link.js';
import { type Input, PLAIN_PRODUCT, type Product } from '../../model/product.js';
import type { ServiceLevel } from '../../model/terms.js';
import type { Entry } from '../entry.js';
import { readPolicy } from '../fluid/terms.js';
import { ownKey } from '../offers/own-keys.js';
import { OWN_NAMESPACE } from '../own-names.js';
import { type Inheriting, inheriting, tableNameIn } from './document.js';
import { strategyOf } from './fields.js';
import { linkedColumns } from './mentions.js';
import { filesAt, readLinks, tableLink, tableOf } from './places.js';
import { readTable } from './table.js';

/** The tables that it reads or says that it stands on, each once. A link to its own table is no input. */
function inputsOf(contract: Inheriting, links: readonly Link[]): Input[] {
  const root = contract.root.asWritten();
  const source = tableOf(contract, root.get('source'));
  const tables = [
    ...(source === undefined ? [] : [tableLink('source', source, root.dig('source', 'path').at)]),
    ...links,
  ];
  const read = tables.flatMap((link) => inputOf(link, tables));
  const said = [...root.get('upstream').allStated(), ...root.get('upstream_contracts').pluck('contract')].map(
    ({ value, at }): Input => ({
      product: { value: tableNameIn(contract.settings.fill(value)), at },
      dataset: undefined,
    }),
  );
  const repeats = (input: Input, earlier: Input): boolean =>
    input.product.value === earlier.product.value &&
    (!input.link?.hasNamesake || input.link.schema === earlier.link?.schema);
  const mentionsOf = (name: string) =>
    links.flatMap((link) =>
      link.query === undefined && inputOf(link, tables)[0]?.product.value === name ? (link.mentions ?? []) : [],
    );
  return [...read.map((input) => ({ ...input, mentions: mentionsOf(input.product.value) })), ...said].filter(
    (input, at, all) =>
      input.product.value !== contract.id && !all.slice(0, at).some((earlier) => repeats(input, earlier)),
  );
}

function sourcePaths(contract: Inheriting): Stated[] {
  const source = contract.root.get('source');
  const place = source.get('path');
  if (!place.exists || tableOf(contract, source) !== undefined) return [];
  return [{ value: filesAt(contract, place, {}).path ?? '', at: place.at }];
}

function levelsOf(levels: Entry): ServiceLevel[] {
  return Object.entries({ latency: 'freshness', availability: 'availability' }).flatMap(([name, key]) => {
    const level = levels.get(key);
    const value = (level.isMapping ? level.get('threshold') : level).text();
    return value === undefined
      ? []
      : [{ name, value: name === key ? value.replace(/(?<=\d)$/, '%') : value, at: level.at }];
  });
}

function productOf(contract: Inheriting, links: readonly Link[], environments: readonly string[]): Product {
  const { settings, layer } = contract;
  const root = contract.root.asWritten();
  const info = root.get('info');
  const above = (...keys: readonly string[]): string | undefined =>
    settings.files.flatMap((file) => file.root.dig(...keys).text() ?? [])[0];
  const strategy = strategyOf(contract);
  const contact = info.get('contact');
  return {
    ...PLAIN_PRODUCT,
    name: info.get('title').prose(),
    description: info.get('description').prose(),
    domain: info.get('domain').text() ?? above('domain'),
    owner: {
      team: info.get('owner').text() ?? above('ownership', 'team') ?? above('ownership', 'domain_owner'),
      email: (contact.isMapping ? contact.get('email') : contact).texts().find((each) => /^\S+@\S+$/.test(each)),
    },
    status: info.get('status').text(),
    classification: info.get('classification').text() ?? above('compliance', 'sensitivity'),
    layer: layer === undefined ? undefined : { value: layer, at: info.get('target_layer').at },
    inputs: inputsOf(contract, links),
    builds: root.get('source').exists
      ? [
          {
            ...NO_STEPS,
            id: { value: BUILD, at: ['source'] },
            outputs: [{ value: contract.id, at: ['model'] }],
            paths: sourcePaths(contract),
            at: ['source'],
          },
        ]
      : [],
    environments,
    serviceLevels: levelsOf(root.get('service_levels')),
    merges: ['merge', 'scd2'].includes(strategy)
      ? { value: strategy, at: root.dig('materialization', 'strategy').at }
      : undefined,
    extensions: root
      .get('extensions')
      .keys()
      .flatMap((value) => (value === OWN_NAMESPACE ? [] : [{ value, at: ['extensions', value] }])),
  };
}

/** The id of a contract's one build. */
export const BUILD = 'load';
const NO_STEPS = {
  needs: [],
  engine: undefined,
  capabilities: [],
  stages: [],
  transformations: [],
  acquisition: undefined,
};

export function readLakeLogic(root: Entry, source: ContractSource, env: string | undefined): Content {
  const contract = inheriting(root, source, env);
  const environments = [...new Set([...root.get('environments').keys(), ...contract.settings.environments])];
  if (env !== undefined && !environments.includes(env))
    throw new FluidError('unknown-name', `The contract has no environment "${env}". ${suggest(env, environments)}`);
  const taken = linkedColumns(contract);
  const links = readLinks(contract).map((link) => ({ ...link, mentions: taken.get(link.name) }));
  const { dataset } = readTable(contract);
  const own = (key: string): Entry => ownKey('lakelogic', key, root.asWritten());
  return {
    id: contract.id,
    version: contract.version,
    datasets: [
      {
        ...dataset,
        terms: {
          ...dataset.terms,
          policy: readPolicy(own('policy'), own('mcp')),
          replacement: own('replacement').text(),
        },
      },
    ],
    servers: [],
    rules: [],
    links,
    product: productOf(contract, links, environments),
  };
}

// What `init --domain` writes: a registry, and one small table in each layer.
import { withComments } from './yaml/comments.js';
import { printYaml } from './yaml/print.js';

const SAMPLE = 'order_id,country,total\n1,de,19.90\n2,FR,5.00\n3,DE,12.50\n';
const ADVICE = [
  'Says which version of each table is live. Two entries for a table run side by side.',
  'Change a version with: fluid registry activate TABLE VERSION',
];

interface Starter {
  readonly layer: string;
  readonly table: string;
  readonly entity: string;
  readonly folder: string;
  readonly title: string;
  readonly columns: Readonly<Record<string, string>>;
  readonly build: object;
}

const query = (sql: string): object => ({ pattern: 'embedded-logic', engine: 'sql', properties: { sql } });

function startersOf(domain: string, system: string): Starter[] {
  const stem = `${system.replaceAll('-', '_')}_orders`;
  const [bronze, silver] = [`bronze_${stem}`, `silver_${stem}`];
  const columns = { order_id: 'BIGINT', country: 'VARCHAR', total: 'DECIMAL(12,2)' };
  const source = {
    kind: 'filesystem',
    connection: { uri: '../landing/orders.csv' },
    mode: 'full_refresh',
    reader: { format: 'csv' },
  };
  const orders = { entity: 'orders', columns };
  return [
    {
      ...orders,
      layer: 'Bronze',
      table: bronze,
      folder: `${system}/bronze`,
      title: 'Orders, as delivered',
      build: {
        pattern: 'acquisition',
        engine: 'duckdb',
        capabilities: ['full_refresh'],
        properties: { source, sink: { format: 'parquet' } },
      },
    },
    {
      ...orders,
      layer: 'Silver',
      table: silver,
      folder: `${system}/silver`,
      title: 'Orders, cleaned',
      build: query(`SELECT order_id, upper(country) AS country, total FROM ${bronze}`),
    },
    {
      layer: 'Gold',
      table: `gold_${domain.replaceAll('-', '_')}_sales`,
      entity: 'sales',
      folder: 'gold',
      title: 'Sales by country',
      columns: { country: 'VARCHAR', total: 'DECIMAL(18,2)' },
      build: query(`SELECT country, sum(total) AS total FROM ${silver} GROUP BY country`),
    },
  ];
}

function contractOf(
  { layer, table, folder, title, columns, build }: Starter,
  domain: string,
  upstream?: Starter,
): object {
  const location = { path: `${folder.replace(/[^/]+/g, '..')}/data/${table}.parquet` };
  return {
    fluidVersion: '0.7.5',
    kind: 'DataProduct',
    id: table,
    name: title,
    domain,
    metadata: { layer, owner: { team: domain }, classification: 'internal' },
    lifecycle: { state: 'active' },
    ...(upstream && { consumes: [{ productId: upstream.table, exposeId: upstream.table }] }),
    builds: [{ id: 'load', ...build, outputs: [table] }],
    exposes: [
      {
        exposeId: table,
        kind: 'table',
        version: '1.0.0',
        binding: { platform: 'local', format: 'parquet', location },
        contract: { schema: Object.entries(columns).map(([name, type]) => ({ name, type, required: true })) },
      },
    ],
  };
}

/** The files, by their paths in the domain's folder. */
export function domainStarter(domain: string, system: string): Map<string, string> {
  const starters = startersOf(domain, system);
  const pathOf = ({ folder, table }: Starter): string => `${folder}/${table}_v1.yml`;
  const entries = starters.map((each) => ({
    entity: each.entity,
    layer: each.layer.toLowerCase(),
    active_version: 'v1',
    contract_path: pathOf(each),
  }));
  return new Map([
    [
      '_registry.yaml',
      withComments(
        printYaml({ entries }),
        ADVICE.map((text) => ({ at: [], text })),
      ),
    ],
    ...starters.map((each, index) => [pathOf(each), printYaml(contractOf(each, domain, starters[index - 1]))] as const),
    [`${system}/landing/orders.csv`, SAMPLE],
    ['.gitignore', '/data/\n'],
  ]);
}

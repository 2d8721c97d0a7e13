// FLUID bindings and ODCS servers, each as the other.
import type { Dataset } from '../../model/contract.js';
import type { Mapping } from '../../model/document.js';
import { formatOfPath } from '../../model/file-format.js';
import { escapePath, hasPlaceholder, pathFor, type Server, unescapePath } from '../../model/server.js';
import { hasVariable } from '../../model/variable.js';
import { HOLDS_OBJECT } from '../odcs/read-odcs.js';
import { unlessEmpty } from '../odcs/write-constraint.js';
import { customProperties, localServer } from '../odcs/write-server.js';

export const SERVER_LABEL = 'server';

/** A type of server, its platform and format, and the keys that it needs. */
const KINDS = [
  ['bigquery', 'gcp', 'bigquery_table', 'project dataset'],
  ['pubsub', 'gcp', 'pubsub_topic', 'project'],
  ['snowflake', 'snowflake', 'snowflake_table', 'account database schema'],
  ['athena', 'aws', 'athena_table', 'schema stagingDir'],
  ['glue', 'aws', 'glue_table', 'account database'],
  ['redshift', 'aws', 'redshift_table', 'database schema'],
  ['databricks', 'databricks', 'delta_table', 'catalog schema'],
  ['kafka', 'kafka', 'kafka_topic', 'host'],
  ['postgres', 'postgres', 'postgres_table', 'host port database schema'],
  ['postgresql', 'postgres', 'postgres_table', 'host port database schema'],
  ['s3', 'aws', 's3_file', 'location'],
  ['azure', 'azure', 'other', 'location format'],
] as const;

/** The keys that a FLUID location and a custom ODCS server both have. */
const SHARED_KEYS = ['account', 'project', 'dataset', 'database', 'schema', 'path', 'region'];

function only(address: Server['address'], keys: readonly string[]): Mapping {
  return Object.fromEntries(keys.map((key) => [key, address[key]]));
}

/** What else a check reads to connect. FLUID keeps it among `properties`, and ODCS among `customProperties`. */
const CONNECTION_KEYS =
  `engine url uri host port catalog catalogUrl namespace warehouse workgroup stagingDir regionName endpointUrl
  user username password token secretRef oauth2ServerUri scope options ssl sslMode ssl_mode sslmode sslrootcert sslcert sslkey`.split(
    /\s+/,
  );

/** The types of server that FLUID has no platform for, and that `properties.engine` names there. */
const ENGINES = ['trino', 'iceberg', 'duckdb'];

function connectionOf(server: Server, more: readonly string[] = []): Record<string, string> {
  // These usually have keys of their own, but count wherever they stand.
  const strays = ['database', 'schema', 'table', 'region', 'account'].filter((key) => !(key in server.address));
  const keys = [...CONNECTION_KEYS, ...strays, ...more];
  return Object.fromEntries(
    keys.flatMap((key) => [server.setting(key, 'as-written') ?? []].flat().map((value) => [key, value])),
  );
}

function without(mapping: Mapping, keys: readonly string[]): Mapping {
  return Object.fromEntries(Object.entries(mapping).filter(([key]) => !keys.includes(key)));
}

/** Whether a binding names at most a table, and nothing that could hold it. */
export function isNowhere(binding: Server): boolean {
  const keys = Object.keys({ ...binding.address, ...connectionOf(binding) });
  return binding.type === 'other' && keys.every((key) => key === 'table');
}

/** `object` names the one object that the server holds, in a contract of several. */
export function serverOf(server: Server, object: string | undefined): Mapping {
  const { name, type: platform, path, settings } = server;
  const holds = { [HOLDS_OBJECT]: object };
  if (platform === 'local' && path !== undefined)
    return localServer(
      name,
      path,
      { ...settings, format: settings.format ?? formatOfPath(path) },
      { ...holds, schema: server.setting('schema', 'as-written') },
    );
  const { format, ...reading } = settings;
  // A bucket tells its own region.
  const connection = connectionOf(server, platform === 'aws' && server.address.bucket === undefined ? ['region'] : []);
  const address = { ...connection, ...server.address };
  const written = (type: string, keys: Mapping, more: Mapping = {}): Mapping => ({
    server: name,
    type,
    ...keys,
    customProperties: customProperties({ ...holds, ...more, ...without(connection, Object.keys(keys)) }),
  });
  // ODCS wants a URI there, in which no variable may stand.
  if (platform === 'aws' && address.bucket !== undefined && !hasVariable(address.bucket + address.path)) {
    const location = escapePath(`s3://${address.bucket}/${address.path?.replace(/^\//, '') ?? ''}`);
    const { endpointUrl = '' } = address;
    const endpoint = URL.canParse(endpointUrl) && !hasVariable(endpointUrl) && { endpointUrl };
    return written('s3', { location, ...endpoint, format }, reading);
  }
  const kinds = KINDS.filter(([, each, itsFormat]) => each === platform && itsFormat === format);
  const isStated = (key: string): boolean =>
    key in address &&
    (key === 'port' ? /^\d+$/.test(address.port ?? '') : key !== 'stagingDir' || !hasVariable(address[key] ?? ''));
  const [type, , , needed] = kinds.find(([, , , keys]) => keys.split(' ').every(isStated)) ?? [];
  if (type !== undefined) {
    const keys = only(address, needed.split(' '));
    return written(type, 'port' in keys ? { ...keys, port: Number(keys.port) } : keys);
  }
  const engine = ['postgres', 'athena', 'glue'].find((each) => each === kinds[0]?.[0]);
  const onS3 = platform === 'aws' &&
    address.bucket !== undefined && { engine: 's3', bucket: address.bucket, ...reading };
  return written('custom', { ...only(address, SHARED_KEYS), format }, { engine, ...onS3 });
}

/** `isShared` is for a server that holds other datasets too. Any other keeps its name, as a label. */
export function bindingOf(server: Server | undefined, dataset: Dataset, exposeId: string, isShared: boolean): Mapping {
  const isNamed = server !== undefined && server.name !== dataset.name && !isShared;
  return {
    ...placeOf(server, dataset, exposeId, isShared),
    labels: isNamed ? { [SERVER_LABEL]: server.name } : undefined,
  };
}

function placeOf(server: Server | undefined, dataset: Dataset, exposeId: string, isShared: boolean): Mapping {
  const table = dataset.physicalName === exposeId ? undefined : dataset.physicalName;
  if (server === undefined) return { platform: 'other', format: 'other', location: { table } };
  const { format: written = '', ...settings } = server.settings;
  const fileFormat = { csv: 'csv', tsv: 'csv', json: 'json', jsonl: 'json', ndjson: 'json', parquet: 'parquet' }[
    written.toLowerCase()
  ];
  const tableFormat = written.toLowerCase() === 'iceberg' ? 'iceberg' : undefined;
  if (server.type === 'local') {
    // Where the two names differ, only the files can tell which one `{object}` stands for.
    const path =
      dataset.name === dataset.physicalName ? server.path && pathFor(server.path, dataset.name) : server.path;
    const shared = (isShared && !hasPlaceholder(server.path ?? '')) || undefined;
    return {
      platform: 'local',
      format: tableFormat ?? fileFormat ?? 'other',
      location: { path, schema: server.setting('schema', 'as-written'), table },
      properties: unlessEmpty({ ...settings, shared }),
    };
  }
  const [, platform = 'other', format = 'other'] = KINDS.find(([type]) => type === server.type) ?? [];
  const [, bucket, key] = /^s3a?:\/\/([^/]+)\/?(.*)$/.exec(server.address.location ?? '') ?? [];
  const stored =
    bucket === undefined
      ? {
          [format.endsWith('_topic') ? 'topic' : 'table']:
            server.setting('table', 'as-written') ?? dataset.physicalName,
        }
      : { bucket, path: (key && unescapePath(key)) || undefined };
  const rest = Object.keys(server.address).filter(
    (each) => !SHARED_KEYS.includes(each) && (bucket === undefined || each !== 'location'),
  );
  return {
    platform,
    format: tableFormat ?? ((bucket !== undefined && fileFormat) || format),
    location: { ...only(server.address, SHARED_KEYS), table, ...stored },
    properties: unlessEmpty({
      engine: ENGINES.includes(server.type) ? server.type : undefined,
      ...only(server.address, rest),
      ...connectionOf(server),
      ...(bucket !== undefined && {
        ...settings,
        shared: (isShared && !hasPlaceholder(unescapePath(key ?? ''))) || undefined,
      }),
    }),
  };
}

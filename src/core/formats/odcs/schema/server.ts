import {
  choice,
  each,
  either,
  integer,
  type Keys,
  list,
  matching,
  type Shape,
  text,
  uri,
  when,
  words,
} from '../../schema/shape.js';
import type { Parts } from './values.js';

/** The types of server with their keys. `!` marks a required key, and `@` the version that brought a key or type. */
const SERVERS = {
  api: 'location!',
  athena: 'schema! catalog regionName stagingDir workgroup@3.2',
  azure: 'location! format! delimiter encoding@3.2',
  bigquery: 'project! dataset!',
  'clickhouse mysql synapse': 'host! port! database!',
  'cloudsql postgres postgresql vertica': 'host! port! database! schema!',
  custom: `account catalog database dataset delimiter endpointUrl format host location path port project region regionName
    schema serviceName warehouse stagingDir stream@3.1 encoding@3.2`,
  databricks: 'host catalog! schema!',
  db2: 'host! port! database! schema',
  denodo: 'host! port! database',
  dremio: 'host! port! schema',
  duckdb: 'database! schema',
  'exasol@3.2': 'host! port schema',
  'fastobjects@3.2 poet@3.2 versant@3.2': 'host port database!',
  glue: 'account! database! location format encoding@3.2',
  'hana@3.2': 'host! port database schema',
  'iceberg@3.2': 'catalog! catalogUrl! namespace warehouse',
  'informix hive@3.1 impala@3.1 zen@3.1 btrieve@3.2 ingres@3.2 vectorwise@3.2': 'host! port database!',
  kafka: 'host! format encoding@3.2',
  kinesis: 'region format encoding@3.2',
  local: 'path! format! encoding@3.2',
  oracle: 'host! port! serviceName!',
  presto: 'host! catalog schema',
  pubsub: 'project!',
  redshift: 'host database! schema! region account',
  s3: 'location! endpointUrl format delimiter encoding@3.2',
  sftp: 'location! format delimiter encoding@3.2',
  snowflake: 'host port account! database! schema! warehouse',
  sqlserver: 'host! port database! schema!',
  'teradata@3.2': 'host! port database',
  trino: 'host! port! catalog! schema!',
};

export function server(parts: Parts, role: Shape): Shape {
  const inEdition = (spaced: string): string[] =>
    words(spaced)
      .map((each) => each.split('@'))
      .flatMap(([name = '', since = '']) => (parts.has(since) ? [name] : []));
  const groups = Object.entries(SERVERS)
    .map(([types, keys]) => ({ types: inEdition(types), keys: inEdition(keys) }))
    .filter(({ types }) => types.length > 0);
  const cases = groups.map(({ types, keys }) =>
    when('type', choice(...types), Object.assign({}, ...keys.map((key) => typedKey(key, types[0], parts)))),
  );
  const type = choice(...groups.flatMap(({ types }) => types).sort());
  return parts.section(
    { ...parts.id, ...each('server! description environment'), 'type!': type, roles: list(role), ...parts.custom },
    { cases },
  );
}

function typedKey(key: string, type: string | undefined, { has }: Parts): Keys {
  const name = key.replace('!', '');
  const isOldFileStore = !has('3.1') && ['azure', 's3', 'sftp'].includes(type ?? '');
  if (name === 'port') return { [key]: has('3.2') ? either(integer, text) : integer };
  if (name === 'location' && type === 'sftp')
    return { [key]: { ...matching('^sftp://', 'an sftp:// address'), format: 'uri' } };
  if (name === 'stagingDir' && type === 'athena') return { [has('3.2') ? key : `${key}!`]: uri };
  if (name === 'format' && isOldFileStore) return { [key]: choice('parquet delta json csv') };
  if (name === 'delimiter' && isOldFileStore) return { [key]: choice('new_line array') };
  return { [key]: ['location', 'endpointUrl', 'catalogUrl'].includes(name) ? uri : text };
}

// What each kind of source needs of the machine.

import type { FluidError } from '../../core/diagnostics/errors.js';
import { isOnS3 } from '../../core/model/address.js';
import { formatOfPath } from '../../core/model/file-format.js';
import { type SecretScheme, schemeOf } from '../../core/model/secret.js';
import type { Server } from '../../core/model/server.js';
import { fileFormatOf, isKafka, kindOf, pathOn } from '../connect/server-kind.js';

interface EngineKind {
  readonly neededFor: string;
  /** The names of engines, extensions and packages, no two of which are alike. */
  readonly needs: readonly string[];
}

export const PACKAGES = {
  '@aws-sdk/credential-provider-node': 'S3 by a profile or a role',
  '@aws-sdk/client-athena': 'Athena and Glue tables',
  '@aws-sdk/client-glue': 'Athena and Glue tables, and Glue jobs',
  '@aws-sdk/client-secrets-manager': 'aws:// secrets',
  '@google-cloud/secret-manager': 'gcp:// secrets',
  '@azure/identity': 'azure:// secrets',
  '@azure/keyvault-secrets': 'azure:// secrets',
};

export const ENGINES = {
  duckdb: { neededFor: 'Local files and DuckDB databases', needs: [] },
  postgres: { neededFor: 'PostgreSQL tables', needs: [] },
  trino: { neededFor: 'Trino tables', needs: [] },
  spark: { neededFor: 'Tables and files on a Spark cluster', needs: [] },
  athena: { neededFor: 'Athena and Glue tables', needs: ['@aws-sdk/client-athena', '@aws-sdk/client-glue'] },
  s3: { neededFor: 'Files on S3', needs: ['duckdb'] },
  iceberg: { neededFor: 'Iceberg tables', needs: ['duckdb', 'avro', 'iceberg'] },
} satisfies Record<string, EngineKind>;

const SECRET_NEEDS: Record<SecretScheme, readonly (keyof typeof PACKAGES)[]> = {
  env: [],
  vault: [],
  aws: ['@aws-sdk/client-secrets-manager'],
  gcp: ['@google-cloud/secret-manager'],
  azure: ['@azure/identity', '@azure/keyvault-secrets'],
};

const engine = (name: keyof typeof ENGINES): string[] => [name, ...ENGINES[name].needs];

/** What trying a server has shown of it. */
export interface Attempt {
  readonly failure: FluidError | undefined;
  /** The files that were found. */
  readonly paths: readonly string[];
}

function icebergNeeds(server: Server, attempt: Attempt | undefined): string[] {
  const url = server.setting('catalogUrl') ?? server.setting('uri');
  // Only a catalog knows whether its tables lie on S3.
  const mayBeOnS3 = attempt === undefined || attempt.failure?.code === 'missing-extension';
  if (/^https?:/i.test(url ?? '')) return [...engine('iceberg'), ...(mayBeOnS3 ? ['httpfs'] : [])];
  const hasPath = server.path !== undefined || server.setting('location') !== undefined;
  const location = (hasPath ? undefined : (server.setting('warehouse') ?? url)) ?? pathOn(server);
  return [...engine('iceberg'), ...(isOnS3(location) ? [...engine('s3'), 'httpfs'] : [])];
}

/** Until a store's files are known, any that may be Parquet counts as such. */
function fileNeeds(server: Server, attempt: Attempt | undefined): string[] {
  if (!isOnS3(pathOn(server))) return engine('duckdb');
  const stated = formatOfPath(`.${fileFormatOf(server)}`) ?? 'parquet';
  const paths = attempt?.paths.length ? attempt.paths : [pathOn(server)];
  const hasParquet = paths.some((path) => (formatOfPath(path) ?? stated) === 'parquet');
  return [...engine('s3'), ...(hasParquet ? ['httpfs'] : [])];
}

/** The names of the engines, extensions and packages that a server needs: before an attempt, all that it may need. */
export function needsOf(server: Server, attempt: Attempt | undefined): string[] {
  const kind = isKafka(server) ? 'duckdb' : kindOf(server);
  const scheme = schemeOf(server.setting('secretRef') ?? '');
  // Whether a login takes a package depends on the variables and on AWS's files.
  const missed = attempt?.failure?.code === 'missing-package' ? attempt.failure.message : '';
  return [
    ...(kind === 'iceberg'
      ? icebergNeeds(server, attempt)
      : kind === 'files'
        ? fileNeeds(server, attempt)
        : engine(kind)),
    ...(scheme ? SECRET_NEEDS[scheme] : []),
    ...Object.keys(PACKAGES).filter((name) => missed.includes(name)),
  ];
}

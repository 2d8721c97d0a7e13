// What an ODCS server or a FLUID binding is, among the things that can be checked.
import { FluidError } from '../../core/diagnostics/errors.js';
import { isOnS3 } from '../../core/model/address.js';
import { type Server, unescapePath } from '../../core/model/server.js';
import { describeUnset } from '../../core/model/variable.js';

export type DatabaseKind = 'postgres' | 'trino' | 'spark' | 'athena';
export type TableKind = DatabaseKind | 'duckdb' | 'iceberg';
type ServerKind = TableKind | 'files';

const KINDS = new Map<string, ServerKind>([
  ['local', 'files'],
  ['s3', 'files'],
  ['postgres', 'postgres'],
  ['postgresql', 'postgres'],
  ['pgvector', 'postgres'],
  ['trino', 'trino'],
  ['athena', 'athena'],
  ['glue', 'athena'],
  ['iceberg', 'iceberg'],
  ['duckdb', 'duckdb'],
  ['spark', 'spark'],
]);

const SUPPORTED =
  'local, s3, postgres, trino, athena, glue, iceberg, duckdb, spark as the engine of a custom server, and kafka for a check';

function isIceberg(server: Server): boolean {
  return [server.settings.format, server.setting('tableFormat', 'as-written')].some(
    (format) => format?.toLowerCase() === 'iceberg',
  );
}

/** FLUID has one platform for all of AWS. Files are read where a bucket is named, and else Glue knows the table. */
function kindOnAws(server: Server): ServerKind | undefined {
  const { format = '' } = server.settings;
  if (/^(athena|glue)_table$/.test(format)) return 'athena';
  if (/^redshift|_(api|topic)$/.test(format)) return undefined;
  const hasFiles = server.address.bucket !== undefined || isOnS3(server.path ?? '');
  if (isIceberg(server) && server.setting('uri', 'as-written') !== undefined) return 'iceberg';
  if (isIceberg(server) && server.setting('catalog', 'as-written')?.toLowerCase() === 'glue') return 'athena';
  if (hasFiles) return 'files';
  return server.setting('database', 'as-written') === undefined ? undefined : 'athena';
}

/** A topic has no end, so only `check` reads one, and only a part. */
export function isKafka({ type }: Server): boolean {
  return type === 'kafka' || type === 'confluent';
}

/** Undefined for a server that cannot be checked. */
export function knownKindOf(server: Server): ServerKind | undefined {
  const isOpen = server.type === 'custom' || server.type === 'other';
  const type = (
    isOpen ? (server.setting('engine') ?? (isIceberg(server) ? 'iceberg' : '')) : server.type
  ).toLowerCase();
  const kind = type === 'aws' ? kindOnAws(server) : KINDS.get(type);
  if (kind !== 'files') return kind;
  if (isIceberg(server)) return 'iceberg';
  const isDatabase =
    /\.(duckdb|ddb|db)$/i.test(server.path ?? '') || server.settings.format?.toLowerCase() === 'duckdb';
  return type === 'local' && isDatabase ? 'duckdb' : 'files';
}

export function kindOf(server: Server): ServerKind {
  const kind = knownKindOf(server);
  if (kind === undefined) {
    const format = server.type === 'aws' && server.settings.format ? ` with the format ${server.settings.format}` : '';
    throw new FluidError(
      'unsupported-source',
      `"${server.name}" is of the type ${server.type}${format}. The supported types are: ${SUPPORTED}. Exported files can be checked by naming them.`,
    );
  }
  if (server.unsetVariables.length > 0)
    throw new FluidError('unset-variable', `In "${server.name}", ${describeUnset(server.unsetVariables)}`);
  return kind;
}

/** The local path or the `s3://` address of a server's files. */
export function pathOn(server: Server): string {
  const bucket = server.type === 'local' || isOnS3(server.path ?? '') ? undefined : server.setting('bucket');
  if (bucket !== undefined)
    return `s3://${bucket.replace(/^s3[an]?:\/\/|\/$/g, '')}/${server.path?.replace(/^\//, '') ?? ''}`;
  const path = server.path || unescapePath(server.setting('location') ?? '');
  if (path) return path;
  throw new FluidError('usage', `"${server.name}" has no path. Add one, or name the data.`);
}

/** The format of a server's files, where it holds files and says more than that. */
export function fileFormatOf(server: Server): string | undefined {
  const { format } = server.settings;
  return knownKindOf(server) === 'files' && format !== 's3_file' ? format : undefined;
}

// A server's settings as the address of an engine or a store.

import type { RunContext } from '../../api/runner.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import {
  type DatabaseAddress,
  type EngineAddress,
  isLoopback,
  type Login,
  type PostgresAddress,
  type StoreAddress,
} from '../../core/model/address.js';
import type { Server } from '../../core/model/server.js';
import { firstSet } from '../../core/model/variable.js';
import type { CheckOptions } from '../check/request.js';
import type { Services } from '../services.js';
import { loginFor } from './login.js';
import { type DatabaseKind, knownKindOf } from './server-kind.js';
import { bareServer, POSTGRES_URL, serverAtUrl, withOwnUrl } from './server-url.js';

function need(server: Server, key: string, value: string | undefined): string {
  if (value !== undefined) return value;
  throw new FluidError('usage', `"${server.name}" has no ${key}. Add one, or give --engine-url.`);
}

function portOf(server: Server): string | undefined {
  const port = server.setting('port');
  if (port === undefined || (/^\d{1,5}$/.test(port) && Number(port) > 0 && Number(port) < 2 ** 16)) return port;
  throw new FluidError('usage', `The port of "${server.name}" must be a number from 1 to 65535.`);
}

/** Clients spell it in several ways, and one that was passed over would leave the connection in clear. */
function sslModeOf({ setting }: Server): string | undefined {
  const stated = ['sslmode', 'sslMode', 'ssl_mode', 'ssl']
    .map((key) => setting(key))
    .find(Boolean)
    ?.toLowerCase();
  return stated === 'true' ? 'require' : stated === 'false' ? 'disable' : stated;
}

/** Without a scheme, a host is reached by TLS unless it is this machine. */
function trinoUrl(server: Server): string {
  const host = need(server, 'host', server.setting('host'));
  const port = portOf(server);
  const isPlain = isLoopback(host.replace(/:\d+$/, '')) && !['443', '8443'].includes(port ?? '');
  const written = /^https?:\/\//i.test(host) ? host : `${isPlain ? 'http' : 'https'}://${host}`;
  if (!URL.canParse(written)) throw new FluidError('usage', `The host of "${server.name}" is not a host name.`);
  const url = new URL(written);
  if (port !== undefined) url.port = port;
  return url.origin;
}

async function awsAddress(
  server: Server | undefined,
  loginOf: Server | undefined,
  service: 'S3' | 'ATHENA',
  signal: AbortSignal | undefined,
  services: Services,
): Promise<StoreAddress> {
  const { variables } = services;
  return {
    region:
      server?.setting('regionName') ??
      server?.setting('region') ??
      firstSet(variables, 'DATACONTRACT_S3_REGION', 'AWS_REGION', 'AWS_DEFAULT_REGION'),
    endpointUrl:
      server?.setting('endpointUrl') ?? firstSet(variables, `AWS_ENDPOINT_URL_${service}`, 'AWS_ENDPOINT_URL'),
    login: await loginFor(loginOf, 'AWS', signal, services),
  };
}

/** A server of another kind says nothing of a store, and its secret must not be sent to one. */
export function storeAddress(
  server: Server | undefined,
  signal: AbortSignal | undefined,
  services: Services,
  { usesSecret = true } = {},
): Promise<StoreAddress> {
  const own = server && ['files', 'iceberg'].includes(knownKindOf(server) ?? '') ? server : undefined;
  return awsAddress(own, usesSecret ? own : undefined, 'S3', signal, services);
}

function postgresAddress(server: Server, login: Login): PostgresAddress {
  const { setting } = server;
  return {
    engine: 'postgres',
    host: setting('host'),
    port: portOf(server),
    database: setting('database'),
    schema: setting('schema'),
    options: setting('options'),
    sslmode: sslModeOf(server),
    sslrootcert: setting('sslrootcert'),
    sslcert: setting('sslcert'),
    sslkey: setting('sslkey'),
    login,
  };
}

/** What a `postgres://` URL states. The `PG*` variables fill in the rest. */
export function postgresAddressAt(url: string): PostgresAddress {
  const server = serverAtUrl(url, 'postgres', undefined);
  return postgresAddress(server, { user: server.setting('user'), password: server.setting('password') });
}

/** The database of the state store. One name after the database's in the path is a schema, since no table is meant. */
export function stateAddressAt(url: string): PostgresAddress {
  if (!POSTGRES_URL.test(url))
    throw new FluidError('usage', 'FLUID_STATE_URL must be a postgres:// address. For a folder, give --state-root.');
  const address = postgresAddressAt(url);
  return { ...address, schema: address.schema ?? serverAtUrl(url, 'postgres', undefined).setting('table') };
}

/** Where a build's source is: by its `uri`, its keys, or both. A password in the `uri` is the whole login. */
export async function sourceAddress(
  source: RunContext['source'],
  kind: 'postgres' | 'mysql',
): Promise<DatabaseAddress> {
  const written: Server = {
    ...bareServer('connection', kind),
    setting: (key) => source.setting(key),
  };
  const url = source.setting('uri') ?? source.setting('url');
  const server = url === undefined ? written : serverAtUrl(url, kind, written);
  const inUrl = url === undefined ? undefined : serverAtUrl(url, kind, undefined);
  const [user, password] = [inUrl?.setting('user'), inUrl?.setting('password')];
  const login = password === undefined ? await source.login() : { user: source.setting('user'), password };
  return { ...postgresAddress(server, { ...login, user: user ?? login.user }), table: server.setting('table') };
}

export async function engineAddress(
  written: Server,
  kind: DatabaseKind,
  { signal, engineUrl }: CheckOptions,
  services: Services,
): Promise<Exclude<EngineAddress, { engine: 'duckdb' }>> {
  const url = written.setting('url') ?? written.setting('uri');
  const server = withOwnUrl(written);
  const { setting } = server;
  const schema = setting('schema') ?? setting('database');
  switch (kind) {
    case 'postgres':
      return postgresAddress(server, await loginFor(server, 'POSTGRES', signal, services));
    case 'trino':
      return {
        engine: kind,
        url: trinoUrl(server),
        catalog: setting('catalog'),
        schema,
        login: await loginFor(server, 'TRINO', signal, services),
      };
    case 'spark': {
      const host = setting('host');
      const atHost = host && `sc://${host}:${portOf(server) ?? 15002}`;
      return {
        engine: kind,
        url: need(server, 'url', engineUrl ?? url ?? atHost ?? (services.variables.SPARK_REMOTE || undefined)),
        catalog: setting('catalog'),
        schema,
        login: await loginFor(server, 'SPARK', signal, services),
      };
    }
    case 'athena':
      return {
        engine: kind,
        ...(await awsAddress(server, server, 'ATHENA', signal, services)),
        catalog: setting('catalog')?.replace(/^glue$/i, 'AwsDataCatalog'),
        schema,
        workgroup: setting('workgroup'),
        account: setting('account'),
        stagingDir: setting('stagingDir'),
      };
  }
}

// A source that is a database, as the contract's `connection` has it.
import { FluidError, type RunContext } from '../../../api/index.js';
import { textOf } from './options.js';

const PORTS = { postgres: 5432, mysql: 3306, mariadb: 3306, sqlserver: 1433, oracle: 1521 };
const ALIASES = new Map([
  ['postgresql', 'postgres'],
  ['mssql', 'sqlserver'],
]);
const READ_KEYS = ['uri', 'host', 'port', 'database', 'user', 'username', 'password', 'schema', 'schemas'];

export type DatabaseKind = keyof typeof PORTS;

export interface Database {
  readonly kind: DatabaseKind;
  readonly host: string;
  readonly port: number;
  readonly database: string;
  readonly user: string;
  readonly password: string | undefined;
  readonly sslmode: string | undefined;
  readonly sslrootcert: string | undefined;
}

export const DATABASE_KINDS = Object.keys(PORTS);

export function databaseKindOf({ source }: RunContext): DatabaseKind | undefined {
  const kind = ALIASES.get(source.kind) ?? source.kind;
  return Object.hasOwn(PORTS, kind) ? (kind as DatabaseKind) : undefined;
}

/** The authority's file is for the runner's own connection, which only debezium has. */
function tlsKeys({ engine }: RunContext, kind: DatabaseKind): string[] {
  if (engine !== 'debezium') return kind === 'postgres' ? ['sslmode'] : [];
  return kind === 'sqlserver' || kind === 'oracle' ? [] : ['sslmode', 'sslrootcert'];
}

function partsOf(uri: string | undefined): Record<string, string | undefined> {
  if (uri === undefined) return {};
  try {
    const { hostname, port, pathname, username, password, searchParams } = new URL(uri.replace(/^jdbc:/, ''));
    const parts = {
      host: hostname.replace(/^\[|\]$/g, ''),
      port,
      database: pathname.slice(1),
      user: username,
      password,
    };
    const decoded = Object.entries(parts).map(([key, value]) => [key, decodeURIComponent(value) || undefined]);
    return { ...Object.fromEntries(decoded), sslmode: searchParams.get('sslmode') ?? undefined };
  } catch {
    throw new FluidError('invalid-contract', 'source.connection.uri is no address such as postgres://host:5432/shop.');
  }
}

export async function databaseOf(context: RunContext, kind: DatabaseKind): Promise<Database> {
  const { settings, secret } = await context.source.connection();
  const parts = partsOf(textOf(settings.uri));
  const setting = (key: string): string | undefined => textOf(settings[key]) ?? parts[key];
  const login = await context.source.login();
  const needed = (key: string, value = setting(key)): string => {
    if (value === undefined) throw new FluidError('invalid-contract', `source.connection needs a ${key}.`);
    return value;
  };
  const password = secret ?? setting('password') ?? login.password;
  if (password !== undefined) context.conceal(password);
  const port = Number(setting('port') ?? PORTS[kind]);
  if (!Number.isInteger(port) || port < 1 || port > 65_535)
    throw new FluidError('invalid-contract', 'source.connection.port must be a number from 1 to 65535.');
  const read = [...READ_KEYS, ...tlsKeys(context, kind)];
  for (const key of Object.keys(context.source.written).filter((each) => !read.includes(each)))
    context.report(
      `source.connection.${key}`,
      `A setting of the connector's own goes in ${context.engine}.connector_config.`,
    );
  const user = needed('user', setting('user') ?? setting('username') ?? login.user);
  return {
    kind,
    host: needed('host'),
    port,
    database: needed('database'),
    user,
    password,
    sslmode: setting('sslmode'),
    sslrootcert: setting('sslrootcert'),
  };
}

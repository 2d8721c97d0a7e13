// A database that is named by a URL, as a server.
import { FluidError } from '../../core/diagnostics/errors.js';
import type { Server } from '../../core/model/server.js';
import { knownKindOf } from './server-kind.js';

export const POSTGRES_URL = /^(jdbc:)?postgres(ql)?(\+\w+)?:\/\//i;

const SHAPES = {
  postgres: 'postgres://user@host:5432/database?table=schema.table',
  mysql: 'mysql://user@host:3306/database',
  trino: 'https://user@host:8443/catalog/schema',
};

const SCHEMES = { postgres: POSTGRES_URL, mysql: /^(mysql|mariadb)(\+\w+)?:\/\//i, trino: /^(https?|trino):/i };

const LOGIN = ['user', 'username', 'password', 'token', 'secretRef'];

/** What a URL leaves to the contract's server: where in the database the tables are, and who reads them. */
const KEPT = ['catalog', 'schema', 'table', ...LOGIN];

const PARAMETERS = {
  postgres: 'host port database schema table user password options ssl sslmode sslrootcert sslcert sslkey'.split(' '),
  mysql: 'host port database table user password ssl sslmode sslrootcert sslcert sslkey'.split(' '),
  trino: 'catalog schema table user password token'.split(' '),
};

/** Other clients' names for those. The empty one stands for what changes neither the data that is read nor its safety. */
const SYNONYMS = new Map([
  ['dbname', 'database'],
  ['currentschema', 'schema'],
  ['username', 'user'],
  ['sslca', 'sslrootcert'],
  ...['applicationname', 'connecttimeout', 'pgbouncer', 'connectionlimit', 'pooltimeout', 'clientencoding'].map(
    (name) => [name, ''] as const,
  ),
]);

/** A parameter that was passed over could leave the wrong data checked. */
function settingNamed(parameter: string, kind: keyof typeof SHAPES): string {
  const folded = parameter.toLowerCase().replace(/[_-]/g, '');
  const key = SYNONYMS.get(folded) ?? folded;
  if (key === '' || PARAMETERS[kind].includes(key)) return key;
  const named = /^[a-z_]{1,30}$/i.test(parameter) ? ` "${parameter}"` : '';
  throw new FluidError(
    'usage',
    `The address has a parameter${named} that is not supported. These are: ${PARAMETERS[kind].join(', ')}.`,
  );
}

/** The settings that a URL states. No message repeats it, since it may hold a password. */
function readUrl(written: string, kind: keyof typeof SHAPES): Map<string, string> {
  const refuse = (): never => {
    throw new FluidError(
      'usage',
      `The address cannot be read. Write it as ${SHAPES[kind]}, and escape such signs as @, /, # and % in a password.`,
    );
  };
  const decoded = (part: string): string => {
    try {
      return decodeURIComponent(part);
    } catch {
      return refuse();
    }
  };
  // libpq allows a user without a host, which URL does not.
  const text = written.replace(/^jdbc:/i, '').replace(/^(\w[\w+]*:\/\/[^/?#]*@)(?=\/)/, '$1-');
  if (!URL.canParse(text) || !SCHEMES[kind].test(text)) refuse();
  const url = new URL(text);
  if (`${url.pathname}${url.hash}`.includes('@') || /^[^=]*@/.test(url.search)) refuse();
  const [first, ...rest] = url.pathname.split('/').filter(Boolean).map(decoded);
  if (rest.length > 2) refuse();
  const host = decoded(url.hostname).replace(/^-$/, '');
  const place =
    kind !== 'trino'
      ? { host: host.replace(/^\[(.*)\]$/, '$1'), database: first, schema: rest.at(-2), table: rest.at(-1) }
      : {
          host: url.protocol === 'trino:' ? host : `${url.protocol}//${host}`,
          catalog: first,
          schema: rest[0],
          table: rest[1],
        };
  const stated = { ...place, port: url.port, user: decoded(url.username), password: decoded(url.password) };
  const parameters = [...url.searchParams].map(([key, value]) => [settingNamed(key, kind), value]);
  const entries = [...Object.entries(stated), ['table', decoded(url.hash.slice(1))], ...parameters];
  return new Map(entries.flatMap(([key = '', value]) => (value ? [[key, value]] : [])));
}

/** A server with the settings that its own `url` states. */
export function withOwnUrl(server: Server): Server {
  const kind = knownKindOf(server);
  if (kind !== 'postgres' && kind !== 'trino') return server;
  const url = server.setting('url') ?? server.setting('uri');
  return url === undefined ? server : { ...serverAtUrl(url, kind, server), isShared: server.isShared };
}

/** `base` is the contract's own server, if it has one. A URL that names a table holds one dataset. */
export function serverAtUrl(
  url: string,
  kind: keyof typeof SHAPES,
  base: Server | undefined,
  { usesTable = true } = {},
): Server {
  const stated = readUrl(url, kind);
  if (!usesTable) stated.delete('table');
  const own = base && (knownKindOf(base) ?? base.type) === kind ? base : undefined;
  const isItsOwnUrl = own !== undefined && (own.setting('url') ?? own.setting('uri')) === url;
  const disputed = ['host', 'port', 'database', 'catalog', 'schema', 'table'].find((key) => {
    const beside = isItsOwnUrl && stated.has(key) ? own.setting(key) : undefined;
    return beside !== undefined && beside !== stated.get(key)?.replace(/^https?:\/\//, '');
  });
  if (disputed !== undefined)
    throw new FluidError(
      'ambiguous-input',
      `In "${own?.name}", the url names another ${disputed} than the key beside it. Keep one of them.`,
    );
  const isKept = (key: string): boolean =>
    !['url', 'uri'].includes(key) &&
    (isItsOwnUrl || KEPT.includes(key)) &&
    !(LOGIN.includes(key) && stated.has('password'));
  return {
    ...bareServer(own?.name ?? kind, kind),
    isShared: !stated.has('table'),
    setting: (key) => stated.get(key) ?? (isKept(key) ? own?.setting(key) : undefined),
    at: own?.at ?? [],
  };
}

/** A database that no contract's server describes. */
export function bareServer(name: string, type: string): Omit<Server, 'setting'> {
  return {
    name,
    type,
    address: {},
    searchesWorkingFolder: false,
    isShared: true,
    settings: {},
    unsetVariables: [],
    at: [],
  };
}

// From a contract's `connection` to a tap's settings.
import { FluidError, isMapping, type Json, type Program, type RunContext, suggest } from '../../../../api/index.js';
import { partsOfAddress } from '../address.js';
import { revealedOption, type Settings } from '../options.js';
import { answerOf } from './tap.js';

/** The JSON Schema of each setting, as a tap that is built on the SDK describes itself. */
type Spec = ReadonlyMap<string, Settings>;

/** What taps call our keys, with the name for a tap that has no spec first. */
const NAMES: Readonly<Record<string, readonly string[]>> = {
  user: ['user', 'username'],
  username: ['username', 'user'],
  database: ['database', 'dbname', 'db'],
  uri: ['uri', 'url', 'api_url', 'base_url', 'sqlalchemy_url', 'connection_string'],
  sslmode: ['sslmode', 'ssl_mode'],
};
const TOKENS = ['auth_token', 'access_token', 'api_key', 'api_token', 'token', 'client_secret', 'password'];
const TOKEN_BY_KIND = new Map([
  ['github', 'access_token'],
  ['stripe', 'client_secret'],
]);

/** Undefined for an older tap, which takes `--about` for a mistake. */
async function specOf(context: RunContext, about: Program): Promise<Spec | undefined> {
  const answer = await answerOf(context, { ...about, isQuiet: true }, 'description').catch((error: unknown) => {
    if (error instanceof FluidError && error.code === 'runner-failed') return undefined;
    throw error;
  });
  const properties = isMapping(answer?.settings) ? (answer.settings as Settings).properties : undefined;
  return isMapping(properties) ? new Map(Object.entries(properties as Record<string, Settings>)) : undefined;
}

function takenApart({ uri, ...rest }: Settings, spec: Spec | undefined): Settings {
  const parts = typeof uri === 'string' && spec?.has('host') !== false ? partsOfAddress(uri) : undefined;
  return { ...(parts ?? (uri !== undefined && { uri })), ...rest };
}

/** A variable gives text, whatever the setting's type. */
function typed(key: string, value: Json, spec: Spec | undefined): Json {
  const types = [spec?.get(key)?.type ?? (key === 'port' ? 'integer' : 'string')].flat();
  if (typeof value === 'number' && types.includes('string') && spec?.has(key)) return String(value);
  if (typeof value !== 'string' || types.includes('string')) return value;
  if (types.includes('boolean') && /^(true|false)$/.test(value)) return value === 'true';
  return types.some((type) => type === 'integer' || type === 'number') && `${Number(value)}` === value
    ? Number(value)
    : value;
}

function secretName({ source }: RunContext, connection: Settings, spec: Spec | undefined): string {
  const isLogin = ['user', 'username', 'host'].some((key) => key in connection) && spec?.has('password') !== false;
  const name = isLogin ? 'password' : spec ? TOKENS.find((each) => spec.has(each)) : TOKEN_BY_KIND.get(source.kind);
  if (name !== undefined) return name;
  throw new FluidError(
    'invalid-contract',
    'It is not known which setting of the tap takes connection.secretRef. Move it under meltano.config, as the value of that setting.',
  );
}

/** Where a tap has no such setting, the schemas still decide which stream a name stands for. */
function schemaFilter({ source: { schemas, kind } }: RunContext, spec: Spec | undefined): Settings {
  const usual = /^(mysql|mariadb)$/.test(kind) ? 'filter_dbs' : 'filter_schemas';
  const key = spec ? ['filter_schemas', 'filter_dbs', 'schemas'].find((each) => spec.has(each)) : usual;
  if (key === undefined || schemas.length === 0) return {};
  return { [key]: [spec?.get(key)?.type].flat().includes('array') ? schemas : schemas.join(',') };
}

/** The tap checks the values itself as it starts, but passes over a setting that it does not know. */
function reportUnknown(context: RunContext, place: string, keys: readonly string[], spec: Spec | undefined): void {
  const known = [...(spec?.keys() ?? [])];
  for (const key of keys.filter((each) => spec?.has(each) === false))
    context.report(`${place}.${key}`, `The tap has no such setting. ${suggest(key, known)}`);
}

/** `about` asks the tap to describe itself. What `meltano.config` states outranks what is derived. */
export async function configFor(context: RunContext, about: Program): Promise<Settings> {
  const stated = await revealedOption(context, 'config');
  const { settings, secret } = await context.source.connection();
  if (Object.keys({ ...stated, ...settings }).length === 0 && secret === undefined) return {};
  const spec = await specOf(context, about);
  const { schema: _one, schemas: _several, ...connection } = takenApart(settings, spec);
  const nameOf = (key: string): string => NAMES[key]?.find((name) => spec?.has(name)) ?? key;
  const named = Object.entries(connection).map(([key, value]) => [nameOf(key), value] as const);
  reportUnknown(
    context,
    'source.connection',
    named.map(([key]) => key),
    spec,
  );
  reportUnknown(context, 'meltano.config', Object.keys(stated), spec);
  const all: Settings = {
    // tap-postgres heeds its ssl_mode only with this.
    ...(spec?.has('ssl_enable') && 'sslmode' in connection && { ssl_enable: true }),
    ...Object.fromEntries(named),
    ...(secret !== undefined && { [secretName(context, connection, spec)]: secret }),
    ...schemaFilter(context, spec),
    ...stated,
  };
  for (const [key, value] of Object.entries(all))
    if (spec?.get(key)?.secret === true && typeof value === 'string') context.conceal(value);
  return Object.fromEntries(Object.entries(all).map(([key, value]) => [key, typed(key, value, spec)]));
}

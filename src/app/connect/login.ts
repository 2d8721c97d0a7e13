import { FluidError, hasCode } from '../../core/diagnostics/errors.js';
import type { Login } from '../../core/model/address.js';
import { fieldsOf } from '../../core/model/secret.js';
import type { Server } from '../../core/model/server.js';
import { listed } from '../../core/model/wording.js';
import type { Services } from '../services.js';

/** The names that each part goes by, in a secret's fields or among a server's settings. */
const FIELDS = {
  user: ['user', 'username', 'accessKeyId', 'clientId'],
  password: ['password', 'secretAccessKey', 'clientSecret'],
  token: ['token', 'sessionToken'],
};

/** datacontract-cli's variables, and for AWS its own. PostgreSQL's adapter reads the `PG*` ones. */
const VARIABLES = {
  POSTGRES: [['DATACONTRACT_POSTGRES_USERNAME', 'DATACONTRACT_POSTGRES_PASSWORD']],
  TRINO: [
    ['DATACONTRACT_TRINO_USERNAME', 'DATACONTRACT_TRINO_PASSWORD', 'DATACONTRACT_TRINO_JWT_TOKEN'],
    ['TRINO_USER', 'TRINO_PASSWORD'],
  ],
  SPARK: [],
  ICEBERG: [],
  SOURCE: [],
  SINK: [],
  AWS: [
    ['DATACONTRACT_S3_ACCESS_KEY_ID', 'DATACONTRACT_S3_SECRET_ACCESS_KEY', 'DATACONTRACT_S3_SESSION_TOKEN'],
    ['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY', 'AWS_SESSION_TOKEN'],
  ],
} satisfies Record<string, readonly (readonly string[])[]>;

type Service = keyof typeof VARIABLES;

function loginFrom(find: (field: string) => string | undefined): Login {
  const first = (fields: readonly string[]): string | undefined => fields.map(find).find(Boolean);
  return { user: first(FIELDS.user), password: first(FIELDS.password), token: first(FIELDS.token) };
}

/** A secret is a JSON object with such fields, as RDS writes them, or else the one thing that the service needs. */
function loginInSecret(secret: string, isToken: boolean): Login {
  const proof = (value: string): Login => (isToken ? { token: value } : { password: value });
  const written = fieldsOf(secret);
  if (written === undefined) return proof(secret);
  const fields = new Map([...written].map(([key, value]) => [key.toLowerCase().replace(/^aws|[_-]/g, ''), value]));
  const login = loginFrom((field) => fields.get(field.toLowerCase()));
  if (login.password !== undefined || login.token !== undefined) return login;
  // The FLUID reference CLI reads the field `value`.
  const [only] = fields.size === 1 && login.user === undefined ? fields.values() : [];
  const value = fields.get('value') ?? only;
  if (value !== undefined) return { ...login, ...proof(value) };
  // To send the whole object would show the server every secret in it.
  throw new FluidError(
    'secret-unavailable',
    `The secret has no field "password" or "token". Pick one by ending the secretRef in #field. It has: ${listed([...written.keys()]) || 'none'}.`,
  );
}

async function loginByReference(
  server: Server,
  service: Service,
  signal: AbortSignal | undefined,
  services: Services,
): Promise<Login> {
  const reference = server.setting('secretRef');
  if (reference === undefined) return {};
  const isToken = service === 'SPARK' || service === 'ICEBERG' || (service === 'TRINO' && /#.*token$/i.test(reference));
  try {
    return loginInSecret(await services.readSecret(reference, signal), isToken);
  } catch (error) {
    if (!hasCode(error, 'invalid-secret-reference', 'secret-unavailable')) throw error;
    throw new FluidError(error.code, `In "${server.name}": ${error.message}`);
  }
}

/** Who to connect as: by the server's `secretRef`, then its own settings, then the environment. */
export async function loginFor(
  server: Server | undefined,
  service: Service,
  signal: AbortSignal | undefined,
  services: Services,
): Promise<Login> {
  const secret = server === undefined ? {} : await loginByReference(server, service, signal, services);
  const stated = loginFrom((field) => server?.setting(field));
  // One family of variables is taken whole, since a key's secret is no use with another key's id.
  const [user, password, token] =
    VARIABLES[service]
      .map((names: readonly string[]) => names.map((name) => services.variables[name] || undefined))
      .find((values) => values.some(Boolean)) ?? [];
  const hasOwnProof = [secret, stated].some((login: Login) => (login.password ?? login.token) !== undefined);
  if (!hasOwnProof && user !== undefined && password !== undefined) return { user, password, token };
  const layers: Login[] = [secret, stated, hasOwnProof ? { user } : { user, password, token }];
  return {
    user: layers.find((login) => login.user)?.user,
    password: layers.find((login) => login.password)?.password,
    token: layers.find((login) => login.token)?.token,
  };
}

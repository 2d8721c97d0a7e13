// How callers over HTTP prove who they are, as the environment says.
import { FluidError } from '../../core/diagnostics/errors.js';
import { isLoopback } from '../../core/model/address.js';
import type { Variables } from '../../core/model/variable.js';

/** For each part of an identity, the claim that holds it. */
export type ClaimNames = Readonly<
  Record<'sub' | 'groups' | 'model' | 'use_case' | 'accept_degraded' | 'approved_actions', string>
> & {
  readonly roles?: string;
};

export interface JwtSettings {
  readonly issuer: string;
  readonly audience: string;
  readonly jwksUrl: string;
  readonly algorithms: readonly string[];
  readonly claims: ClaimNames;
}

export type Authentication =
  | { readonly mode: 'none' }
  | { readonly mode: 'shared-token'; readonly token: string }
  | ({ readonly mode: 'jwt' } & JwtSettings);

/** Those who may see failing samples, rejected rows and all that a policy hides from agents. */
export interface Operators {
  readonly token: string | undefined;
  /** In lower case. A verified JWT must name one. */
  readonly principals: readonly string[];
  readonly isEveryone: boolean;
}

const OPERATOR_TOKEN = 'FLUID_OPERATOR_TOKEN';
const MODE = 'FLUID_MCP_AUTH_MODE';
const TOKEN = 'FLUID_MCP_AUTH_TOKEN';
const JWT = 'FLUID_MCP_JWT_';
const DEFAULT_CLAIMS: ClaimNames = {
  sub: 'sub',
  groups: 'groups',
  model: 'model',
  use_case: 'use_case',
  accept_degraded: 'accept_degraded',
  approved_actions: 'approved_actions',
};
const PARTS = [...Object.keys(DEFAULT_CLAIMS), 'roles'];
/** A published key must not be able to sign, which rules out HMAC. */
const ASYMMETRIC = /^((RS|PS|ES)(256|384|512)|EdDSA|Ed25519)$/;

const invalid = (message: string): FluidError => new FluidError('invalid-config', message);

function commaList(text: string): string[] {
  return text.split(',').flatMap((item) => item.trim() || []);
}

function claimNames(mapping: string, notice: (line: string) => void): ClaimNames {
  const pairs = commaList(mapping).flatMap((pair): [string, string][] => {
    const [, claim, written] = /^([^=]+?)\s*=\s*(\w+)$/.exec(pair) ?? [];
    if (claim === undefined || written === undefined)
      throw invalid(`${JWT}CLAIM_MAPPING takes pairs such as email=sub, not "${pair}".`);
    const part = written === 'useCase' ? 'use_case' : written;
    if (PARTS.includes(part)) return [[part, claim]];
    notice(`${JWT}CLAIM_MAPPING: "${part}" has no effect. A claim can stand for ${PARTS.join(', ')}.`);
    return [];
  });
  return { ...DEFAULT_CLAIMS, ...Object.fromEntries(pairs) };
}

function jwtSettings(variables: Variables, notice: (line: string) => void): JwtSettings {
  const read = (name: string): string => variables[JWT + name]?.trim() ?? '';
  const missing = ['ISSUER', 'AUDIENCE', 'JWKS_URL'].filter((name) => read(name) === '');
  if (missing.length > 0) throw invalid(`${MODE}=jwt also needs ${missing.map((name) => JWT + name).join(' and ')}.`);

  const keys = URL.parse(read('JWKS_URL'));
  const isSafe = keys?.protocol === 'https:' || (keys?.protocol === 'http:' && isLoopback(keys.hostname));
  if (keys === null || !isSafe || keys.username !== '' || keys.password !== '')
    throw invalid(
      `${JWT}JWKS_URL must be an https:// address, or an http:// one on loopback, with no user or password.`,
    );

  const algorithms = commaList(read('ALGORITHMS') || 'RS256,ES256,EdDSA');
  if (algorithms.length === 0 || !algorithms.every((name) => ASYMMETRIC.test(name)))
    throw invalid(`${JWT}ALGORITHMS takes algorithms with a public key, such as RS256, PS256, ES256 and EdDSA.`);

  const claims = claimNames(read('CLAIM_MAPPING'), notice);
  return { issuer: read('ISSUER'), audience: read('AUDIENCE'), jwksUrl: keys.href, algorithms, claims };
}

/** Only the absence of every setting, or a plain `none`, means that there is no authentication. */
export function readAuthentication(variables: Variables, notice: (line: string) => void): Authentication {
  // An empty variable counts as given: it is most often a secret that failed to expand.
  const given = Object.keys(variables).filter(
    (name) => (name === TOKEN || name.startsWith(JWT)) && variables[name] !== undefined,
  );
  const mode = variables[MODE]?.trim() ?? (given.length === 0 ? 'none' : 'shared-token');
  if (variables.FLUID_MCP_TRUSTED_PROXIES)
    notice('FLUID_MCP_TRUSTED_PROXIES has no effect: no identity is taken from the headers of a proxy.');

  if (mode === 'jwt') return { mode, ...jwtSettings(variables, notice) };
  if (mode === 'none') {
    if (given.length > 0) throw invalid(`${given[0]} is set, but ${MODE} is none. Unset one of them.`);
    return { mode };
  }
  if (mode !== 'shared-token') throw invalid(`${MODE} must be shared-token, jwt or none.`);
  const stray = given.find((name) => name !== TOKEN);
  if (stray !== undefined && variables[MODE] === undefined) throw invalid(`${stray} is set, so set ${MODE}=jwt too.`);
  return { mode, token: readToken(TOKEN, 'clients', variables) };
}

function readToken(name: string, holders: string, variables: Variables): string {
  const token = variables[name]?.trim() ?? '';
  if (/^[ -~]+$/.test(token)) return token;
  throw invalid(`${name} must hold the token that ${holders} share, in printable ASCII.`);
}

/** The token that agents hold makes nobody an operator. With no authentication at all, whoever is on this machine is one. */
export function readOperators(
  named: readonly string[],
  { mode }: Authentication,
  variables: Variables,
  notice: (line: string) => void,
): Operators {
  const token = variables[OPERATOR_TOKEN] === undefined ? undefined : readToken(OPERATOR_TOKEN, 'operators', variables);
  if (named.length > 0 && mode !== 'jwt')
    throw new FluidError('usage', `--operators needs ${MODE}=jwt. Without JWTs, set ${OPERATOR_TOKEN}.`);
  const bare = named.find((name) => !/^(user|group|role|serviceaccount):./i.test(name));
  if (bare !== undefined)
    throw new FluidError('usage', `--operators takes names such as group:data or user:ana, not "${bare}".`);
  if (token === undefined && named.length === 0 && mode !== 'none')
    notice(`Nobody is an operator, so every caller sees only what an agent may. Set ${OPERATOR_TOKEN}.`);
  return { token, principals: named.map((name) => name.toLowerCase()), isEveryone: mode === 'none' && !token };
}

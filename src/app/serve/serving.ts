// What the command line asks of a server, and the rules that keep a listening one closed.
import { FluidError } from '../../core/diagnostics/errors.js';
import type { Caller } from '../../core/model/access.js';
import { isLoopback } from '../../core/model/address.js';
import type { Variables } from '../../core/model/variable.js';
import { type Authentication, type Operators, readAuthentication } from './authentication.js';
import type { Gateway } from './gateway-types.js';

/** What the operator says of every caller. */
export type FixedIdentity = Omit<Caller, 'authKind'>;

export interface ListenOptions {
  readonly host: string;
  readonly port: number;
  readonly allowHosts: readonly string[];
  readonly allowOrigins: readonly string[];
  readonly maxSessions: number;
  readonly sessionIdleSeconds: number;
}

/** As `ListenOptions`, with every name as a URL spells it. */
export interface Listening extends ListenOptions {
  readonly authentication: Authentication;
  /** Undefined where nothing is served that is for operators alone. */
  readonly operators?: Operators | undefined;
}

/** Who sent a request that has passed the gate. */
export interface Asker {
  readonly vouched: Caller;
  readonly isOperator: boolean;
}

export interface Exchange extends Asker {
  readonly request: Request;
  /** Resolves when the response has been sent in full, or the client has gone. */
  readonly ended: Promise<void>;
}

/** A no, in the form that the clients of one protocol understand. */
export type Refuse = (status: number, code: string, message: string, headers: Record<string, string>) => Response;

/** MCP over HTTP. */
export interface Endpoint {
  answer(exchange: Exchange): Promise<Response>;
  readonly refuse: Refuse;
  /** Cancels the calls in hand, and resolves when they are audited. */
  close(): Promise<void>;
}

export interface Serving {
  readonly gateway: Gateway;
  readonly identity: FixedIdentity;
  /** Undefined for stdio. */
  readonly listening: Listening | undefined;
  /** A line for the operator. */
  notice(line: string): void;
}

const LOOPBACK_NAMES = ['localhost', '127.0.0.1', '[::1]'];
const EVERY_ADDRESS = ['0.0.0.0', '[::]'];

function hostName(flag: string, given: string): string {
  const isBareIpv6 = /^[\da-f]*:[\da-f]*:[\da-f:.]*$/i.test(given);
  const written = isBareIpv6 ? `[${given}]` : given;
  const url = URL.parse(`http://${written}`);
  if (url === null || /[/@*?#\\]|:\d*$/.test(written))
    throw new FluidError('usage', `${flag} takes a host's name or address without a port, not "${given}".`);
  return url.hostname;
}

function origin(given: string): string {
  const url = URL.parse(given);
  if (url === null || url.href !== `${url.origin}/` || given.includes('*'))
    throw new FluidError('usage', `--allow-origins takes origins such as https://app.example.com, not "${given}".`);
  return url.origin;
}

/** Throws where the server would be open to more callers than the operator can have meant. */
export function planListening(
  options: ListenOptions,
  identity: FixedIdentity,
  variables: Variables,
  notice: Serving['notice'],
): Listening {
  const authentication = readAuthentication(variables, notice);
  const host = hostName('--host', options.host);
  if (authentication.mode === 'none' && !isLoopback(host))
    throw new FluidError(
      'usage',
      `Other machines could reach ${host}, so callers must authenticate. Set FLUID_MCP_AUTH_TOKEN, or FLUID_MCP_AUTH_MODE=jwt.`,
    );
  if (authentication.mode === 'jwt' && identity.principals.length > 0)
    throw new FluidError(
      'usage',
      'With JWTs each token names its own principal. Leave out --principal, or share one token.',
    );

  const named = options.allowHosts.map((name) => hostName('--allow-hosts', name));
  const isEverywhere = EVERY_ADDRESS.includes(host);
  if (isEverywhere && named.length === 0)
    notice('Only requests that are addressed to localhost will be answered. Name this host in --allow-hosts.');
  return {
    ...options,
    host,
    allowHosts: [...LOOPBACK_NAMES, ...(isEverywhere ? [] : [host]), ...named],
    allowOrigins: options.allowOrigins.map(origin),
    authentication,
  };
}

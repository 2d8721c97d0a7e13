// What the command line asks of `serve`.
import type { GatewayOptions } from '../serve/gateway-types.js';
import type { FixedIdentity, ListenOptions } from '../serve/serving.js';
import type { Services } from '../services.js';

/** Each has a flag of the same name. */
export interface ServeOptions extends GatewayOptions, ListenOptions {
  readonly operators: readonly string[];
  /** A span, or `never`. */
  readonly checkEvery: string;
  readonly checkTimeout: string;
  readonly graceSeconds: number;
  readonly logLevel: 'debug' | 'info' | 'warn' | 'error' | 'silent';
}

export interface Hosting {
  readonly options: ServeOptions;
  readonly identity: FixedIdentity;
  readonly services: Services;
  readonly version: string;
  /** It gets a line of JSON for each event. */
  readonly log: { write(line: string): unknown };
  readonly signal: AbortSignal;
  onListening(origin: string): void;
}

import type { Hosting } from '../app/live/hosting.js';
import type { Serving } from '../app/serve/serving.js';
import type { Services } from '../app/services.js';

export interface Terminal {
  readonly stream: NodeJS.WritableStream;
  readonly isInteractive: boolean;
}

/** What the command line is given by the process that runs it. */
export interface Host {
  readonly version: string;
  readonly stdout: Terminal;
  readonly stderr: Terminal;
  readonly allowsColour: boolean;
  readonly signal: AbortSignal;
  /** Says that the signal is how the work is meant to end, so that the exit code stands. */
  endsBySignal?(): void;
  /** Loaded only by a command that does work, so that `--help` starts at once. */
  services(): Promise<Services>;
  /** Speaks MCP until the signal aborts or, on stdio, the client is done. */
  serveMcp(serving: Serving): Promise<void>;
  /** The API, the console, the gateway and the scheduled checks, until the signal aborts. */
  serveAll(hosting: Hosting): Promise<void>;
}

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
  /** Loaded only by a command that does work, so that `--help` starts at once. */
  services(): Promise<Services>;
}

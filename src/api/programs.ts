import type { Program } from './tools.js';

export interface StartedProgram {
  /** Its standard output, cut after line feeds. */
  readonly output: AsyncIterable<Uint8Array>;
  /** Its exit code, or the name of the signal that ended it. By then its standard error has been heard. */
  readonly ended: Promise<number | string>;
  /** Ends it and all that it started, and runs its `cleanup`. */
  stop(): Promise<void>;
}

/** The programs and the private files of one piece of work. */
export interface Programs {
  /** `env` is all that it gets. It rejects with `missing-program`. */
  start(program: Program, onErrorLine: (line: string) => void): Promise<StartedProgram>;
  privateFile(name: string, text: string): Promise<string>;
  /** Stops those that still run, and removes the files. */
  close(): Promise<void>;
}

// Watches another program: its log, its silence and its exit.
import type { Programs } from '../../api/programs.js';
import type { Program, RunningProgram } from '../../api/tools.js';
import { type ErrorCode, FluidError, interrupted } from '../../core/diagnostics/errors.js';

const KEPT_LINES = 200;
const QUOTED_LINES = 15;
const LINE_CHARACTERS = 1000;
/** Of each of Java's stack traces, which are long enough to push their own cause out of the log. */
const KEPT_FRAMES = 2;
// biome-ignore lint/suspicious/noControlCharactersInRegex: colours and other controls would act on our own terminal.
const CONTROLS = /\x1b\[[\d;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f]/g;

/** The last lines that a program has logged. */
export class ProgramLog {
  readonly label: string;
  readonly #hide: (text: string) => string;
  #lines: string[] = [];
  #frames = 0;

  constructor(label: string, hide: (text: string) => string) {
    this.label = label;
    this.#hide = hide;
  }

  add(line: string): void {
    if (line.trim() === '') return;
    this.#frames = line.startsWith('\tat ') ? this.#frames + 1 : 0;
    if (this.#frames <= KEPT_FRAMES) this.#lines.push(line);
    if (this.#lines.length > 2 * KEPT_LINES) this.#lines = this.#lines.slice(-KEPT_LINES);
  }

  /** Secrets go before a line is cut, since half of one would not be found. */
  last(count = KEPT_LINES): string[] {
    return this.#lines.slice(-count).map((line) => this.#hide(line.replace(CONTROLS, '')).slice(0, LINE_CHARACTERS));
  }

  /** To end a message with. */
  get quoted(): string {
    const lines = this.last(QUOTED_LINES).map((line) => line.replaceAll('\t', '  '));
    return lines.length === 0 ? '' : [' Its last lines:', ...lines].join('\n  ');
  }
}

export interface Watched extends RunningProgram {
  /** Once the output has ended. */
  exitCode(): number;
}

export interface Watching {
  readonly programs: Programs;
  readonly log: ProgramLog;
  readonly signal: AbortSignal | undefined;
  /** Whether its output is data, in which a byte that is not UTF-8 must not turn into another character. */
  readonly isExact: boolean;
}

export async function watchProgram<T>(
  program: Program,
  { programs, log, signal, isExact }: Watching,
  read: (running: Watched) => Promise<T>,
): Promise<T> {
  const { silenceMilliseconds, goodExits = [0], failsOn } = program;
  const failure = (what: string, code: ErrorCode = 'runner-failed'): FluidError =>
    new FluidError(code, `${log.label} ${what}${log.quoted}`);
  let silence: ReturnType<typeof setTimeout> | undefined;
  let [isAwaited, hangs, hasFailed, exitCode] = [false, false, false, 0];
  if (signal?.aborted) throw interrupted();
  const started = await programs.start(program, (line) => {
    silence?.refresh();
    hasFailed ||= failsOn?.test(line.replace(CONTROLS, '')) ?? false;
    log.add(line);
  });
  const stop = (): void => void started.stop();
  signal?.addEventListener('abort', stop);
  if (signal?.aborted) stop();
  if (silenceMilliseconds !== undefined)
    silence = setTimeout(() => {
      // A program cannot write while we do not read.
      hangs = isAwaited;
      if (hangs) stop();
    }, silenceMilliseconds);

  function requireUnstopped(): void {
    if (signal?.aborted) throw interrupted();
    if (hangs) throw failure(`wrote nothing for ${(silenceMilliseconds ?? 0) / 1000} s, and was stopped.`, 'timeout');
  }
  const decoder = new TextDecoder('utf-8', { fatal: isExact });
  function decode(bytes: Uint8Array): string {
    try {
      return decoder.decode(bytes);
    } catch {
      throw failure('printed bytes that are not UTF-8.');
    }
  }
  function awaitMore(): void {
    isAwaited = true;
    silence?.refresh();
  }
  async function* output(): AsyncIterable<string> {
    try {
      awaitMore();
      for await (const bytes of started.output) {
        isAwaited = false;
        yield decode(bytes);
        awaitMore();
      }
    } catch (error) {
      requireUnstopped();
      throw error;
    }
    const outcome = await started.ended;
    requireUnstopped();
    if (typeof outcome === 'string') throw failure(`was ended by ${outcome}.`);
    if (!goodExits.includes(outcome)) throw failure(`exited with ${outcome}.`);
    if (hasFailed) throw failure(`logged a failure, though it exited with ${outcome}.`);
    exitCode = outcome;
  }
  try {
    return await read({ output: output(), note: (line) => log.add(line), failure, exitCode: () => exitCode });
  } finally {
    clearTimeout(silence);
    silence = undefined;
    signal?.removeEventListener('abort', stop);
    await started.stop();
  }
}

import { type ChildProcess, fork } from 'node:child_process';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { SandboxAnswer } from '../../../../api/sandbox.js';
import { FluidError, QueryError } from '../../../../core/diagnostics/errors.js';
import { outOfMemory, type Reply, type Request } from './messages.js';

/** The command's bundle has a path here, and the library a URL. */
const FOLDER = dirname(import.meta.url.startsWith('file:') ? fileURLToPath(import.meta.url) : import.meta.url);

const stopped = (options?: ErrorOptions): FluidError =>
  new FluidError('engine-unavailable', 'The engine that runs SQL has stopped.', options);

interface Waiter {
  resolve(answer: SandboxAnswer | undefined): void;
  reject(error: FluidError): void;
}

/** The child process that holds the rows. It keeps this one alive only while a reply is due. */
export class SandboxProcess {
  readonly #child: ChildProcess;
  readonly #memoryBytes: number;
  readonly #waiters: Waiter[] = [];
  readonly #exit: Promise<void>;
  #ending: FluidError | undefined;

  constructor(memoryBytes: number) {
    this.#memoryBytes = memoryBytes;
    this.#child = fork(join(FOLDER, 'sandbox.cjs'), [String(memoryBytes)], {
      cwd: FOLDER,
      env: {},
      execArgv: ['--expose-gc', '--max-semi-space-size=4'],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    this.#child.on('message', (reply: Reply) => this.#hear(reply));
    this.#exit = new Promise((resolve) => {
      this.#child.on('error', (cause) => resolve(this.#stop(stopped({ cause }))));
      // Its own watch and the kernel's both end it so when it takes too much memory.
      this.#child.on('exit', (_, signal) =>
        resolve(this.#stop(signal === 'SIGKILL' ? outOfMemory(memoryBytes) : stopped())),
      );
    });
  }

  get isRunning(): boolean {
    return this.#ending === undefined;
  }

  /** The caller may turn to the promise later, even after it has rejected. */
  ask(request: Request): Promise<SandboxAnswer | undefined> {
    const reply = new Promise<SandboxAnswer | undefined>((resolve, reject) => {
      if (this.#ending) return reject(this.#ending);
      this.#waiters.push({ resolve, reject });
      this.#child.ref();
      // A message fails only when the child has gone, and its exit tells why.
      this.#child.send?.(request, () => undefined);
    });
    reply.catch(() => undefined);
    return reply;
  }

  end(): Promise<void> {
    this.#stop(stopped());
    return this.#exit;
  }

  #hear({ answer, failure }: Reply): void {
    if (failure?.kind === 'broken') this.#stop(stopped());
    if (failure?.kind === 'memory') this.#stop(outOfMemory(this.#memoryBytes));
    if (!this.isRunning) return;
    const waiter = this.#waiters.shift();
    if (this.#waiters.length === 0) {
      this.#child.unref();
      this.#child.channel?.unref();
    }
    if (failure?.kind === 'at-fault') waiter?.reject(new QueryError(failure.message));
    else waiter?.resolve(answer);
  }

  #stop(reason: FluidError): void {
    if (this.#ending) return;
    this.#ending = reason;
    this.#child.ref();
    if (this.#child.pid !== undefined) this.#child.kill('SIGKILL');
    for (const waiter of this.#waiters.splice(0)) waiter.reject(reason);
  }
}

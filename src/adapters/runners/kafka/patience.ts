import { FluidError, type RunContext } from '../../../api/index.js';
import { numberOption } from './options.js';

const WAIT_SECONDS = 300;

/** How long a run waits while nothing moves. */
export class Patience {
  readonly #seconds: number;
  readonly #engine: string;
  #since = performance.now();

  constructor(context: RunContext) {
    this.#seconds = numberOption(context, 'wait_seconds', WAIT_SECONDS);
    this.#engine = context.engine;
  }

  get isOver(): boolean {
    return performance.now() - this.#since > this.#seconds * 1000;
  }

  renew(): void {
    this.#since = performance.now();
  }

  /** Throws once it has run out. `what` goes on from "Waited for". */
  require(what: string): void {
    if (this.isOver)
      throw new FluidError(
        'timeout',
        `Waited ${this.#seconds} s for ${what}. If that can take longer, raise ${this.#engine}.wait_seconds.`,
      );
  }
}

import type { Fault } from '../diagnostics/errors.js';

/** Thrown while compiling a rule that cannot be put into SQL. It spoils only that rule. */
export class Unrunnable extends Error {
  readonly status: 'not_run' | 'errored';
  readonly fault: Fault;

  constructor(status: 'not_run' | 'errored', reason: string, fault: Fault = 'request') {
    super(reason);
    this.status = status;
    this.fault = fault;
  }
}

/** The result of `compile`, or why there is none. */
export function orUnrunnable<T>(compile: () => T): T | Unrunnable {
  try {
    return compile();
  } catch (error) {
    if (error instanceof Unrunnable) return error;
    throw error;
  }
}

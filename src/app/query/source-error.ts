import { FluidError } from '../../core/diagnostics/errors.js';

/** A failure to find or read data. It may quote a path, a header or a value, so it is not for an agent's eyes. */
export class SourceError extends FluidError {}

export function asSourceError(error: unknown): unknown {
  return error instanceof FluidError && error.code !== 'interrupted'
    ? new SourceError(error.code, error.message, { cause: error })
    : error;
}

import { FluidError, interrupted } from './errors.js';

const EXHAUSTED = ['ENOSPC', 'EDQUOT', 'EFBIG', 'EMFILE', 'ENFILE', 'ENOMEM', 'EIO'];

/** The `ENOENT` and the like of an error from Node. */
export function systemCode(error: unknown): string | undefined {
  const isSystem = error instanceof Error && !(error instanceof FluidError) && 'code' in error;
  return isSystem && typeof error.code === 'string' ? error.code : undefined;
}

/** Whether the other end closed the connection. */
export function isDropped(error: unknown): boolean {
  return ['ECONNRESET', 'EPIPE'].includes(systemCode(error) ?? '');
}

/** What an operating system's error means for the user. Any other error comes back as it is. */
function explainFileError(error: unknown, action: 'read' | 'write', label: string): unknown {
  const code = systemCode(error);
  if (code === undefined || !(error instanceof Error)) return error;
  const options = { cause: error };
  if (code === 'ABORT_ERR') return interrupted(options);
  if (code.startsWith('Z_'))
    return new FluidError('unreadable-file', `${label} is a damaged or cut-off gzip file: ${error.message}.`, options);
  if (!('syscall' in error)) return error;
  if (code === 'ENOENT' && action === 'read')
    return new FluidError('file-not-found', `${label} does not exist.`, options);
  const message = `Cannot ${action} ${label}: ${/^\w+: ([^,]+)/.exec(error.message)?.[1] ?? code}.`;
  if (EXHAUSTED.includes(code)) return new FluidError('out-of-resources', message, options);
  return new FluidError(action === 'read' ? 'unreadable-file' : 'unwritable-file', message, options);
}

/** The result of work on a file, with an operating system's error explained. */
export function explainingFile<T>(action: 'read' | 'write', label: string, work: Promise<T>): Promise<T> {
  return work.catch((error: unknown) => Promise.reject(explainFileError(error, action, label)));
}

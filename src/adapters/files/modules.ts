// Code that is not ours: a repository's plugins, and work on a contract's own expressions.
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Context, createContext, runInContext } from 'node:vm';

export function moduleUrl(specifier: string, namedIn: string, cwd: string): string {
  return pathToFileURL(createRequire(resolve(cwd, namedIn)).resolve(specifier)).href;
}

let timed: Context | undefined;

export function withinTime<T>(timeout: number, work: () => T): T | undefined {
  timed ??= createContext();
  timed.work = work;
  try {
    return runInContext('work()', timed, { timeout });
  } catch (error) {
    const code = typeof error === 'object' && error !== null && 'code' in error && error.code;
    if (code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined;
    throw error;
  }
}

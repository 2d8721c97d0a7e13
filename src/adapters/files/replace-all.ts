// Replaces many small files. For those the thread pool costs more than the work, and no signal can come between two.
import {
  accessSync,
  chmodSync,
  constants,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import type { TextChange } from '../../api/files.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import { explainingFile } from '../../core/diagnostics/system-errors.js';

/** The paths are absolute. */
export async function replaceAll(changes: readonly TextChange[], label: (path: string) => string): Promise<void> {
  const suffix = `.${Math.random().toString(36).slice(2)}.tmp`;
  const drafted: (TextChange & { readonly target: string })[] = [];
  let current = '';
  let replaced = 0;

  function draft(target: string, text: string): void {
    const { mode } = statSync(target);
    writeFileSync(target + suffix, text, { flag: 'wx', mode });
    // The umask has had its say in the mode.
    chmodSync(target + suffix, mode);
  }

  try {
    for (const change of changes) {
      current = change.path;
      const target = realpathSync.native(change.path);
      accessSync(target, constants.W_OK);
      drafted.push({ ...change, target });
      draft(target, change.after);
    }
    for (const { path, target, before } of drafted) {
      current = path;
      if (readFileSync(target, 'utf8') !== before)
        throw new FluidError('write-conflict', `${label(path)} has changed since it was read. Nothing was written.`);
    }
    for (const { path, target } of drafted) {
      current = path;
      renameSync(target + suffix, target);
      replaced += 1;
    }
  } catch (error) {
    for (const { target } of drafted.slice(replaced)) rmSync(target + suffix, { force: true });
    for (const { target, before } of drafted.slice(0, replaced)) {
      draft(target, before);
      renameSync(target + suffix, target);
    }
    await explainingFile('write', label(current), Promise.reject(error));
  }
}

// The contracts among some files and folders.
import { type FluidError, hasCode, interrupted } from '../core/diagnostics/errors.js';
import { isNamedAsContract, isNamedAsSettings, looksLikeContract } from '../core/formats/recognise.js';
import type { ContractSource } from '../core/model/document.js';
import { settingsFinder } from './load-settings.js';
import { isExcluded, type Projects } from './project.js';
import type { Services } from './services.js';

export type FoundContract =
  | { readonly file: string; readonly text: string; readonly settings: ContractSource['settings'] }
  /** It is one of several, is or may be a contract, and cannot be read. */
  | { readonly file: string; readonly error: FluidError }
  /** It lies in a folder and is some other YAML or JSON. */
  | { readonly file: string; readonly isSkipped: true };

const FILES_BETWEEN_PAUSES = 256;

/** A file that is named is a contract, whatever it holds, unless its name is that of settings. Each is given once, and read only when its turn comes. */
export async function* findContracts(
  paths: readonly string[],
  projects: Projects,
  { files }: Services,
  signal?: AbortSignal,
): AsyncIterable<FoundContract> {
  const isNamed = new Map<string, boolean>();
  for (const path of paths) {
    if ((await files.kindOf(path)) !== 'folder') {
      isNamed.set(files.label(path), true);
      continue;
    }
    const project = await projects.ofFolder(path);
    for (const file of await files.documentsIn(path)) {
      if (!isNamed.has(file) && !isExcluded(file, project, files)) isNamed.set(file, false);
    }
  }

  const settingsOf = settingsFinder(files);
  let count = 0;
  for (const [file, named] of isNamed) {
    // Nothing here waits, so a signal would otherwise not be heard.
    if (++count % FILES_BETWEEN_PAUSES === 0) await new Promise(setImmediate);
    if (signal?.aborted) throw interrupted();
    const text = await files.readText(file).catch((error: unknown) => {
      // Among several files, one that cannot be read must not hide what is wrong with the others.
      const isFatal = named && (isNamed.size === 1 || hasCode(error, 'file-not-found'));
      if (isFatal || !hasCode(error, 'file-not-found', 'unreadable-file', 'wrong-encoding', 'limit-exceeded'))
        throw error;
      return error;
    });
    if (typeof text === 'string')
      yield (named && !isNamedAsSettings(file)) || looksLikeContract(file, text)
        ? { file, text, settings: await settingsOf(file, text) }
        : { file, isSkipped: true };
    else
      yield !isNamedAsSettings(file) && (named || isNamedAsContract(file) || /\.ya?ml$/i.test(file))
        ? { file, error: text }
        : { file, isSkipped: true };
  }
}

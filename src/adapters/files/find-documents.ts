import { readdirSync, realpathSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import { DOCUMENT_NAME, PASSED_OVER_FOLDER } from '../../api/files.js';
import { systemCode } from '../../core/diagnostics/system-errors.js';

function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (systemCode(error) === 'ENOTDIR' || systemCode(error) === 'ELOOP') return undefined;
    throw error;
  }
}

export async function kindOf(path: string): Promise<'file' | 'folder' | undefined> {
  const stats = statOf(path);
  return stats && (stats.isDirectory() ? 'folder' : 'file');
}

export async function documentsIn(root: string): Promise<string[]> {
  const found: string[] = [];
  const entered = new Set<string>();
  const links: string[] = [];

  function walk(folder: string, real: string): void {
    if (entered.size === entered.add(real).size) return;
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const path = join(folder, entry.name);
      const kind = entry.isSymbolicLink() ? statOf(path) : entry;
      if (!kind?.isDirectory()) {
        // A link that leads nowhere stays, so that it is reported. A pipe would never end.
        if (DOCUMENT_NAME.test(entry.name) && (kind?.isFile() ?? true)) found.push(path);
      } else if (PASSED_OVER_FOLDER.test(entry.name)) continue;
      else if (entry.isSymbolicLink()) links.push(path);
      else walk(path, join(real, entry.name));
    }
  }

  // Linked folders come last, so that a file goes by its own path where it has one.
  links.push(root);
  for (const folder of links) walk(folder, realpathSync(folder));
  return found.sort();
}

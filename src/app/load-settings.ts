// The files above a LakeLogic contract from which it inherits.
import type { Files } from '../api/files.js';
import type { Git } from '../api/git.js';
import { hasCode } from '../core/diagnostics/errors.js';
import { SETTINGS_NAMES } from '../core/formats/lakelogic/settings.js';
import { mayInherit } from '../core/formats/recognise.js';
import type { SettingsFile } from '../core/model/document.js';

/** A system's contracts lie at most so many folders below its domain's file. */
const MOST_LEVELS = 6;

export type SettingsFinder = (file: string, text: string) => Promise<readonly SettingsFile[] | undefined>;
/** Gives undefined where there is no such file. */
type Read = (path: string) => Promise<Omit<SettingsFile, 'way'> | undefined>;

function fromDisk(files: Files): Read {
  return async (path) => {
    if ((await files.kindOf(path)) !== 'file') return undefined;
    const file = files.label(path);
    try {
      return { file, text: await files.readText(path) };
    } catch (error) {
      if (!hasCode(error, 'unreadable-file', 'wrong-encoding', 'limit-exceeded')) throw error;
      return { file, text: '', problem: error.message };
    }
  };
}

/** The search ends at a domain's file or at the Git root. */
export async function settingsAbove(contract: string, files: Files, read = fromDisk(files)): Promise<SettingsFile[]> {
  const found: SettingsFile[] = [];
  for (let level = 0, way = '.'; level <= MOST_LEVELS; level++, way = way === '.' ? '..' : `${way}/..`) {
    for (const name of SETTINGS_NAMES) {
      const each = await read(files.beside(contract, `${way}/${name}`));
      if (each) found.push({ ...each, way });
    }
    if (/_domain\.\w+$/.test(found.at(-1)?.file ?? '') || (await files.kindOf(files.beside(contract, `${way}/.git`))))
      break;
  }
  return found;
}

/** Each folder is read once. */
export function settingsFinder(files: Files, read?: Read): SettingsFinder {
  const known = new Map<string, Promise<SettingsFile[]>>();

  return async (file, text) => {
    if (!mayInherit(text)) return undefined;
    const folder = files.beside(file, '.');
    const finding = known.get(folder) ?? settingsAbove(file, files, read);
    known.set(folder, finding);
    return finding;
  };
}

/** Finds them as they were at a revision. `folder` is the one in which Git was opened, perhaps by way of a link. */
export function settingsFinderAt(git: Git, revision: string, folder: string, files: Files): SettingsFinder {
  async function list(): Promise<Map<string, string | undefined>> {
    const start = `${await files.realPath(folder)}/any`;
    const committed = await git.documentsAt(revision, git.root, SETTINGS_NAMES);
    return new Map(committed.map(({ path, text }) => [files.wayFrom(start, path), text]));
  }
  let listing: ReturnType<typeof list> | undefined;
  return settingsFinder(files, async (path) => {
    listing ??= list();
    const text = (await listing).get(files.wayFrom(`${folder}/any`, path));
    return text === undefined ? undefined : { file: `${revision}:${files.label(path)}`, text };
  });
}

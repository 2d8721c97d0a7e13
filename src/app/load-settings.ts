// The files above a LakeLogic contract from which it inherits.
import type { Files } from '../api/files.js';
import { SETTINGS_NAMES } from '../core/formats/lakelogic/settings.js';
import { looksLikeLakeLogic } from '../core/formats/recognise.js';
import type { SettingsFile } from '../core/model/document.js';

/** A system's contracts lie at most so many folders below its domain's file. */
const MOST_LEVELS = 6;

export type SettingsFinder = (file: string, text: string) => Promise<readonly SettingsFile[] | undefined>;

/** The search ends at a domain's file or at the Git root. */
export async function settingsAbove(contract: string, files: Files): Promise<SettingsFile[]> {
  const found: SettingsFile[] = [];
  for (let level = 0, way = '.'; level <= MOST_LEVELS; level++, way = way === '.' ? '..' : `${way}/..`) {
    for (const path of SETTINGS_NAMES.map((name) => files.beside(contract, `${way}/${name}`)))
      if ((await files.kindOf(path)) === 'file')
        found.push({ file: files.label(path), way, text: await files.readText(path) });
    if (/_domain\.\w+$/.test(found.at(-1)?.file ?? '') || (await files.kindOf(files.beside(contract, `${way}/.git`))))
      break;
  }
  return found;
}

/** Each folder is read once. */
export function settingsFinder(files: Files): SettingsFinder {
  const known = new Map<string, Promise<SettingsFile[]>>();

  return async (file, text) => {
    if (!looksLikeLakeLogic(text)) return undefined;
    const folder = files.beside(file, '.');
    const finding = known.get(folder) ?? settingsAbove(file, files);
    known.set(folder, finding);
    return finding;
  };
}

// Whether a contract's file is as Git has it, and where.

import type { Git } from '../../api/git.js';
import type { SettingsFile } from '../../core/model/document.js';
import type { Origin } from '../../core/model/promotion.js';
import { type SettingsFinder, settingsFinderAt } from '../load-settings.js';
import type { Services } from '../services.js';
import { plainSettings, plainText } from './revision.js';

export interface Committed {
  readonly origin: Origin;
  readonly git: Git;
}

/** Gives a function that tells where a file's text is committed, or why it is not. Git is asked once for each path. */
export async function openCommitted(
  paths: readonly string[],
  { files, openGit }: Services,
): Promise<(file: string, text: string, settings?: readonly SettingsFile[]) => Promise<Committed | string>> {
  const found = new Map<
    string,
    { git: Git; text: string | undefined; commit: string; repository: string | null; settingsOf: SettingsFinder }
  >();
  for (const path of paths) {
    const folder = (await files.kindOf(path)) === 'folder' ? path : files.beside(path, '.');
    const git = await openGit(folder);
    const { commit, repository } = await git.head();
    if (commit === undefined) continue;
    const settingsOf = settingsFinderAt(git, commit, folder, files);
    for (const { path: each, text } of await git.documentsAt(commit, path))
      found.set(files.label(each), { git, text, commit, repository, settingsOf });
  }
  return async (file, text, settings = []) => {
    const committed = found.get(file);
    if (committed === undefined) return 'It is not committed. Only what is in Git can be promoted.';
    if (plainText(committed.text ?? '') !== plainText(text)) return 'It has changes that are not committed.';
    const { git, commit, repository, settingsOf } = committed;
    const inGit = (await settingsOf(file, text)) ?? [];
    const lacking = (some: readonly SettingsFile[], others: readonly SettingsFile[]): string | undefined =>
      some.find((each) => !others.map(plainSettings).includes(plainSettings(each)))?.file;
    const changed = lacking(settings, inGit) ?? lacking(inGit, settings)?.slice(commit.length + 1);
    if (changed !== undefined) return `It inherits from ${changed}, which has changes that are not committed.`;
    return { git, origin: { repository, commit, path: files.wayFrom(`${git.root}/any`, await files.realPath(file)) } };
  };
}

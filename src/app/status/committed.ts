// Whether a contract's file is as Git has it, and where.
import type { Git } from '../../api/git.js';
import type { Origin } from '../../core/model/promotion.js';
import type { Services } from '../services.js';
import { plainText } from './revision.js';

export interface Committed {
  readonly origin: Origin;
  readonly git: Git;
}

/** Gives a function that tells where a file's text is committed, or why it is not. Git is asked once for each path. */
export async function openCommitted(
  paths: readonly string[],
  { files, openGit }: Services,
): Promise<(file: string, text: string) => Promise<Committed | string>> {
  const found = new Map<string, { git: Git; text: string | undefined; commit: string; repository: string | null }>();
  for (const path of paths) {
    const git = await openGit((await files.kindOf(path)) === 'folder' ? path : files.beside(path, '.'));
    const { commit, repository } = await git.head();
    if (commit === undefined) continue;
    for (const { path: each, text } of await git.documentsAt(commit, path))
      found.set(files.label(each), { git, text, commit, repository });
  }
  return async (file, text) => {
    const committed = found.get(file);
    if (committed === undefined) return 'It is not committed. Only what is in Git can be promoted.';
    if (plainText(committed.text ?? '') !== plainText(text)) return 'It has changes that are not committed.';
    const { git, commit, repository } = committed;
    return { git, origin: { repository, commit, path: files.wayFrom(`${git.root}/any`, await files.realPath(file)) } };
  };
}

import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { DOCUMENT_NAME, MAX_TEXT_MEGABYTES, PASSED_OVER_FOLDER } from '../../api/files.js';
import type { CommittedFile, Git } from '../../api/git.js';
import { FluidError, hasCode } from '../../core/diagnostics/errors.js';
import type { Variables } from '../../core/model/variable.js';
import { gitCommand } from './command.js';

const LINK_MODE = '120000';

export async function openGit(start: string, cwd: string, variables: Variables): Promise<Git> {
  const git = gitCommand(variables);
  const root = (await git(resolve(cwd, start), ['rev-parse', '--show-toplevel'])).toString().trim();

  /** Undefined for the HEAD of a repository that has no commit yet. */
  async function treeOf(revision: string): Promise<string | undefined> {
    try {
      return (await git(root, ['rev-parse', '--verify', '--end-of-options', `${revision}^{tree}`])).toString().trim();
    } catch (error) {
      if (!hasCode(error, 'git-failed')) throw error;
      if (revision === 'HEAD') return undefined;
      throw new FluidError('unknown-name', `Git has no revision "${revision}". In a shallow clone, fetch it first.`);
    }
  }

  /** The file that a link led to. Undefined if it led to a folder, out of the repository or nowhere. */
  async function targetOf(tree: string, link: string): Promise<{ id: string; size: number } | undefined> {
    const answer = await git(root, ['cat-file', '--batch-check', '--follow-symlinks'], `${tree}:${link}\n`);
    const [, id, size] = /^(\w+) blob (\d+)\n/.exec(answer.toString()) ?? [];
    return id === undefined ? undefined : { id, size: Number(size) };
  }

  async function documentsAt(revision: string, path: string, names?: readonly string[]): Promise<CommittedFile[]> {
    const tree = await treeOf(revision);
    if (tree === undefined) return [];
    const named = resolve(cwd, path);
    const prefix = relative(
      root,
      existsSync(named) ? realpathSync(named) : join(realpathSync(dirname(named)), basename(named)),
    );
    const listing = await git(root, ['ls-tree', '-r', '-l', '-z', tree, '--', prefix || '.']);
    const entries = [...listing.toString().matchAll(/(\d{6}) blob (\w+) +(\d+)\t([^\0]+)\0/g)]
      .map(([, mode, id = '', size, name = '']) => ({
        mode,
        name,
        id,
        size: Number(size),
        inside: relative(prefix, name),
      }))
      .filter(({ inside }) =>
        names
          ? names.includes(basename(inside))
          : inside === '' ||
            (DOCUMENT_NAME.test(inside) &&
              !inside
                .split(/[\\/]/)
                .slice(0, -1)
                .some((name) => PASSED_OVER_FOLDER.test(name))),
      );
    const blobs: typeof entries = [];
    for (const entry of entries) {
      const blob = entry.mode === LINK_MODE ? await targetOf(tree, entry.name) : entry;
      if (blob) blobs.push({ ...entry, ...blob });
    }
    const fits = ({ size }: { size: number }): boolean => size <= MAX_TEXT_MEGABYTES * 2 ** 20;
    const batch = await git(
      root,
      ['cat-file', '--batch'],
      blobs
        .filter(fits)
        .map(({ id }) => `${id}\n`)
        .join(''),
    );
    let offset = 0;
    return blobs.map((blob) => {
      if (!fits(blob)) return { path: join(named, blob.inside), text: undefined };
      const start = batch.indexOf('\n', offset) + 1;
      offset = start + blob.size + 1;
      return { path: join(named, blob.inside), text: batch.toString('utf8', start, start + blob.size) };
    });
  }

  /** Undefined where git says no. */
  const ask = (...args: readonly string[]): Promise<string | undefined> =>
    git(root, args).then(
      (answer) => answer.toString().trim() || undefined,
      (error: unknown) => (hasCode(error, 'git-failed') ? undefined : Promise.reject(error)),
    );

  async function head(): ReturnType<Git['head']> {
    const remotes = (await ask('remote'))?.split('\n') ?? [];
    const remote = remotes.find((name) => name === 'origin') ?? remotes[0];
    const address = remote && (await ask('config', '--get', `remote.${remote}.url`));
    // A token may stand as the user, as the password or in the query.
    const repository = address?.replace(/^([\w+]+:\/\/).*@/, '$1').replace(/[?#].*/, '') ?? null;
    return { commit: await ask('rev-parse', '--verify', 'HEAD'), repository };
  }

  let user: Promise<string | undefined> | undefined;
  const findUser = async () => (await ask('config', 'user.email')) ?? ask('config', 'user.name');
  return { root, documentsAt, head, user: () => (user ??= findUser()) };
}

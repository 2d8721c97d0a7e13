import { execFileSync } from 'node:child_process';
import { workspace } from './workspace.js';

export const git = (cwd, ...args) =>
  execFileSync(
    'git',
    ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false', ...args],
    { cwd, encoding: 'utf8', stdio: 'pipe' },
  ).trim();

export function commitAll(cwd) {
  git(cwd, 'add', '--all');
  git(cwd, 'commit', '--message', 'Change');
}

/** A repository whose one commit holds these files. */
export function repository(files) {
  const cwd = workspace(files);
  git(cwd, 'init', '--initial-branch', 'main');
  commitAll(cwd);
  return cwd;
}

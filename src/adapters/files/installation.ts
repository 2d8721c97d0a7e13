import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { platform } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Installation } from '../../api/installation.js';
import { pyicebergCommand, pythonOf } from '../../api/python.js';
import { systemCode } from '../../core/diagnostics/system-errors.js';
import type { Variables } from '../../core/model/variable.js';

const VERSION_MILLISECONDS = 20_000;

/** Python would first seek modules in the working folder, which may be a stranger's. */
const ASK_PYICEBERG = `import sys; sys.path[:] = filter(None, sys.path)
from importlib.metadata import version; version("pyarrow"); print(version("pyiceberg"))`;

function installer(): string {
  if (platform() === 'darwin') return 'brew install';
  if (platform() === 'win32') return 'winget install';
  if (existsSync('/sbin/apk')) return 'apk add';
  return existsSync('/usr/bin/dnf') ? 'dnf install' : 'apt-get install';
}

export function openInstallation(variables: Variables): Installation {
  // The command's bundle has a path here, and the library's a URL.
  const here = import.meta.url.startsWith('file:') ? fileURLToPath(import.meta.url) : import.meta.url;
  const project = /^(.*?)[\\/]node_modules[\\/]/.exec(here)?.[1];
  const versionFrom = (program: string, args: readonly string[]): Promise<string | undefined> =>
    new Promise((done) => {
      execFile(program, args, { env: variables, timeout: VERSION_MILLISECONDS }, (error, stdout) =>
        done(error ? undefined : /\d+(\.\d+)+/.exec(stdout)?.[0]),
      );
    });
  return {
    isGlobal: project !== undefined && !existsSync(join(project, 'package.json')),
    hasPackage(name) {
      try {
        createRequire(here).resolve(name);
        return true;
      } catch (error) {
        if (systemCode(error) === undefined) throw error;
        return false;
      }
    },
    programVersion: (name) => versionFrom(name, ['--version']),
    pyiceberg: async () => ({
      version: await versionFrom(pythonOf(variables), ['-c', ASK_PYICEBERG]),
      command: pyicebergCommand(variables),
    }),
    programCommand: (name) => `${installer()} ${name}`,
  };
}

// npm prepares a global install from Git, as pre-commit makes, without the tools that the build needs.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

if (!existsSync('node_modules/esbuild'))
  execSync('npm install --global=false --prefix . --include=dev --ignore-scripts --no-audit --no-fund', {
    stdio: ['ignore', 2, 2],
  });
execSync('npm run build', { stdio: 'inherit' });

import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';

export const BIN = resolve(JSON.parse(readFileSync('package.json', 'utf8')).bin.fluid);

/** Runs the built command. */
export function fluidCli(cwd, args, options = {}) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [BIN, ...args], {
    cwd,
    encoding: 'utf8',
    ...options,
    env: { ...process.env, ...options.env },
  });
  return { status, stdout, stderr, json: () => JSON.parse(stdout) };
}

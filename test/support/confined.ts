import { execFile } from 'node:child_process';
import { resolve } from 'node:path';
import { BIN } from './command.js';
import { QUIET } from './servers/server.js';

const GUARD = resolve('test/support/loopback-only.cjs');

/** With these variables, `--timeout 1h` runs out when the command is sent SIGUSR2. */
export const HOUR_ON_SIGNAL = {
  NODE_OPTIONS: `--require ${JSON.stringify(resolve('test/support/hour-on-signal.cjs'))}`,
};

/** Runs Node with only these variables, and able to reach only this machine. The test's own servers keep answering. */
export function confinedNode(cwd, args, variables = {}, onStart?) {
  const noDetection = { METADATA_SERVER_DETECTION: 'none', AZURE_TOKEN_CREDENTIALS: 'EnvironmentCredential' };
  const env = { ...QUIET, ...noDetection, HOME: cwd, ...variables };
  return new Promise((done) => {
    const child = execFile(process.execPath, ['--require', GUARD, ...args], { cwd, env }, (_, stdout, stderr) =>
      done({ status: child.exitCode, stdout, stderr, output: stdout + stderr, json: () => JSON.parse(stdout) }),
    );
    onStart?.(child);
  });
}

/** The built command, run in that way. */
export const confinedCli = (cwd, args, variables, onStart?) => confinedNode(cwd, [BIN, ...args], variables, onStart);

import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { afterAll, beforeAll, beforeEach } from 'vitest';

const MISSING = 'No PostgreSQL server is installed where `pg_config --bindir` points.';

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return String(port);
}

/**
 * Runs a PostgreSQL of its own for the tests of a suite, and gives a function that sends it a script and returns the
 * rows as text, or throws. Without a server installed the tests skip, except under CI=true, where they fail.
 */
export function needsPostgres() {
  const bin = spawnSync('pg_config', ['--bindir'], { encoding: 'utf8' }).stdout?.trim();
  const isInstalled = Boolean(bin) && existsSync(join(bin, 'initdb'));
  // Nothing of the user's own PG* settings may point a client elsewhere.
  const env = { PATH: process.env.PATH, PGCLIENTENCODING: 'UTF8' };
  let folder: string | undefined;
  let server: ReturnType<typeof spawn> | undefined;
  let address: string[] = [];

  beforeAll(async () => {
    if (!isInstalled) return;
    folder = mkdtempSync(join(tmpdir(), 'contracts-postgres-'));
    // The server refuses to run as root.
    const id = (flag) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
    const user = process.getuid?.() === 0 ? { uid: id('-u'), gid: id('-g') } : undefined;
    if (user) chownSync(folder, user.uid, user.gid);
    const options = { ...user, env, cwd: folder };
    const creation = ['-D', 'data', '-U', 'tests', '-A', 'trust', '-E', 'UTF8', '--no-locale', '--no-sync'];
    execFileSync(join(bin, 'initdb'), creation, options);
    const port = await freePort();
    address = ['-h', '127.0.0.1', '-p', port, '-U', 'tests', '-d', 'postgres'];
    const settings = ['-D', 'data', '-h', '127.0.0.1', '-p', port, '-k', '', '-F'];
    server = spawn(join(bin, 'postgres'), settings, { ...options, stdio: 'ignore' });
    while (spawnSync(join(bin, 'pg_isready'), address, { env }).status !== 0) {
      if (server.exitCode !== null) throw new Error(`PostgreSQL ended with ${server.exitCode} as it started.`);
      await pause(50);
    }
  }, 120_000);

  afterAll(async () => {
    if (server?.kill('SIGINT')) await once(server, 'exit');
    if (folder) rmSync(folder, { recursive: true, force: true });
  });

  beforeEach(({ skip }) => {
    if (isInstalled) return;
    if (process.env.CI === 'true') throw new Error(MISSING);
    skip(MISSING);
  });

  return (script) => {
    const flags = ['-X', '-q', '-A', '-t', '-v', 'ON_ERROR_STOP=1'];
    const run = spawnSync(join(bin, 'psql'), [...address, ...flags], { env, input: script, encoding: 'utf8' });
    if (run.status !== 0) throw new Error(run.stderr);
    return run.stdout.trimEnd();
  };
}

import { execFileSync, spawnSync } from 'node:child_process';
import { chownSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { certificateIn } from './loopback.js';
import { duringSuite, freePort, lacking, QUIET, startProgram } from './server.js';

const BIN = spawnSync('pg_config', ['--bindir'], { encoding: 'utf8' }).stdout?.trim();

/** `tests` owns everything and needs no password. `secure` may come only by TLS. Any other role needs its password. */
const RULES = `host all tests 127.0.0.1/32 trust
hostnossl all secure 127.0.0.1/32 reject
host all all 127.0.0.1/32 scram-sha-256
local all all trust
`;

export async function startPostgres(folder) {
  // The server refuses to run as root.
  const id = (flag) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  const user = process.getuid?.() === 0 ? { uid: id('-u'), gid: id('-g') } : undefined;
  if (user) chownSync(folder, user.uid, user.gid);
  const env = { ...QUIET, PGCLIENTENCODING: 'UTF8' };
  const options = { ...user, env, cwd: folder, stdio: 'pipe' };
  execFileSync(join(BIN, 'initdb'), '-D data -U tests -A trust -E UTF8 --locale=C.UTF-8 --no-sync'.split(' '), options);
  writeFileSync(join(folder, 'data', 'pg_hba.conf'), RULES);
  const tls = certificateIn(folder);
  if (user) chownSync(tls.key, user.uid, user.gid);

  const port = await freePort();
  const address = ['-h', '127.0.0.1', '-p', `${port}`, '-U', 'tests', '-d', 'postgres'];
  // A zone and a date style of its own show any place where the server's defaults leak into a verdict.
  const settings = [
    'ssl=on',
    `ssl_cert_file=${tls.cert}`,
    `ssl_key_file=${tls.key}`,
    'timezone=America/Los_Angeles',
    'datestyle=German',
    'wal_level=logical',
    'max_replication_slots=30',
    'max_wal_senders=30',
  ].flatMap((each) => ['-c', each]);
  const command = [join(BIN, 'postgres'), '-D', 'data', '-h', '127.0.0.1', '-p', `${port}`, '-k', folder, '-F'];
  const stop = await startProgram(folder, [...command, ...settings], {
    ...user,
    isReady: () => spawnSync(join(BIN, 'pg_isready'), address, { env }).status === 0,
  });

  function psql(script) {
    const flags = ['-X', '-q', '-A', '-t', '-v', 'ON_ERROR_STOP=1'];
    const run = spawnSync(join(BIN, 'psql'), [...address, ...flags], { env, input: script, encoding: 'utf8' });
    if (run.status !== 0) throw new Error(run.stderr);
    return run.stdout.trimEnd();
  }
  return {
    port,
    psql,
    dump: (schema) => execFileSync(join(BIN, 'pg_dump'), [...address, '-n', schema], { env, encoding: 'utf8' }),
    log: () => readFileSync(join(folder, 'server.log'), 'utf8'),
    socketFolder: folder,
    certificate: tls.cert,
    stop: () => stop('SIGINT'),
  };
}

/** A PostgreSQL for one suite: its `port`, and `psql`, which runs a script as the owner and gives the rows as text. */
export function needsPostgres() {
  const isInstalled = Boolean(BIN) && existsSync(join(BIN, 'initdb'));
  if (!isInstalled) lacking('No PostgreSQL server is installed where `pg_config --bindir` points.');
  return duringSuite(isInstalled, startPostgres);
}

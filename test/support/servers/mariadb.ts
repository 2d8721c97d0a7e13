import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { certificateIn } from './loopback.js';
import { duringSuite, freePort, lacking, QUIET, startProgram } from './server.js';

const SERVER = '/usr/sbin/mariadbd';
const CLIENT = '/usr/bin/mariadb';

async function startMariaDb(folder, more) {
  const socket = join(folder, 'mariadb.sock');
  const common = ['--no-defaults', `--datadir=${folder}/data`, '--innodb-log-file-size=8M', '--skip-name-resolve'];
  const install = [...common, '--auth-root-authentication-method=normal', '--skip-test-db'];
  execFileSync('mariadb-install-db', install, { env: QUIET, stdio: 'pipe' });
  const tls = certificateIn(folder);
  const port = await freePort();

  function sql(script) {
    const flags = ['--no-defaults', '-S', socket, '-uroot', '-N', '-B', '--default-character-set=utf8mb4'];
    const input = `SET time_zone = '+00:00', sql_mode = '', sql_select_limit = 1000000; ${script}`;
    const run = spawnSync(CLIENT, flags, { env: QUIET, input, encoding: 'utf8' });
    if (run.status !== 0) throw new Error(run.stderr);
    return run.stdout.trimEnd();
  }
  const settings = [
    ...[`--user=${userInfo().username}`, '--bind-address=127.0.0.1', `--port=${port}`, `--socket=${socket}`],
    ...[`--ssl-cert=${tls.cert}`, `--ssl-key=${tls.key}`, '--max-allowed-packet=64M'],
    // Defaults of its own show any place where they leak into the rows.
    ...['--default-time-zone=-08:00', '--sql-mode=ANSI,NO_BACKSLASH_ESCAPES,PAD_CHAR_TO_FULL_LENGTH'],
    '--transaction-isolation=READ-COMMITTED',
  ];
  const stop = await startProgram(folder, [SERVER, ...common, ...settings, ...more], {
    isReady: () => sql('SELECT 1'),
  });
  sql('SET GLOBAL sql_select_limit = 2');
  return { port, sql, socket, certificate: tls.cert, stop };
}

/** A MariaDB for one suite: its `port`, and `sql`, which runs a script as root and gives the rows as text. */
export function needsMariaDb(...more) {
  const isInstalled = existsSync(SERVER) && existsSync(CLIENT);
  if (!isInstalled) lacking('Run .ci/install-servers mariadb.');
  return duringSuite(isInstalled, (folder) => startMariaDb(folder, more));
}

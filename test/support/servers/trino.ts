import { execFileSync } from 'node:child_process';
import { createHmac, pbkdf2Sync, randomBytes } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { duringSuite, freePort, installed, needsInstalled, QUICK_JAVA, startProgram } from './server.js';

const PASSWORD = 'trino-only pässword';

/** Runs a statement with all rights, by a client of the tests' own, and gives its rows. */
async function run(url, statement, more = {}) {
  const headers = { 'X-Trino-User': 'owner', 'X-Trino-Time-Zone': 'UTC', ...more };
  const rows = [];
  let reply = await fetch(`${url}/v1/statement`, { method: 'POST', headers, body: statement });
  for (;;) {
    const page = await reply.json();
    if (page.error) throw new Error(`${page.error.message}\n${statement.slice(0, 500)}`);
    rows.push(...(page.data ?? []));
    if (!page.nextUri) return rows;
    reply = await fetch(page.nextUri, { headers });
  }
}

function passwordLine(user) {
  const salt = randomBytes(16);
  return `${user}:1000:${salt.toString('hex')}:${pbkdf2Sync(PASSWORD, salt, 1000, 20, 'sha1').toString('hex')}`;
}

function signedToken(user, key) {
  const claims = [{ alg: 'HS256' }, { sub: user }].map((part) =>
    Buffer.from(JSON.stringify(part)).toString('base64url'),
  );
  return [...claims, createHmac('sha256', key).update(claims.join('.')).digest('base64url')].join('.');
}

const lines = (settings) => Object.entries(settings).map(([key, value]) => `${key}=${value}`);

function settingsFiles(folder, port, tlsPort, tokenKey) {
  const at = (name) => join(folder, 'etc', name);
  return {
    'node.properties': lines({
      'node.environment': 'test',
      'node.data-dir': join(folder, 'data'),
      'node.bind-ip': '127.0.0.1',
      'node.internal-address': '127.0.0.1',
    }),
    'jvm.config': ['-Xmx2g', ...QUICK_JAVA, '-Djdk.attach.allowAttachSelf=true'],
    'config.properties': lines({
      'http-server.http.port': port,
      'discovery.uri': `http://127.0.0.1:${port}`,
      'http-server.https.enabled': true,
      'http-server.https.port': tlsPort,
      'http-server.https.keystore.path': at('server.pem'),
      'http-server.authentication.type': 'PASSWORD,JWT',
      'http-server.authentication.jwt.key-file': at('token.key'),
      'http-server.authentication.allow-insecure-over-http': true,
      'internal-communication.shared-secret': randomBytes(24).toString('hex'),
      'query.max-history': 1000,
      'task.concurrency': 2,
      'web-ui.enabled': false,
    }),
    'password-authenticator.properties': lines({
      'password-authenticator.name': 'file',
      'file.password-file': at('passwords'),
    }),
    passwords: [passwordLine('reader')],
    'token.key': [tokenKey.toString('base64')],
    'access-control.properties': lines({ 'access-control.name': 'file', 'security.config-file': at('rules.json') }),
    'rules.json': [
      JSON.stringify({
        procedures: [{ user: 'owner', privileges: ['EXECUTE'] }],
        tables: [
          { user: 'owner', privileges: ['SELECT', 'INSERT', 'DELETE', 'UPDATE', 'OWNERSHIP', 'GRANT_SELECT'] },
          { table: 'write_only', privileges: ['INSERT'] },
          { table: 'hidden', privileges: [] },
          { table: 'partly_hidden', privileges: ['SELECT'], columns: [{ name: 'salary', allow: false }] },
          { privileges: ['SELECT'] },
        ],
      }),
    ],
    'catalog/memory.properties': lines({ 'connector.name': 'memory' }),
    'catalog/awsdatacatalog.properties': lines({ 'connector.name': 'memory' }),
    'catalog/hive.properties': lines({
      'connector.name': 'hive',
      'hive.metastore': 'file',
      'hive.metastore.catalog.dir': 'local:///metastore',
      'hive.timestamp-precision': 'NANOSECONDS',
      'fs.native-local.enabled': true,
      'local.location': join(folder, 'lake'),
    }),
  };
}

/**
 * A coordinator with the catalogs `hive`, `memory` and, in memory too, `awsdatacatalog`. `url` asks for no proof.
 * `tlsUrl` has the self-signed `certificate`, and takes the user `reader` by `password` or `token`.
 * Hive's `local:///` is the folder `lake`.
 */
async function startTrino(folder) {
  const [port, tlsPort] = [await freePort(), await freePort()];
  const tokenKey = randomBytes(32);
  for (const [name, content] of Object.entries(settingsFiles(folder, port, tlsPort, tokenKey))) {
    mkdirSync(dirname(join(folder, 'etc', name)), { recursive: true });
    writeFileSync(join(folder, 'etc', name), `${content.join('\n')}\n`);
  }
  const lake = join(folder, 'lake');
  mkdirSync(join(lake, 'metastore'), { recursive: true });
  const certificate = join(folder, 'certificate.pem');
  const subject = ['-subj', '/CN=127.0.0.1', '-addext', 'subjectAltName=IP:127.0.0.1'];
  const pem = execFileSync(
    installed('trino', 'env', 'bin', 'openssl'),
    ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-days', '2', '-keyout', '-', ...subject],
    { encoding: 'utf8', stdio: 'pipe' },
  );
  writeFileSync(join(folder, 'etc', 'server.pem'), pem);
  writeFileSync(certificate, pem.slice(pem.indexOf('-----BEGIN CERTIFICATE')));

  const url = `http://127.0.0.1:${port}`;
  const stop = await startProgram(
    folder,
    [installed('trino', 'bin', 'launcher'), '-etc-dir', join(folder, 'etc'), 'run'],
    {
      env: { PATH: `${installed('trino', 'env', 'bin')}:${process.env.PATH}`, TZ: 'America/Denver' },
      // The node announces its catalogs some seconds after it has started, and until then can scan no table.
      isReady: async () =>
        (await (await fetch(`${url}/v1/info`)).json()).starting === false &&
        (await run(url, 'CREATE TABLE IF NOT EXISTS memory.default.ready AS SELECT 1 AS one')) &&
        (await run(url, 'SELECT sum(one) FROM memory.default.ready')),
    },
  );
  return {
    stop,
    url,
    port,
    tlsUrl: `https://127.0.0.1:${tlsPort}`,
    certificate,
    password: PASSWORD,
    token: signedToken('reader', tokenKey),
    lake,
    run: (statement, headers?) => run(url, statement, headers),
  };
}

export const needsTrino = () => duringSuite(needsInstalled('trino'), startTrino);

// The life of `fluid serve`, and its log.
import { randomUUID } from 'node:crypto';
import { type Logger, pino, stdTimeFunctions } from 'pino';
import type { Hosting } from '../app/live/hosting.js';
import { openLive } from '../app/live/live.js';
import { spanOf, type Watching, watch } from '../app/live/watch.js';
import { readOperators } from '../app/serve/authentication.js';
import { openGateway } from '../app/serve/gateway.js';
import { type Endpoint, type Listening, planListening, type Serving } from '../app/serve/serving.js';
import { environmentOf } from '../app/state.js';
import { FluidError } from '../core/diagnostics/errors.js';
import { createApp, type Parts, type Passage } from './app.js';
import { createGate } from './gate.js';
import { listen, type Site } from './listen.js';
import { createMonitoring, type Monitoring } from './monitoring.js';

const PROBES = ['/healthz', '/readyz', '/metrics'];

/** What we did not expect is our bug, and comes with its stack. */
const wordsOf = (error: unknown): string =>
  error instanceof FluidError ? error.message : (error instanceof Error && error.stack) || String(error);

function watchingOf({ options, signal }: Hosting, log: Logger, monitoring: Monitoring): Watching {
  return {
    every: options.checkEvery === 'never' ? undefined : spanOf('--check-every', options.checkEvery),
    timeout: spanOf('--check-timeout', options.checkTimeout),
    signal,
    onNotice: (line) => log.warn(line),
    onChecked(product, outcome, result) {
      monitoring.checked(outcome);
      if (result instanceof Error) return log.error({ product, outcome, error: wordsOf(result) }, 'check');
      const { rows, violations, durationMs: milliseconds } = result;
      log[outcome === 'passed' ? 'info' : 'warn']({ product, outcome, rows, violations, milliseconds }, 'check');
    },
  };
}

/** The log has no query, header or body, since those may hold a token or a name. */
async function logged(parts: Parts, log: Logger): Promise<Site['answer']> {
  const app = await createApp(parts);
  return async (request, ended) => {
    const [started, id] = [performance.now(), randomUUID()];
    const passage: Passage = { ended };
    const response = await app.fetch(request, passage);
    const { route = 'none', asker, failure } = passage;
    const { status } = response;
    const milliseconds = Math.round((performance.now() - started) * 100) / 100;
    response.headers.set('x-request-id', id);
    parts.monitoring.answered(route, status, milliseconds / 1000);
    const level = failure !== undefined ? 'error' : PROBES.includes(route) ? 'debug' : 'info';
    if (log.isLevelEnabled(level)) {
      const path = /\/\/[^/]*([^?]*)/.exec(request.url)?.[1]?.slice(0, 500);
      const [principal, error] = [asker?.vouched.principals[0], failure && wordsOf(failure)];
      log[level]({ id, method: request.method, path, status, milliseconds, principal, error }, 'request');
    }
    return response;
  };
}

export async function serveProducts(
  hosting: Hosting,
  openMcp: (serving: Serving, listening: Listening) => Promise<Endpoint>,
): Promise<void> {
  const { identity, version, options, signal } = hosting;
  const { variables } = hosting.services;
  const formatters = { level: (level: string) => ({ level }) };
  const log = pino(
    { level: options.logLevel, timestamp: stdTimeFunctions.isoTime, base: null, formatters },
    hosting.log,
  );
  const notice = (line: string): void => log.warn(line);
  const monitoring = createMonitoring();
  const watching = watchingOf(hosting, log, monitoring);
  const planned = planListening(options, identity, variables, notice);
  const { authentication } = planned;
  const listening = { ...planned, operators: readOperators(options.operators, authentication, variables, notice) };
  const server = { version, environment: environmentOf(options.env), authentication: authentication.mode };

  const live = await openLive({ ...options, promoted: true, onNotice: notice }, hosting.services);
  const closers = [live.close];
  try {
    const gateway = await openGateway([], live.options, live.services, live.board);
    closers.push(gateway.close);
    const serving = { gateway, identity, listening, notice };
    const [gate, mcp] = [await createGate(serving, listening), await openMcp(serving, listening)];
    const answer = await logged({ live, gate, mcp, monitoring, server }, log);
    // Reading every contract holds the thread, so it is done before any request waits for it.
    const snapshot = await live.board.read();
    for (const standing of snapshot.all()) live.viewOf(standing, snapshot, live.services.now());
    if (snapshot.promotions.length === 0) notice('Nothing is promoted in this state and environment yet.');

    function onListening(url: string): void {
      log.info({ url, ...server, products: snapshot.promotions.length }, 'listening');
      const watched = watch(live, watching);
      closers.push(() => watched);
      hosting.onListening(url);
    }
    await listen(
      { answer, onListening, notice, graceSeconds: options.graceSeconds, close: mcp.close },
      listening,
      signal,
    );
  } finally {
    for (const close of closers.reverse()) await close();
  }
  log.info('stopped');
}

// Which request goes where.
import { readRequestBody } from '@modelcontextprotocol/server';
import { type Context, Hono } from 'hono';
import { listProducts } from '../app/live/catalog.js';
import type { Live } from '../app/live/live.js';
import { lookAt } from '../app/live/look.js';
import type { Asker, Endpoint } from '../app/serve/serving.js';
import { FluidError } from '../core/diagnostics/errors.js';
import type { Health } from '../core/model/http-api.js';
import { readConsole } from './console.js';
import type { Gate } from './gate.js';
import type { Monitoring } from './monitoring.js';
import { openApiOf } from './openapi.js';
import { asWritten, json, problem, problemOf } from './responses.js';
import type { Call, Route } from './route.js';
import { API, ROUTES } from './routes.js';
import { WholeResponse } from './whole-response.js';

const MOST_BODY_BYTES = 2 ** 16;

/** What the server knows of a request, and what the routes tell it for the log. */
export interface Passage {
  readonly ended: Promise<void>;
  route?: string;
  asker?: Asker;
  failure?: unknown;
}

export interface Parts {
  readonly live: Live;
  readonly gate: Gate;
  readonly mcp: Endpoint;
  readonly monitoring: Monitoring;
  readonly server: Call['server'];
}

type Asked = Context<{ Bindings: Passage }>;
type Answer = (asked: Asked, asker: Asker) => Promise<Response>;

const HEALTHY = JSON.stringify({ status: 'ok' } satisfies Health);
const healthy = (): Response => new WholeResponse(HEALTHY, 200, { 'content-type': 'application/json' });

const notForAgents = (): Response =>
  problem(
    403,
    'operators-only',
    'This is for operators: the bearer of FLUID_OPERATOR_TOKEN, or those of --operators.',
    {},
  );

async function inputOf({ req }: Asked): Promise<unknown> {
  if (req.method !== 'POST')
    return Object.fromEntries(Object.entries(req.queries()).map(([key, all]) => [key, all.length > 1 ? all : all[0]]));
  const body = await readRequestBody(req.raw, MOST_BODY_BYTES);
  if (body.tooLarge)
    return problem(413, 'limit-exceeded', `A body may have ${MOST_BODY_BYTES} bytes.`, { connection: 'close' });
  try {
    return JSON.parse(body.text || '{}');
  } catch {
    throw new FluidError('usage', 'The body is not JSON.');
  }
}

export async function createApp({ live, gate, mcp, monitoring, server }: Parts): Promise<Hono<{ Bindings: Passage }>> {
  const app = new Hono<{ Bindings: Passage }>({ strict: false });
  const failed = (error: unknown, { env }: Asked): Response =>
    problemOf(error, (failure) => {
      env.failure = failure;
    });

  function open(path: string, name: string, answer: (asked: Asked) => Response | Promise<Response>): void {
    app.get(path, (asked) => {
      asked.env.route = name;
      return answer(asked);
    });
  }

  /** A failure is answered inside the gate, so that a page of another origin can read it. */
  function guarded(path: string, method: string | undefined, answer: Answer, refuse = problem): void {
    const allowed = method === 'GET' ? [method, 'HEAD'] : method && [method];
    app.all(path.replace(/\{(\w+)\}/g, ':$1'), (asked) => {
      asked.env.route = path;
      return gate(asked.req.raw, refuse, async (asker) => {
        asked.env.asker = asker;
        if (allowed && !allowed.includes(asked.req.method))
          return problem(405, 'method-not-allowed', `This route takes ${method}.`, { allow: allowed.join(', ') });
        return answer(asked, asker).catch((error: unknown) => failed(error, asked));
      });
    });
  }

  const answering =
    ({ handle, isForOperators, showsRows }: Route): Answer =>
    async (asked, asker) => {
      if (isForOperators && !asker.isOperator) return notForAgents();
      const input = await inputOf(asked);
      if (input instanceof Response) return input;
      const call = { look: await lookAt(live, asker), named: asked.req.param(), url: asked.req.url, server };
      return json(asked.req.raw, await handle(input, call), showsRows ? { 'cache-control': 'no-store' } : {});
    };

  // A balancer's probe has no token, and calls the server by its address.
  open('/healthz', '/healthz', healthy);
  open('/readyz', '/readyz', () => live.board.read().then(healthy));
  for (const { paths, answer } of await readConsole())
    for (const path of paths) open(path, 'console', ({ req }) => answer(req.raw));

  for (const route of ROUTES) guarded(API + route.path, route.method.toUpperCase(), answering(route));
  const openApi = asWritten(JSON.stringify(openApiOf(ROUTES, API, server.version, server.authentication !== 'none')));
  open(`${API}/openapi.json`, `${API}/openapi.json`, ({ req }) => json(req.raw, openApi));

  guarded('/metrics', 'GET', async (_, asker) => {
    if (!asker.isOperator) return notForAgents();
    const look = await lookAt(live, asker).catch(() => undefined);
    return monitoring.scrape(look && listProducts(look, { sort: 'id' }).products);
  });
  guarded(
    '/mcp',
    undefined,
    ({ req, env }, asker) => mcp.answer({ ...asker, request: req.raw, ended: env.ended }),
    mcp.refuse,
  );

  app.notFound(() => problem(404, 'unknown-route', `There is no such route. ${API}/openapi.json lists them.`, {}));
  return app.onError(failed);
}

// The routes under /api/v0.
import { z } from 'zod';
import { decideFor, policiesOf } from '../app/live/access.js';
import { lineageAmong, lineageOf, listProducts } from '../app/live/catalog.js';
import { accessesOf, type Page, revisionsOf, revisionText, runsOf, testsOf } from '../app/live/records.js';
import { rejectedOf } from '../app/live/rejected.js';
import { viewText } from '../app/live/view-text.js';
import type { Paged } from '../core/model/http-api.js';
import type { Status } from '../core/model/status.js';
import { type Call, type Route, route, Written } from './route.js';

export const API = '/api/v0';

const STATUSES = ['healthy', 'degraded', 'blocked', 'deprecated', 'retired', 'unknown'] as const satisfies Status[];

const whole = (least: number, most: number, usual: number) =>
  z.coerce.number().int().min(least).max(most).default(usual);
/** The patterns go into the OpenAPI document too. PostgreSQL cannot compare a text that holds a NUL. */
const words = z.string().regex(/^[^\0]*$/, 'It must not hold a NUL');
const name = z
  .string()
  .max(256)
  .regex(/^\s*[^\s\0][^\0]*$/, 'It must not be blank, or hold a NUL')
  .trim();
const names = z.array(name).max(200);
/** A key that stands in the query once comes as a text, and else as a list. */
const anyOf = <Value>(value: z.ZodType<Value>) =>
  z
    .preprocess((given) => [given].flat(), z.array(value).max(100))
    .optional()
    .describe('Repeat it for any of several');

const nothing = z.strictObject({});
const page = { limit: whole(1, 1000, 50), offset: whole(0, 1e9, 0) };
const newest = z.strictObject({ limit: whole(1, 200, 50) });
const sought = {
  q: words.max(500).optional().describe('Words of the id, name, purpose, owner, tags, assets, columns or metrics'),
  status: anyOf(z.enum(STATUSES)),
  domain: anyOf(name),
  layer: anyOf(name),
  owner: anyOf(name),
  tag: anyOf(name),
};
const extent = (depth: number) => ({
  direction: z.enum(['up', 'down', 'both']).default('both'),
  depth: whole(0, 1000, depth).describe('How many steps to go'),
  limit: whole(1, 2000, 200).describe('The most products'),
});

function paged(total: number, { limit, offset }: Page, { url }: Call): Paged {
  const { pathname, searchParams } = new URL(url);
  searchParams.set('offset', String(offset + limit));
  return { total, next: offset + limit < total ? `${pathname}?${searchParams}` : null };
}

const get = (path: string) => ({ method: 'get', path }) as const;
const ofProduct = (path: string) => get(`/products/{id}/${path}`);
const refOf = ({ named }: Call): string => named.id ?? '';

export const ROUTES: readonly Route[] = [
  route(
    { id: 'server', ...get('/server'), summary: 'This server, and who asks', input: nothing, answer: 'ServerInfo' },
    (_, { server, look }) => ({ ...server, is_operator: look.isOperator }),
  ),

  route(
    {
      id: 'products',
      ...get('/products'),
      summary: 'Search the promoted products',
      input: z.strictObject({ ...sought, sort: z.enum(['id', 'status']).default('id'), ...page }),
      answer: 'ProductPage',
    },
    (input, call) => {
      const { products, facets } = listProducts(call.look, input);
      const shown = products.slice(input.offset, input.offset + input.limit);
      return { products: shown, ...paged(products.length, input, call), facets };
    },
  ),

  route(
    {
      id: 'wholeLineage',
      ...get('/lineage'),
      summary: 'The graph of the products that a search finds, with their neighbours',
      input: z.strictObject({ ...sought, ...extent(1) }),
      answer: 'Lineage',
    },
    (input, { look }) => lineageAmong(look, input, input),
  ),

  route(
    {
      id: 'contractView',
      ...ofProduct('contract-view'),
      summary: 'The runtime view: whether the product can be used now',
      input: nothing,
      answer: 'RuntimeView',
    },
    (_, call) => new Written(viewText(refOf(call), call.look)),
  ),

  route(
    {
      id: 'lineage',
      ...ofProduct('lineage'),
      summary: 'What it stands on, and what stands on it',
      input: z.strictObject(extent(1000)),
      answer: 'Lineage',
    },
    (input, call) => lineageOf(refOf(call), call.look, input),
  ),

  route(
    {
      id: 'runs',
      ...ofProduct('runs'),
      summary: 'The runs of its builds',
      input: z.strictObject({
        state: z.enum(['running', 'succeeded', 'failed', 'skipped']).optional(),
        build: name.optional(),
        ...page,
      }),
      answer: 'RunPage',
    },
    async (input, call) => {
      const { runs, total } = await runsOf(refOf(call), call.look, input);
      return { runs, ...paged(total, input, call) };
    },
  ),

  route(
    { id: 'policies', ...ofProduct('policies'), summary: 'Who may do what', input: nothing, answer: 'Policies' },
    (_, call) => policiesOf(refOf(call), call.look),
  ),

  route(
    {
      id: 'tests',
      ...ofProduct('tests'),
      summary: 'Its rules, with their history and failing samples',
      input: z.strictObject({ history: whole(1, 200, 30).describe('The most outcomes of each') }),
      answer: 'Tests',
      showsRows: true,
    },
    ({ history }, call) => testsOf(refOf(call), call.look, history),
  ),

  route(
    {
      id: 'decide',
      method: 'post',
      path: '/products/{id}/decide',
      summary: "Decide one caller's action, as the gateway would now",
      input: z.strictObject({
        action: name.default('query'),
        asset: name.optional(),
        model: name.optional(),
        use_case: name.optional(),
        principals: names.optional().describe('For operators: the principal and its groups, such as user:ana'),
        accept_degraded: z.boolean().optional().describe('For operators'),
        approved_actions: names.optional().describe('For operators'),
      }),
      answer: 'AccessDecision',
    },
    (question, call) => decideFor(refOf(call), call.look, question, call.server.authentication),
  ),

  route(
    {
      id: 'revisions',
      ...ofProduct('revisions'),
      summary: 'Its promotions',
      input: nothing,
      answer: 'Revisions',
      isForOperators: true,
    },
    (_, call) => revisionsOf(refOf(call), call.look),
  ),

  route(
    {
      id: 'revision',
      ...ofProduct('revisions/{number}'),
      summary: "One promotion, with the contract's text",
      input: nothing,
      answer: 'RevisionText',
      isForOperators: true,
    },
    (_, call) => revisionText(refOf(call), call.look, call.named.number ?? ''),
  ),

  route(
    {
      id: 'rejected',
      ...ofProduct('rejected'),
      summary: 'The newest rows that wait in its DLQ',
      input: newest,
      answer: 'RejectedRows',
      showsRows: true,
      isForOperators: true,
    },
    ({ limit }, call) => rejectedOf(refOf(call), call.look, limit),
  ),

  route(
    {
      id: 'accesses',
      ...ofProduct('accesses'),
      summary: "The gateway's newest decisions about it, of the last 7 days",
      input: newest,
      answer: 'Accesses',
      isForOperators: true,
    },
    ({ limit }, call) => accessesOf(refOf(call), call.look, limit),
  ),
];

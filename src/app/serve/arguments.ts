// The arguments of a call, which may be anything.
import { suggest } from '../../core/diagnostics/closest.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import { isMapping, type Mapping } from '../../core/model/document.js';
import type { MetricRequest } from '../../core/model/metric-request.js';
import { shortened } from '../../core/model/wording.js';
import { tokenize } from '../../core/sql/tokens.js';
import type { Tool } from './gateway-types.js';

const MAX_NAME = 300;
const MAX_SQL = 20_000;

const KEYS: Readonly<Record<Tool, readonly string[]>> = {
  search: ['query', 'limit'],
  describe: ['expose', 'match'],
  sample: ['expose', 'limit'],
  query: ['expose', 'metric', 'metrics', 'measure', 'dimensions', 'filters', 'orderBy', 'limit'],
  query_sql: ['expose', 'sql', 'limit'],
  contract_view: ['expose'],
  decide: ['expose', 'action'],
};

export interface Arguments extends MetricRequest {
  readonly expose: string | undefined;
  /** Of `query` or `match`, in lower case. */
  readonly words: readonly string[];
  readonly sql: string | undefined;
  /** In lower case. */
  readonly action: string | undefined;
}

function refuse(message: string): never {
  throw new FluidError('usage', message);
}

/** An unknown argument is refused, since a filter under a wrong name would otherwise give a wrong number. */
export function readArguments(tool: Tool, given: unknown): Arguments {
  const args: Mapping = isMapping(given)
    ? given
    : given === undefined || given === null
      ? {}
      : refuse('The arguments must be an object.');
  for (const key of Object.keys(args))
    if (!KEYS[tool].includes(key)) refuse(`${tool} takes no "${shortened(key, 60)}". ${suggest(key, KEYS[tool])}`);
  const checked = (value: unknown, key: string, most = MAX_NAME): string =>
    typeof value === 'string' && value.length <= most
      ? value
      : refuse(`"${key}" takes text of up to ${most} characters.`);
  const one = (key: string, most?: number): string | undefined =>
    (args[key] ?? null) === null ? undefined : checked(args[key], key, most);
  const many = (key: string): string[] => [args[key] ?? []].flat().map((value) => checked(value, key));
  const [limit, filters] = [args.limit ?? undefined, args.filters ?? {}];
  if (limit !== undefined && (typeof limit !== 'number' || !Number.isInteger(limit) || limit < 1))
    return refuse('"limit" must be a whole number, 1 or more.');
  if (!isMapping(filters)) return refuse('"filters" must be an object of dimensions and their values.');
  for (const key of Object.keys(filters)) checked(key, 'filters');
  return {
    expose: one('expose'),
    words: (one('query') ?? one('match'))?.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [],
    sql: one('sql', MAX_SQL),
    action: one('action')?.trim().toLowerCase(),
    metrics: ['metric', 'metrics', 'measure'].flatMap(many),
    by: many('dimensions'),
    // The compiler checks the shape of each.
    filters: filters as MetricRequest['filters'],
    orderBy: many('orderBy'),
    limit,
  };
}

/** For the audit, which keeps no value that could be someone's. */
export function summarise({ expose, metrics, by = [], filters = {}, limit, sql, action }: Arguments): Mapping {
  const lists = Object.entries({ metrics, dimensions: by, filters: Object.keys(filters) }).filter(
    ([, list]) => list.length > 0,
  );
  const shape = sql && tokenize(sql).map(({ kind, source }) => (kind === 'text' || kind === 'number' ? '?' : source));
  return {
    expose,
    action,
    limit,
    ...Object.fromEntries(lists.map(([key, list]) => [key, list.slice(0, 100)])),
    sql: shape && shortened(shape.join(''), 4000),
  };
}

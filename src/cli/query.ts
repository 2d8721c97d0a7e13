import { type QueryOptions, query } from '../app/query/query.js';
import { FluidError } from '../core/diagnostics/errors.js';
import type { Filter, Operator, Scalar } from '../core/model/metric-request.js';
import { renderJson } from '../report/json.js';
import { renderAnswer } from '../report/query.js';
import type { Host } from './host.js';

const SIGNS: Readonly<Record<string, Operator>> = {
  '=': 'eq',
  '!=': 'ne',
  '<>': 'ne',
  '>': 'gt',
  '>=': 'gte',
  '<': 'lt',
  '<=': 'lte',
};

interface QueryFlags extends Omit<QueryOptions, 'metrics' | 'filters' | 'limit'> {
  readonly json?: boolean;
  readonly metric: readonly string[];
  readonly filter?: readonly string[];
  readonly limit?: string;
}

const split = (lists: readonly string[] = []): string[] =>
  lists.flatMap((list) => list.split(',').map((name) => name.trim())).filter(Boolean);

/** `a=1` and `a=2` are either value. Nothing after the sign is null. */
function parseFilters(written: readonly string[] = []): Record<string, Filter> {
  const filters = new Map<string, { [Key in Operator]?: Scalar | Scalar[] }>();
  for (const each of written) {
    const [, name = '', sign = '', value] = /^\s*(.+?)\s*(!=|<>|>=|<=|=|>|<)\s*(.*)$/s.exec(each) ?? [];
    const operator = SIGNS[sign];
    if (operator === undefined)
      throw new FluidError('usage', `"${each}" is not a filter. Write one such as plan=member or day>=2026-06.`);
    const filter = filters.get(name) ?? {};
    const earlier = filter[operator];
    const isList = operator === 'eq' || operator === 'ne';
    if (!isList && earlier !== undefined) throw new FluidError('usage', `"${name}" has two filters with ${sign}.`);
    filters.set(name, { ...filter, [operator]: isList ? [...[earlier ?? []].flat(), value || null] : value });
  }
  return Object.fromEntries(filters);
}

export async function runQuery(contracts: readonly string[], flags: QueryFlags, host: Host): Promise<number> {
  const { json, metric, by, filter, orderBy, limit, ...options } = flags;
  const request = {
    metrics: split(metric),
    by: split(by),
    orderBy: split(orderBy),
    filters: parseFilters(filter),
    limit: limit === undefined ? undefined : Number(limit),
  };
  const result = await query(contracts, { ...options, ...request, signal: host.signal }, await host.services());
  host.stdout.stream.write(json ? renderJson(result) : renderAnswer(result));
  if (result.truncated)
    host.stderr.stream.write(`warning: There are more than ${result.rowCount} rows. Raise --limit.\n`);
  return 0;
}

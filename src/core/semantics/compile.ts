// A request for metrics as one SELECT over tables that bear the datasets' names.
import { suggest } from '../diagnostics/closest.js';
import { FluidError } from '../diagnostics/errors.js';
import type { MetricRequest } from '../model/metric-request.js';
import type { View } from '../model/offer.js';
import type { Storage } from '../model/storage.js';
import { join, NULL, name, type Sql, sql } from '../sql/sql.js';
import { type Branch, groupedBy, openBranch, type Slicing } from './branch.js';
import { METRIC_TIME, parseAsked, requireOneMeaning } from './dimensions.js';
import { conditionsOf } from './filters.js';
import { type Formula, type Found, findMetric, formulaOf, type Leaf, metricsOf } from './metrics.js';
import { unlessRefused } from './reading.js';
import { createScope, type Guard, type UsedTable } from './scope.js';

/** Of metrics, of dimensions and of filters. */
const MAX_NAMES = 100;

export interface CompiledQuery {
  /** The first is that of the first measure. */
  readonly tables: readonly UsedTable[];
  readonly columns: readonly { readonly name: string; readonly isMetric: boolean; readonly isQuotient: boolean }[];
  /** By the columns' places. It settles the order of all rows. */
  readonly order: readonly { readonly index: number; readonly descends: boolean }[];
  readonly guards: readonly Guard[];
  /** Queries of one column, whose types `select` needs. */
  readonly probes: readonly Sql[];
  /** Without order or limit. */
  select(types: ReadonlyMap<Sql, Storage>): Sql;
}

/** The metrics and measures of a dataset that its reader can ask for. */
export function answerableMetrics(view: View, views: readonly View[]): Found['metric'][] {
  const all = metricsOf(view);
  return all.filter((metric, index) => {
    if (all.findIndex((each) => each.name === metric.name) < index) return false;
    return unlessRefused(() => compileFound([{ view, metric }], { metrics: [metric.name] }, views).columns.length > 0);
  });
}

/** `home` is where names are sought first. */
export function compile(request: MetricRequest, views: readonly View[], home?: View): CompiledQuery {
  const { metrics, by = [], filters = {} } = request;
  if (metrics.length === 0) throw new FluidError('usage', 'Name at least one metric.');
  if ([metrics, by, Object.keys(filters)].some(({ length }) => length > MAX_NAMES))
    throw new FluidError('limit-exceeded', `A query takes up to ${MAX_NAMES} each of metrics, dimensions and filters.`);
  const known = (): string[] => views.flatMap((view) => answerableMetrics(view, views).map((each) => each.name));
  const found = metrics.map((each) => findMetric(each, home, views, known));
  return compileFound(found, request, views);
}

function compileFound(found: readonly Found[], request: MetricRequest, views: readonly View[]): CompiledQuery {
  const slicing: Slicing = {
    by: (request.by ?? []).map((each) => parseAsked(each, views)),
    filters: Object.entries(request.filters ?? {}).map(([each, filter]) => ({
      ...parseAsked(each, views),
      conditions: conditionsOf(each, filter),
    })),
  };
  const isByTime = [...slicing.by, ...slicing.filters].some((each) => each.name === METRIC_TIME);
  const keyOf = ({ view, measure }: Leaf): string =>
    JSON.stringify([views.indexOf(view), isByTime && measure.timeDimension, measure.nonAdditive !== undefined]);
  const keys = new Set<string>();
  for (const each of found)
    formulaOf(each, views, (leaf) => ({ sql: keys.add(keyOf(leaf)) && NULL, isQuotient: false }));

  const scope = createScope();
  const parts = new Map<string, Part>();
  let measures = 0;
  function aggregate(leaf: Leaf): Formula {
    scope.tableOf(leaf.view);
    const part = parts.get(keyOf(leaf)) ?? { branch: openBranch(leaf, slicing, views, scope), values: new Map() };
    parts.set(keyOf(leaf), part);
    const formula = part.branch.aggregate(leaf);
    if (keys.size === 1) return formula;
    const alias = name(`_m${++measures}`);
    part.values.set(alias, formula.sql);
    const counts =
      leaf.measure.aggregation?.startsWith('count') ?? /^\s*count\s*\([^()]*\)\s*$/i.test(leaf.measure.expression);
    return { ...formula, sql: counts ? sql`coalesce(max(${alias}), 0)` : sql`max(${alias})` };
  }
  const formulas = found.map((each) => formulaOf(each, views, aggregate));
  for (const [index, asked] of parts.size > 1 ? [...slicing.by, ...slicing.filters].entries() : [])
    requireOneMeaning(
      asked.name,
      [...parts.values()].flatMap(({ branch }) => branch.reached[index] ?? []),
      views,
    );

  const written = [...(request.by ?? []), ...request.metrics];
  const labels = labelsOf(written, [...slicing.by.map((each) => each.name), ...request.metrics]);
  const names = labels.map(name);
  const groups = names.slice(0, slicing.by.length);
  const values = formulas.map((formula, index) => sql`${formula.sql} AS ${names[groups.length + index] ?? NULL}`);
  return {
    tables: scope.tables,
    columns: labels.map((label, index) => ({
      name: label,
      isMetric: index >= groups.length,
      isQuotient: formulas[index - groups.length]?.isQuotient ?? false,
    })),
    order: orderOf(request.orderBy ?? [], labels, written, groups.length),
    guards: [...scope.guards.values()],
    probes: [...scope.probes, ...[...parts.values()].flatMap(({ branch }) => branch.probes)],
    select(types) {
      scope.confirm(types);
      const [only, other] = parts.values();
      return only && !other
        ? only.branch.select(groups, values, types)
        : combined([...parts.values()], groups, values, types);
    },
  };
}

interface Part {
  readonly branch: Branch;
  /** Its aggregates, by their aliases. */
  readonly values: Map<Sql, Sql>;
}

/** The branches' rows are stacked and grouped again, which unlike a join takes two null groups for one. */
function combined(
  parts: readonly Part[],
  groups: readonly Sql[],
  values: readonly Sql[],
  types: ReadonlyMap<Sql, Storage>,
): Sql {
  const keys = groups.map((_, index) => name(`_d${index + 1}`));
  const aliases = parts.flatMap((part) => [...part.values.keys()]);
  const tables = parts.map((_, index) => name(`_part${index + 1}`));
  const defined = parts.map(({ branch, values: own }, index) => {
    const selected = [...own].map(([alias, value]) => sql`${value} AS ${alias}`);
    return sql`${tables[index] ?? NULL} AS (${branch.select(keys, selected, types)})`;
  });
  const stacked = parts.map(({ values: own }, index) => {
    const selected = aliases.map((alias) => (own.has(alias) ? alias : sql`NULL AS ${alias}`));
    return sql`SELECT ${join([...keys, ...selected])} FROM ${tables[index] ?? NULL}`;
  });
  // PostgreSQL takes two nulls in a row for text, so a first branch without rows shows it the types.
  const typed = sql`SELECT ${join([...keys.map((key) => sql`${name('_part1')}.${key}`), ...aliases])} FROM ${join(tables)} WHERE FALSE`;
  const all = join(parts.length > 2 ? [typed, ...stacked] : stacked, '\n  UNION ALL ');
  const selected = [...keys.map((key, index) => sql`${key} AS ${groups[index] ?? key}`), ...values];
  return sql`WITH ${join(defined, ',\n')}\nSELECT ${join(selected)}\nFROM (${all}) AS parts${groupedBy(keys.length)}`;
}

/** A dimension goes by its name, unless it is asked for at two grains. */
function labelsOf(written: readonly string[], names: readonly string[]): string[] {
  const labels = names.map((each, index) =>
    names.filter((other) => other === each).length > 1 ? (written[index] ?? each) : each,
  );
  const twice = labels.find(
    (each, index) => labels.findIndex((other) => other.toLowerCase() === each.toLowerCase()) < index,
  );
  if (twice !== undefined) throw new FluidError('usage', `"${twice}" is asked for twice.`);
  return labels;
}

function orderOf(
  terms: readonly string[],
  labels: readonly string[],
  written: readonly string[],
  groups: number,
): CompiledQuery['order'] {
  const asked = terms.map((term) => {
    const [, minus, wanted = '', direction] = /^(-?)(.*?)(?:[ :](asc|desc))?$/is.exec(term) ?? [];
    const index = Math.max(labels.indexOf(wanted), written.indexOf(wanted));
    if (index >= 0) return { index, descends: minus === '-' || direction?.toLowerCase() === 'desc' };
    throw new FluidError(
      'unknown-name',
      `The answer has no column "${wanted}" to order by. ${suggest(wanted, labels)}`,
    );
  });
  const all = [...asked, ...labels.slice(0, groups).map((_, index) => ({ index, descends: false }))];
  return all.filter(({ index }, at) => all.findIndex((each) => each.index === index) === at);
}

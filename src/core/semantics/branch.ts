// The measures of one dataset, aggregated by the request's dimensions. Measures never meet before they are aggregated.
import { FluidError } from '../diagnostics/errors.js';
import type { View } from '../model/offer.js';
import type { SemanticMeasure } from '../model/semantic-model.js';
import type { Storage } from '../model/storage.js';
import { and, call, cast, integer, join, name, type Sql, sql, TRUE, verbatim, when } from '../sql/sql.js';
import { tokenize } from '../sql/tokens.js';
import { type Asked, METRIC_TIME, type Reached, reachDimension } from './dimensions.js';
import { divisor } from './expression.js';
import { type Condition, predicateOf } from './filters.js';
import { joinRows } from './joined-rows.js';
import type { Formula, Leaf } from './metrics.js';
import { truncated } from './periods.js';
import { findNamed, readPermitted } from './reading.js';
import { routesFrom } from './routes.js';
import { probeOf, type Scope } from './scope.js';

export interface Slicing {
  readonly by: readonly Asked[];
  readonly filters: readonly (Asked & { readonly conditions: readonly Condition[] })[];
}

export interface Branch {
  aggregate(leaf: Leaf): Formula;
  /** What each dimension, and then each filter, stands for here. */
  readonly reached: readonly Reached[];
  /** For each filter, a query of one column of its dimension's type. */
  readonly probes: readonly Sql[];
  /** The dimensions under `names`, and then `values`. `types` are those of the probes. */
  select(names: readonly Sql[], values: readonly Sql[], types: ReadonlyMap<Sql, Storage>): Sql;
}

export const groupedBy = (count: number): Sql =>
  count === 0 ? sql`` : sql`\nGROUP BY ${join(Array.from({ length: count }, (_, index) => integer(index + 1)))}`;

function aggregated({ aggregation, percentile }: SemanticMeasure, value: Sql): Formula {
  switch (aggregation) {
    case 'count_distinct':
      return { sql: sql`count(DISTINCT ${value})`, isQuotient: false };
    // Some engines round the mean of decimals to their scale.
    case 'avg':
      return { sql: sql`(sum(${value}) / ${divisor(sql`count(${value})`)})`, isQuotient: true };
    case 'median':
    case 'percentile': {
      const share = verbatim(percentile?.share ?? '0.5');
      return percentile?.isDiscrete
        ? { sql: call('percentileDiscrete', value, share), isQuotient: false }
        : { sql: call('percentile', cast(value, 'double'), share), isQuotient: true };
    }
    default:
      return { sql: sql`${verbatim(aggregation ?? '')}(${value})`, isQuotient: false };
  }
}

/** Whether it is `SUM(…)`, with or without a FILTER, and no more. Inside another measure, a sum of no rows is 0. */
function isOneSum(expression: string): boolean {
  let depth = 0;
  const outermost = tokenize(expression).filter(({ kind, source }) => {
    depth += Number(source === '(') - Number(source === ')');
    return depth === 0 && kind !== 'space';
  });
  return /^sum\)(filter\))?$/i.test(outermost.map(({ source }) => source).join(''));
}

/** All the measures of a branch have the time dimension of `first`, and all or none are additive. */
export function openBranch(
  { view, measure: first }: Leaf,
  slicing: Slicing,
  views: readonly View[],
  scope: Scope,
): Branch {
  const rows = joinRows(view, scope);
  const { semantics } = view.offer;

  function reach(asked: Asked): Reached {
    if (asked.name !== METRIC_TIME || findNamed(semantics.dimensions, METRIC_TIME))
      return reachDimension(asked, view, views);
    if (first.timeDimension !== undefined) return reachDimension({ ...asked, name: first.timeDimension }, view, views);
    throw new FluidError(
      'unknown-name',
      `The measure "${first.name}" has no time dimension for ${METRIC_TIME} to stand for. Name a dimension in its place.`,
    );
  }
  const axes = slicing.by.map(reach);
  const groups = axes.map((each) => (each.grain ? truncated(rows.valueOf(each), each.grain) : rows.valueOf(each)));
  const filters = slicing.filters.map((filter) => {
    const reached = reach(filter);
    return { ...filter, reached, grain: reached.grain, value: rows.valueOf(reached), probe: probeOf(reached, scope) };
  });

  /** A metric's filter may name a dimension within reach, where it has no column of that name. */
  function dimensionNamed(wanted: string): Sql | undefined {
    const isDimension =
      /^[^_].*__./.test(wanted) ||
      [...routesFrom(view, views).keys()].some(({ offer }) => findNamed(offer.semantics.dimensions, wanted));
    if (!isDimension) return undefined;
    const reached = reach({ name: wanted, grain: undefined });
    return reached.grain ? truncated(rows.valueOf(reached), reached.grain) : rows.valueOf(reached);
  }

  /** An expression that aggregates by itself may name others of its kind, and computed dimensions. */
  function ofExpression(measure: SemanticMeasure, above: readonly SemanticMeasure[]): Formula {
    const label = `The measure "${measure.name}"`;
    if (above.includes(measure)) throw new FluidError('invalid-contract', `${label} is made of itself.`);
    const parts: Formula[] = [];
    const reading = readPermitted(view, measure, label, 'compute', (wanted) => {
      const other = findNamed(semantics.measures, wanted);
      if (other === undefined) return dimensionNamed(wanted);
      const part = ofExpression(other, [...above, measure]);
      parts.push(part);
      return isOneSum(other.expression) ? sql`coalesce(${part.sql}, 0)` : part.sql;
    });
    return { sql: scope.use(reading), isQuotient: [reading, ...parts].some(({ isQuotient }) => isQuotient) };
  }

  /** The values of non-additive measures, which need a window and so a query of their own beneath. */
  const windowed: Sql[] = [];
  function atEdge({ dimension, choice }: NonNullable<SemanticMeasure['nonAdditive']>, counts: Sql, value: Sql): Sql {
    const moment = rows.valueOf(reachDimension({ name: dimension, grain: undefined }, view, views));
    const partition = groups.length > 0 ? sql`PARTITION BY ${join(groups)}` : sql``;
    const edge = sql`${verbatim(choice)}(${when(counts, moment)}) OVER (${partition})`;
    return name(`_m${windowed.push(when(and(counts, sql`${moment} = ${edge}`), value))}`);
  }

  return {
    reached: [...axes, ...filters.map(({ reached }) => reached)],
    probes: filters.map(({ probe }) => probe),
    aggregate({ measure, filters: own }) {
      if (measure.aggregation === undefined) return ofExpression(measure, []);
      const use = measure.aggregation.startsWith('count') ? 'count' : 'compute';
      const reading = readPermitted(view, measure, `The measure "${measure.name}"`, use);
      const counts = and(
        ...own.map((each) => scope.use(readPermitted(view, each, each.label, 'compute', dimensionNamed))),
      );
      const value = scope.use(reading);
      const formula = aggregated(
        measure,
        measure.nonAdditive ? atEdge(measure.nonAdditive, counts, value) : when(counts, value),
      );
      return { ...formula, isQuotient: formula.isQuotient || reading.isQuotient };
    },
    select(names, values, types) {
      const where = and(
        ...filters.flatMap(({ conditions, probe, ...filtered }) => {
          const storage = types.get(probe) ?? { kind: 'other', name: '' };
          return conditions.map((condition) => predicateOf({ ...filtered, storage }, condition));
        }),
      );
      const from = sql`\nFROM ${rows.relation()}${where === TRUE ? sql`` : sql`\nWHERE ${where}`}`;
      const named = (some: readonly Sql[]): Sql[] => some.map((each, index) => sql`${each} AS ${names[index] ?? each}`);
      if (windowed.length === 0)
        return sql`SELECT ${join([...named(groups), ...values])}${from}${groupedBy(groups.length)}`;
      const inner = groups.map((_, index) => name(`_d${index + 1}`));
      const columns = [
        ...groups.map((each, index) => sql`${each} AS ${name(`_d${index + 1}`)}`),
        ...windowed.map((each, index) => sql`${each} AS ${name(`_m${index + 1}`)}`),
      ];
      return sql`SELECT ${join([...named(inner), ...values])}\nFROM (SELECT ${join(columns)}${from}) AS at_edge${groupedBy(groups.length)}`;
    },
  };
}

// A metric as arithmetic on aggregated measures.
import { suggest } from '../diagnostics/closest.js';
import { FluidError } from '../diagnostics/errors.js';
import type { View } from '../model/offer.js';
import type { SemanticMeasure, SemanticMetric } from '../model/semantic-model.js';
import { listed } from '../model/wording.js';
import { type Sql, sql, verbatim } from '../sql/sql.js';
import { isNamed } from './dimensions.js';
import { divisor, translate } from './expression.js';
import { findNamed, read } from './reading.js';
import { isOfOneContract } from './routes.js';

/** A metric that names another twice doubles in size with each level. */
const MAX_PARTS = 2000;

export interface Found {
  readonly view: View;
  readonly metric: SemanticMetric;
}

/** A measure, over the rows that meet the filters of the metrics above it. */
export interface Leaf {
  readonly view: View;
  readonly measure: SemanticMeasure;
  readonly filters: readonly { readonly expression: string; readonly label: string }[];
}

export interface Formula {
  readonly sql: Sql;
  readonly isQuotient: boolean;
}

/** Its metrics, and then each measure as a metric of its own. */
export function metricsOf({ offer: { semantics } }: View): SemanticMetric[] {
  const plain = semantics.measures.map(({ name, at }): SemanticMetric => ({ name, at, type: 'simple', measure: name }));
  return [...semantics.metrics, ...plain];
}

export function metricsNamed(name: string, views: readonly View[]): Found[] {
  const among = (some: readonly View[], wanted: string): Found[] => {
    const found = some.flatMap((view) => {
      const metric = findNamed(metricsOf(view), wanted);
      return metric ? [{ view, metric }] : [];
    });
    const declared = found.filter(({ view, metric }) => view.offer.semantics.metrics.includes(metric));
    return declared.length > 0 ? declared : found;
  };
  const dot = name.lastIndexOf('.');
  const whole = among(views, name);
  const named = views.filter((view) => isNamed(view, name.slice(0, dot)));
  return whole.length > 0 ? whole : among(named, name.slice(dot + 1));
}

/** `home` is searched before the others. `known` gives the names to suggest. */
export function findMetric(name: string, home: View | undefined, views: readonly View[], known: () => string[]): Found {
  const near = home && views.filter((view) => isOfOneContract(view, home));
  const scopes = home && near ? [[home], near, views] : [views];
  const found = scopes.map((scope) => metricsNamed(name, scope)).find((each) => each.length > 0) ?? [];
  if (found[0] === undefined)
    throw new FluidError('unknown-name', `There is no metric "${name}". ${suggest(name, [...new Set(known())])}`);
  if (found.length === 1) return found[0];
  const isShared = new Set(found.map(({ view }) => view.offer.dataset.name)).size < found.length;
  const names = found.map(
    ({ view: { offer }, metric }) => `${isShared ? `${offer.contract.id}/` : ''}${offer.dataset.name}.${metric.name}`,
  );
  throw new FluidError('ambiguous-input', `Several exposes have a metric "${name}". Ask for one of ${listed(names)}.`);
}

/** `aggregate` gives the SQL of each leaf. */
export function formulaOf(top: Found, views: readonly View[], aggregate: (leaf: Leaf) => Formula): Formula {
  const near = views.filter((view) => isOfOneContract(view, top.view));
  const unusable = (problem: string): FluidError =>
    new FluidError('invalid-contract', `The metric "${top.metric.name}" ${problem}`);
  let parts = 0;

  function expand(found: Found, above: readonly Found[]): Formula {
    const { view, metric } = found;
    if (above.some((each) => each.metric === metric))
      throw unusable(`is made of "${metric.name}", which is made of itself.`);
    if (++parts > MAX_PARTS)
      throw new FluidError('limit-exceeded', `"${top.metric.name}" has more than ${MAX_PARTS} parts.`);
    const path = [...above, found];
    const isKnown = (name: string): boolean =>
      near.some(({ offer }) => offer.contract.datasets.some(({ terms }) => namesIn(terms.semantics, name)));
    function part(name: string): Formula {
      if (metricsNamed(name, near).length === 0 && isKnown(name))
        throw new FluidError(
          'withheld',
          `The metric "${top.metric.name}" needs an expose that is not served to this caller.`,
        );
      // A metric may be made of the measure whose name it has.
      const measure = name === metric.name ? metricsOf(view).findLast((each) => each.name === name) : undefined;
      const isMeasure = measure !== undefined && measure !== metric;
      return expand(isMeasure ? { view, metric: measure } : findMetric(name, view, near, () => []), path);
    }

    if (metric.type === 'simple') return ofMeasure(view, metric.measure, path);
    if (metric.type === 'ratio')
      return { sql: sql`(${part(metric.numerator).sql} / ${divisor(part(metric.denominator).sql)})`, isQuotient: true };
    const inputs: Formula[] = [];
    const resolve = (name: string): Sql | undefined =>
      metricsNamed(name, near).length > 0 || isKnown(name) ? inputs[inputs.push(part(name)) - 1]?.sql : undefined;
    const translated = translate(metric.expression, { resolve }, `The metric "${metric.name}"`);
    if (inputs.length === 0) throw unusable('is made of no metric.');
    return { sql: translated.sql, isQuotient: [translated, ...inputs].some(({ isQuotient }) => isQuotient) };
  }

  function ofMeasure(view: View, name: string, path: readonly Found[]): Formula {
    const measure = findNamed(view.offer.semantics.measures, name);
    if (measure === undefined) throw unusable(`needs the measure "${name}", which ${view.offer.dataset.name} lacks.`);
    const filters = path.flatMap(({ metric }) =>
      metric.filter === undefined ? [] : [{ expression: metric.filter, label: `The filter of "${metric.name}"` }],
    );
    const formula = aggregate({ view, measure, filters });
    // What remains of revenue in a month without refunds is all of it.
    const isSummand = path.length > 1 && measure.aggregation === 'sum' && !measure.nonAdditive;
    return isSummand ? { ...formula, sql: sql`coalesce(${formula.sql}, ${zeroOf(view, measure)})` } : formula;
  }

  return expand(top, []);
}

/** On PostgreSQL a number has only the decimals that it is written with. */
function zeroOf(view: View, { name, expression }: SemanticMeasure): Sql {
  const { isBare, columns } = read(view, expression, `The measure "${name}"`);
  const type = isBare ? columns[0]?.type : undefined;
  return verbatim((0).toFixed(type?.kind === 'number' ? type.digits?.scale : 0));
}

function namesIn({ metrics, measures }: View['offer']['dataset']['terms']['semantics'], name: string): boolean {
  return [...metrics, ...measures].some((each) => each.name.value === name);
}

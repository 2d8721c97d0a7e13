// Semantic models and metrics for dbt, which MetricFlow runs.
import type { Mapping } from '../../../model/document.js';
import type { SemanticMeasure } from '../../../model/semantic-model.js';
import { and, type Sql, sql, TRUE, verbatim, when } from '../../../sql/sql.js';
import { unlessEmpty } from '../../odcs/write-constraint.js';
import { exactNumber, printYaml } from '../../yaml/print.js';
import { unrendered } from '../dbt.js';
import { nameGiver, physicalNames, plainName, provenance } from '../names.js';
import { startsAtZero } from './figures.js';
import { about, expr, type Models, modelsOf, naming, SPELLING } from './metricflow-models.js';
import { descriptionOf, type Outline } from './outline.js';
import {
  type Aggregate,
  counts,
  type Figure,
  type Formula,
  fill,
  gap,
  inputsOf,
  partsIn,
  print,
  type Reach,
} from './parts.js';
import { dimensionIn, grainOf } from './tables.js';

const MOST_JOINS = 2;

/** A properties file cannot make a model, and a second one for a project's own spine would be an error. */
const TIME_SPINE = `# dbt needs a time spine of days. If the project has none, add these two files:
#
# models/time_spine.sql
#   {{ dbt.date_spine('day', "cast('2000-01-01' as date)", "cast('2050-01-01' as date)") }}
#
# models/time_spine.yml
#   models:
#     - name: time_spine
#       time_spine: {standard_granularity_column: date_day}
#       columns: [{name: date_day, granularity: day}]
`;

function obstacle({ table, measure, value, conditions }: Aggregate): string | undefined {
  const { aggregation, expression, nonAdditive, timeDimension } = measure;
  if (aggregation === undefined) return `MetricFlow has no aggregation for ${expression}.`;
  const [time, edge] = [timeDimension, nonAdditive?.dimension].map((name) => dimensionIn(table, name));
  if (timeDimension !== undefined && time?.type !== 'time')
    return `"${timeDimension}" is no time dimension of the export.`;
  if (nonAdditive && edge?.type !== 'time')
    return `MetricFlow can be non-additive only over a time, and "${nonAdditive.dimension}" is none.`;
  if (edge && time && grainOf(edge) !== grainOf(time))
    return `MetricFlow needs "${edge.name}" and "${time.name}" to have one grain, for a measure to be non-additive.`;
  const isInReach = ({ route }: Reach): boolean =>
    route.length <= MOST_JOINS && route.every(({ from, to }) => from !== to);
  const isSayable =
    partsIn([value], 'reach').length === 0 && conditions.every((each) => partsIn([each], 'reach').every(isInReach));
  return isSayable ? undefined : 'It needs a join that MetricFlow cannot make there.';
}

/** MetricFlow refuses the percentiles 0 and 1, and a median that is discrete. */
function aggregationOf({ aggregation, percentile }: SemanticMeasure): Mapping {
  if (percentile === undefined) return { agg: aggregation === 'avg' ? 'average' : aggregation };
  const { share, isDiscrete } = percentile;
  if (Number(share) % 1 === 0) return { agg: Number(share) === 0 ? 'min' : 'max' };
  if (aggregation === 'median' && !isDiscrete) return { agg: 'median' };
  return { agg: 'percentile', agg_params: { percentile: exactNumber(share), use_discrete_percentile: isDiscrete } };
}

/** A filter is Jinja over dimensions, so each column that it reads becomes one. */
function filterOf({ name, table }: Aggregate, conditions: readonly Sql[], models: Models): string {
  const own = (wanted: string, value: Sql): Sql =>
    verbatim(`{{ Dimension('${models.of(table).primary}__${models.addDimension(table, wanted, value)}') }}`);
  const joined = ({ route, dimension }: Reach): Sql => {
    const path = [...route.map(({ entity }) => entity), dimension].map(models.nameOf).join('__');
    const grain = grainOf(dimension);
    return verbatim(grain ? `{{ TimeDimension('${path}', '${grain}') }}` : `{{ Dimension('${path}') }}`);
  };
  const whole = and(...conditions);
  if (partsIn([whole], 'reach').length === 0) return print(own(`${name}_applies`, whole), SPELLING);
  const rows = fill(whole, 'column', (column) => own(`${column.name}_value`, gap({ column })));
  return print(fill(rows, 'reach', joined), {
    ...SPELLING,
    quoteText: (text) => unrendered(SPELLING.quoteText(text)),
  });
}

export function writeMetricFlow(outline: Outline): string {
  const { contract, ledger, tables, tell, renamed } = outline;
  const figures = outline.figures(obstacle);
  const inputs = new Set(figures.flatMap(inputsOf));
  const metrics = figures.filter((each) => each.role === 'metric' || inputs.has(each) || each.is === 'formula');
  const metricName = nameGiver(naming('metric'));
  const names = new Map(
    metrics.map((each) => [
      each,
      each.role === 'metric' ? renamed(each.table, each.name, metricName(each.name)) : metricName(each.name),
    ]),
  );
  const models = modelsOf(outline, [...names.values()]);
  const measureName = models.giver('measure');
  const measures = new Map<SemanticMeasure, string>();

  function timeOf({ table, measure }: Aggregate): string {
    const time = dimensionIn(table, measure.timeDimension ?? measure.nonAdditive?.dimension);
    if (time) return models.nameOf(time);
    const message = 'MetricFlow demands a time of each measure. It has none, so its metric_time is null.';
    tell('approximated', table, measure.name, message);
    return models.addDimension(table, 'no_time', sql`CAST(NULL AS DATE)`, 'day');
  }

  function addMeasure(figure: Aggregate, name: string, condition: Sql): string {
    const { table, measure } = figure;
    const edge = dimensionIn(table, measure.nonAdditive?.dimension);
    if (edge)
      tell(
        'approximated',
        table,
        measure.name,
        `MetricFlow takes the rows of the ${measure.nonAdditive?.choice === 'min' ? 'first' : 'last'} ${grainOf(edge)} of ${edge.name} among all groups, and tells only that dimension's periods apart. Ours are those of each group's own first or last value.`,
      );
    models.of(table).measures.push({
      name,
      ...aggregationOf(measure),
      expr: expr(when(condition, figure.value)),
      agg_time_dimension: timeOf(figure),
      non_additive_dimension: edge && { name: models.nameOf(edge), window_choice: measure.nonAdditive?.choice },
      description: condition === TRUE && measure.description ? unrendered(measure.description) : undefined,
    });
    return name;
  }

  function measureOf(figure: Aggregate): string {
    const { table, measure } = figure;
    const name =
      measures.get(measure) ?? addMeasure(figure, renamed(table, measure.name, measureName(measure.name)), TRUE);
    measures.set(measure, name);
    return name;
  }

  /** A filter goes into the measure, where it leaves the groups as they are, unless it must act on the rows. */
  function simple(figure: Aggregate, isZeroed = counts(figure)): Mapping {
    const { conditions, measure } = figure;
    const needsRows = measure.nonAdditive !== undefined || partsIn(conditions, 'reach').length > 0;
    const filter = conditions.length > 0 && needsRows ? filterOf(figure, conditions, models) : undefined;
    if (filter)
      tell(
        'approximated',
        figure.table,
        figure.name,
        'A group with no row that meets its filter is missing from the answer.',
      );
    if (conditions.length > 0 && !needsRows && !folded.has(figure))
      folded.set(figure, addMeasure(figure, measureName(figure.name), and(...conditions)));
    const name = folded.get(figure) ?? measureOf(figure);
    return { type: 'simple', type_params: { measure: isZeroed ? { name, fill_nulls_with: 0 } : name }, filter };
  }
  const folded = new Map<Figure, string>();
  const zeroed = new Map<Figure, Mapping & { name: string }>();

  /** A ratio has no expression in which a sum of no rows could become 0. */
  function numeratorOf(figure: Figure): string | undefined {
    if (figure.is === 'formula' || !startsAtZero(figure) || counts(figure)) return names.get(figure);
    const name = zeroed.get(figure)?.name ?? metricName(`${figure.name}_or_zero`);
    if (!zeroed.has(figure)) zeroed.set(figure, { name, label: name, ...simple(figure, true) });
    return name;
  }

  function compound(figure: Formula): Mapping {
    const own = inputsOf(figure);
    if (figure.ratio && own.length === 2 && figure.ratio.every((each) => own.includes(each)))
      return {
        type: 'ratio',
        type_params: { numerator: numeratorOf(figure.ratio[0]), denominator: names.get(figure.ratio[1]) },
      };
    const formula = expr(fill(figure.sql, 'figure', (each) => verbatim(names.get(each) ?? '')));
    return { type: 'derived', type_params: { expr: formula, metrics: own.map((each) => ({ name: names.get(each) })) } };
  }

  for (const each of figures) if (each.is === 'aggregate' && each.conditions.length === 0) measureOf(each);
  const label = nameGiver({});
  const entries = [...names].map(([figure, name]) => ({
    name,
    label: unrendered(label(figure.businessName ?? name)),
    ...about({ description: figure.description, synonyms: figure.synonyms }),
    ...(figure.is === 'aggregate' ? simple(figure) : compound(figure)),
  }));
  const refs = new Map(
    physicalNames(
      tables.map(({ offer }) => offer.dataset),
      { legal: plainName },
      ledger,
    ),
  );
  const semanticModels = tables.map((table) => {
    const { name, primary, entities, dimensions, measures: own } = models.of(table);
    const { dataset, semantics, meanings } = table.offer;
    const time = dimensionIn(table, semantics.defaultTimeDimension);
    ledger.keep(dataset, 'name');
    return {
      name,
      model: `ref('${refs.get(dataset)}')`,
      ...about({ ...meanings.get(dataset), description: descriptionOf(table) }),
      defaults: time?.type === 'time' ? { agg_time_dimension: models.nameOf(time) } : undefined,
      primary_entity: entities.some(({ type }) => type === 'primary') ? undefined : primary,
      entities: unlessEmpty(entities),
      dimensions: unlessEmpty(dimensions),
      measures: unlessEmpty(own),
    };
  });
  ledger.assume(contract, 'dbt demands a time spine in the project. The comment at the top of the export has one.');
  const document = {
    version: 2,
    semantic_models: semanticModels,
    metrics: unlessEmpty([...entries, ...zeroed.values()]),
  };
  return `# ${provenance(contract, ledger)}\n${TIME_SPINE}${printYaml(document)}`;
}

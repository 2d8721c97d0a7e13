// A rule of the model as an entry of `quality`, where ODCS has a kind that means the same.
import type { Column } from '../../model/contract.js';
import { formatDecimal } from '../../model/decimal.js';
import type { Mapping } from '../../model/document.js';
import {
  asPercent,
  type Constraint,
  type MetricDemand,
  type Rule,
  type Threshold,
  toleratesNone,
} from '../../model/rule.js';
import { exactNumber } from '../yaml/print.js';
import { queryOf } from './predicate-query.js';
import { COMPARISONS } from './thresholds.js';
import { typedValues } from './write-constraint.js';

const NONE = { mustBe: 0 };

/** What names a rule and weighs it. */
export function ruleHead({ ownId, ownName, description, severity }: Rule): Mapping {
  const isId = ownId !== undefined && /^[\w-]+$/.test(ownId);
  return {
    id: isId ? ownId : undefined,
    name: isId ? ownName : (ownId ?? ownName),
    description,
    severity: severity === 'degrading' ? 'warning' : severity === 'informational' ? 'info' : undefined,
    tags: severity === 'experimental' ? ['experimental'] : undefined,
  };
}

/** A rule of one column is for that column's property; any other, for the object. */
export function writeQuality(rule: Rule): Mapping | undefined {
  const body = rule.isServiceLevel ? undefined : bodyOf(rule);
  return body && { ...ruleHead(rule), ...body };
}

function bodyOf({ demand, columns }: Rule): Mapping | undefined {
  switch (demand.is) {
    case 'pattern':
    case 'enum':
      return invalidValues([demand], columns, NONE);
    case 'metric':
      return metricBody(demand, columns);
    case 'query':
      return { type: 'sql', query: demand.sql, ...operatorOf(demand.threshold) };
    case 'expression':
      if (/^\s*(select|with)\b/i.test(demand.sql)) return { type: 'sql', query: demand.sql, mustBe: true };
      return { type: 'sql', query: queryOf(demand.sql, columns.length > 0), ...NONE };
    default:
      return undefined;
  }
}

function operatorOf(threshold: Threshold): Mapping {
  if (threshold.is === 'text') return { [threshold.equal ? 'mustBe' : 'mustNotBe']: threshold.text };
  if (threshold.is === 'between')
    return {
      [threshold.inside ? 'mustBeBetween' : 'mustNotBeBetween']: [threshold.low, threshold.high].map((end) =>
        exactNumber(formatDecimal(end)),
      ),
    };
  const key = Object.keys(COMPARISONS).find((operator) => COMPARISONS[operator] === threshold.comparison) ?? '';
  return { [key]: exactNumber(formatDecimal(threshold.limit)) };
}

function metricBody(demand: MetricDemand, columns: readonly Column[]): Mapping | undefined {
  const { metric, unit, threshold } = asPercent(demand);
  const isNone = metric.of !== 'rows' && toleratesNone(demand);
  const limit = isNone ? NONE : { ...operatorOf(threshold), unit: unit === 'percent' ? unit : undefined };
  switch (metric.of) {
    case 'rows':
      return { metric: 'rowCount', ...limit };
    case 'nulls':
      return { metric: 'nullValues', ...limit };
    case 'missing':
      return { metric: 'missingValues', arguments: { missingValues: metric.values }, ...limit };
    case 'invalid':
      return invalidValues(metric.constraints, columns, limit);
    case 'duplicates': {
      // FLUID's share of distinct values leaves nulls out, and ODCS's percentage of duplicates does not.
      if (demand.unit === 'soundShare' && !isNone) return undefined;
      return {
        metric: 'duplicateValues',
        arguments: columns.length > 1 ? { properties: columns.map(({ label }) => label) } : undefined,
        ...limit,
      };
    }
    case 'nullCells':
      return undefined;
  }
}

function invalidValues(
  constraints: readonly Constraint[],
  [column]: readonly Column[],
  limit: Mapping,
): Mapping | undefined {
  const stated: Mapping = {};
  for (const constraint of constraints) {
    if (constraint.is === 'enum' && column) stated.validValues = typedValues(constraint.values, column.type);
    else if (constraint.is === 'pattern') stated.pattern = constraint.pattern;
    else if (constraint.is === 'range' && (column?.type.kind === 'integer' || column?.type.kind === 'number')) {
      const holds = constraint.bounds
        .map(({ comparison, limit: bound }) => `{property} ${comparison} ${bound}`)
        .join(' AND ');
      return { type: 'sql', query: `SELECT count(*) FROM {object} WHERE NOT (${holds})`, ...limit };
    } else return undefined;
  }
  return { metric: 'invalidValues', arguments: stated, ...limit };
}

// A rule of the model as a FLUID dq rule, where one means the same.
import { decimal, formatDecimal, powerOfTen } from '../../model/decimal.js';
import type { Mapping } from '../../model/document.js';
import { inIso } from '../../model/duration.js';
import { asPercent, type MetricDemand, mirrored, type Rule, toleratesNone } from '../../model/rule.js';
import { exactNumber } from '../yaml/print.js';
import { SERVICE_LEVEL_TAG } from './dq-rules.js';
import { joinValues } from './validation-rules.js';

const SEVERITIES = { blocking: 'error', degrading: 'warn', informational: 'info', experimental: 'info' } as const;
const ALL = { threshold: 1, operator: '>=' };

export function writeDqRule(rule: Rule): Mapping | undefined {
  const names = rule.columns.map(({ physicalName }) => physicalName);
  const selector = names.length === 1 ? names[0] : joinValues(names);
  const body = bodyOf(rule);
  if (body === undefined || selector === undefined || selector === '*') return undefined;
  const tags = [
    ...(rule.severity === 'experimental' ? ['experimental'] : []),
    ...(rule.isServiceLevel ? [SERVICE_LEVEL_TAG] : []),
  ];
  return {
    id: rule.id,
    type: body.type,
    selector: selector || '*',
    ...body,
    severity: SEVERITIES[rule.severity],
    description: rule.description,
    tags: tags.length > 0 ? tags : undefined,
  };
}

function bodyOf({ demand, kind }: Rule): Mapping | undefined {
  if (demand.is === 'unique') return { type: 'uniqueness', ...ALL };
  if (demand.is === 'schema') return { type: 'schema' };
  if (demand.is === 'metric') return metricBody(demand);
  const window = demand.is === 'freshness' && kind !== 'frequency' ? inIso(demand.within) : undefined;
  return window === undefined ? undefined : { type: 'freshness', window };
}

function metricBody(demand: MetricDemand): Mapping | undefined {
  const { metric, unit, threshold } = asPercent(demand);
  if (threshold.is !== 'comparison') return undefined;
  const spelled = (comparison: string): string => ({ '=': '==', '<>': '!=' })[comparison] ?? comparison;
  const { comparison, limit } = threshold;
  if (metric.of === 'rows')
    return { type: 'anomaly_detection', threshold: exactNumber(formatDecimal(limit)), operator: spelled(comparison) };
  // FLUID's share of distinct values leaves nulls out, and ODCS's percentage of duplicates does not.
  if (metric.of === 'duplicates') return toleratesNone(demand) ? { type: 'uniqueness', ...ALL } : undefined;
  if (metric.of !== 'nulls' && metric.of !== 'nullCells') return undefined;
  if (toleratesNone(demand)) return { type: 'completeness', ...ALL };
  const share = decimal(powerOfTen(limit.scale + 2) - limit.units, limit.scale + 2);
  if (unit !== 'percent' || limit.units < 0n || share.units < 0n) return undefined;
  return {
    type: 'completeness',
    threshold: exactNumber(formatDecimal(share)),
    operator: spelled(mirrored(comparison)),
  };
}

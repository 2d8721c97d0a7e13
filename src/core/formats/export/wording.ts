// Types, promises and rules in words, for the list of losses and for pages that people read.
import { type ColumnType, isTemporal } from '../../model/column-type.js';
import type { Column } from '../../model/contract.js';
import { formatDecimal } from '../../model/decimal.js';
import type { ColumnPromises, ForeignKey, Limit } from '../../model/promises.js';
import type { Constraint, Demand, Metric, Threshold } from '../../model/rule.js';

/** `decimal(12,2)`, `string(20)`, `integer (u8)`. */
export function typeWords(type: ColumnType): string {
  const sized = (size: number | undefined): string => (size === undefined ? type.kind : `${type.kind}(${size})`);
  if (isTemporal(type)) return sized(type.fractionDigits);
  if (type.kind === 'string' || type.kind === 'binary') return sized(type.maxLength);
  if (type.kind === 'integer' && type.width) return `integer (${type.width.signed ? 'i' : 'u'}${type.width.bits})`;
  if (type.kind !== 'number') return type.kind;
  if (type.digits) return `decimal(${type.digits.precision},${type.digits.scale})`;
  return type.floatBits ? `number (f${type.floatBits})` : 'number';
}

export function labelOf({ label, role }: Column): string {
  return role === 'item' ? `${label}[]` : label;
}

export function columnWords(columns: readonly Column[]): string {
  return `(${columns.map(labelOf).join(', ')})`;
}

export function foreignKeyWords({ columns, to }: ForeignKey): string {
  return `foreign key ${columnWords(columns)} to ${to.map(({ text }) => text).join(', ')}`;
}

export function valueWords(values: readonly string[]): string {
  return values.map((value) => JSON.stringify(value)).join(', ');
}

/** Each promise under its key. One that has no wording of its own goes by its key and its value. */
export function promiseWords(promises: ColumnPromises): [key: keyof ColumnPromises, words: string][] {
  const { minimum, maximum, multipleOf, values, patterns, hasZone } = promises;
  const bound = (name: string, limit: Limit | undefined): string | undefined =>
    limit && `${limit.isExclusive ? 'exclusive ' : ''}${name} ${limit.value}`;
  const worded: Record<string, string | undefined> = {
    minimum: bound('minimum', minimum),
    maximum: bound('maximum', maximum),
    multipleOf: multipleOf && `multipleOf ${formatDecimal(multipleOf)}`,
    values: values && `enum (${valueWords(values)})`,
    patterns: patterns && `pattern ${patterns.join(' and ')}`,
    hasZone: `timezone ${hasZone}`,
  };
  const keys = Object.keys(promises).filter((key): key is keyof ColumnPromises => key in promises);
  return keys.map((key) => [key, worded[key] ?? (promises[key] === true ? key : `${key} ${promises[key]}`)]);
}

export function demandWords(demand: Demand): string {
  switch (demand.is) {
    case 'type':
    case 'required':
    case 'unique':
      return demand.is;
    case 'primaryKey':
      return 'primary key';
    case 'schema':
      return 'every column is there, with its type';
    case 'readable':
      return 'every row can be read';
    case 'relationship':
      return `found in ${demand.to.map(({ text }) => text).join(', ')}`;
    case 'metric': {
      const unit = { rows: 'count of', percent: 'percentage of', soundShare: 'share without' }[demand.unit];
      return `${unit} ${metricWords(demand.metric)} ${thresholdWords(demand.threshold)}`;
    }
    case 'query':
      return `(${demand.sql.trim()}) ${thresholdWords(demand.threshold)}`;
    case 'expression':
      return demand.sql;
    case 'freshness':
    case 'retention':
      return `the ${demand.is === 'freshness' ? 'newest' : 'oldest'} value is at most ${demand.within.text} old`;
    case 'history':
      return demand.of === 'anomaly'
        ? `within ${demand.limit} standard deviations of its history`
        : `a population stability index of at most ${demand.limit} against its history`;
    case 'unrunnable':
      return `Not checked. ${demand.reason}`;
    default:
      return constraintWords(demand);
  }
}

function constraintWords(constraint: Constraint): string {
  switch (constraint.is) {
    case 'range':
      return constraint.bounds.map(({ comparison, limit }) => `${comparison} ${limit}`).join(' and ');
    case 'size':
      return `${constraint.of} ${constraint.comparison} ${constraint.limit}`;
    case 'pattern':
      return `pattern ${constraint.pattern}`;
    case 'format':
      return `format ${constraint.format}`;
    case 'enum':
      return `enum (${valueWords(constraint.values)})`;
    case 'multipleOf':
      return `multipleOf ${formatDecimal(constraint.step)}`;
    case 'zone':
      return `timezone ${constraint.present}`;
    case 'uniqueItems':
      return constraint.is;
    case 'unitLength':
      return `length 1, within ${constraint.tolerance}`;
  }
}

function metricWords(metric: Metric): string {
  if (metric.of === 'missing') return `values among ${JSON.stringify(metric.values)}`;
  if (metric.of === 'invalid') return `values that break ${metric.constraints.map(constraintWords).join(' or ')}`;
  return metric.of === 'nullCells' ? 'null cells' : metric.of;
}

function thresholdWords(threshold: Threshold): string {
  if (threshold.is === 'comparison') return `${threshold.comparison} ${formatDecimal(threshold.limit)}`;
  if (threshold.is === 'text') return `${threshold.equal ? '=' : '<>'} ${JSON.stringify(threshold.text)}`;
  return `${threshold.inside ? '' : 'not '}strictly between ${formatDecimal(threshold.low)} and ${formatDecimal(threshold.high)}`;
}

import { isTemporal } from '../../model/column-type.js';
import { parseDecimal } from '../../model/decimal.js';
import type { Rule } from '../../model/rule.js';
import { hasVariable } from '../../model/variable.js';
import type { LintRule } from '../rule.js';

export const invalidRule: LintRule = {
  id: 'invalid-rule',
  severity: 'error',
  summary:
    'Every rule on data is written so that it can run. Its SQL is not parsed. For a rule that does not block, this is a warning.',
  *check({ datasets, rules }) {
    for (const rule of [...rules, ...datasets.flatMap((dataset) => dataset.rules)]) {
      const reason = faultOf(rule);
      if (reason === undefined || hasVariable(reason)) continue;
      yield {
        at: rule.at,
        message: `The rule ${rule.id} cannot run. ${reason}`,
        severity: rule.severity === 'blocking' ? undefined : 'warning',
      };
    }
  },
};

function faultOf({ demand, columns: [column] }: Rule): string | undefined {
  if (demand.is === 'unrunnable')
    return demand.status === 'errored' && !demand.unknownColumn ? demand.reason : undefined;
  if (demand.is !== 'range' || column === undefined) return undefined;
  const { type } = column;
  const unlike = (what: string, isLike: (limit: string) => unknown): string | undefined =>
    demand.bounds.filter(({ limit }) => !isLike(limit)).map(({ limit }) => `"${limit}" is not ${what}.`)[0];
  if (type.kind === 'integer' || type.kind === 'number') return unlike('a number', parseDecimal);
  return isTemporal(type) && type.format === undefined
    ? unlike('in ISO 8601', (limit) => /^(\d{4}-\d\d-|\d\d:)\d\d/.test(limit))
    : undefined;
}

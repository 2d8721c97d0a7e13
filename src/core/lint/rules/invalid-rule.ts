import { parseDecimal } from '../../model/decimal.js';
import type { Rule } from '../../model/rule.js';
import { hasVariable } from '../../model/variable.js';
import type { LintRule } from '../rule.js';

export const invalidRule: LintRule = {
  id: 'invalid-rule',
  severity: 'error',
  summary: 'Every rule on data is written so that it can run. For a rule that does not block, this is a warning.',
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
  const isNumeric = column?.type.kind === 'integer' || column?.type.kind === 'number';
  const odd = demand.is === 'range' && isNumeric ? demand.bounds.find(({ limit }) => !parseDecimal(limit)) : undefined;
  return odd && `"${odd.limit}" is not a number.`;
}

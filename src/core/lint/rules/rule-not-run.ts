import type { LintRule } from '../rule.js';

export const ruleNotRun: LintRule = {
  id: 'rule-not-run',
  severity: 'warning',
  summary: '`fluid check` can run every blocking rule. One that it cannot makes the check exit 2.',
  *check({ datasets, rules }) {
    for (const { id, kind, severity, demand, at } of [...rules, ...datasets.flatMap((dataset) => dataset.rules)]) {
      if (severity === 'blocking' && demand.is === 'unrunnable' && demand.status === 'not_run' && kind !== 'openapiRef')
        yield { at, message: `A check will not run the rule ${id}. ${demand.reason}` };
    }
  },
};

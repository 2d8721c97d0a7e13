import type { Gate } from '../../model/build.js';
import { compareLimits } from '../../model/promises.js';
import type { LintRule } from '../rule.js';

export const incompleteGate: LintRule = {
  id: 'incomplete-gate',
  severity: 'error',
  summary:
    'A quality gate on values names its columns, a `regex` gate has a pattern, and a `range` gate has limits that a value can meet.',
  *check({ product }) {
    for (const gate of product.builds.flatMap(({ acquisition }) => acquisition?.gates ?? [])) {
      const lacking = lackOf(gate);
      if (lacking) yield { at: gate.at, message: `This ${gate.rule} gate needs ${lacking}.` };
    }
  },
};

function lackOf({ rule = '', columns, pattern, min, max }: Gate): string | undefined {
  if (['not_null', 'unique', 'regex', 'range'].includes(rule) && columns.length === 0) return 'a column';
  if (rule === 'regex' && pattern === undefined) return 'a pattern';
  if (rule === 'range' && (min ?? max) === undefined) return 'a min or a max';
  return min !== undefined && max !== undefined && compareLimits(min, max) === 1
    ? 'a min that is not above its max'
    : undefined;
}

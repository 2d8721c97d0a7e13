import type { Stated } from '../../model/document.js';
import { compilePattern } from '../../model/pattern.js';
import type { Rule } from '../../model/rule.js';
import type { LintRule } from '../rule.js';

export const invalidPattern: LintRule = {
  id: 'invalid-pattern',
  severity: 'error',
  summary: 'Every pattern is an ECMA-262 regular expression.',
  *check({ datasets, product }) {
    const ofRules = datasets.flatMap(({ rules }) => rules.flatMap(patternsOf));
    for (const { value, at } of [
      ...ofRules,
      ...product.builds.flatMap(({ acquisition }) => acquisition?.gates.flatMap(({ pattern }) => pattern ?? []) ?? []),
    ]) {
      try {
        compilePattern(value);
      } catch (error) {
        yield { at, message: `The pattern is not ECMA-262: ${String(error).split(': ').at(-1)}.` };
      }
    }
  },
};

function patternsOf({ demand, at }: Rule): Stated[] {
  const demands = demand.is === 'metric' && demand.metric.of === 'invalid' ? demand.metric.constraints : [demand];
  return demands.flatMap((each) => (each.is === 'pattern' ? [{ value: each.pattern, at }] : []));
}

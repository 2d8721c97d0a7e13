import type { Admission } from '../../model/terms.js';
import type { Hit, LintRule } from '../rule.js';

export const allowedAndDenied: LintRule = {
  id: 'allowed-and-denied',
  severity: 'error',
  summary:
    'No model, use case or region is both allowed and denied. It is a warning in the custom property of an ODCS object.',
  *check({ datasets, product, format }) {
    for (const { agents } of datasets.map(({ terms }) => terms.policy)) {
      for (const hit of [...overlap('model', agents.models), ...overlap('use case', agents.useCases)])
        yield format.name === 'odcs' ? { ...hit, severity: 'warning' } : hit;
    }
    if (product.sovereignty) yield* overlap('region', product.sovereignty.regions);
  },
};

function overlap(noun: string, { allowed = [], denied }: Admission): Hit[] {
  const names = new Set(allowed.map(({ value }) => value.toLowerCase()));
  return denied
    .filter(({ value }) => names.has(value.toLowerCase()))
    .map(({ value, at }) => ({
      at,
      message: `The ${noun} "${value}" is both allowed and denied. Take it off one list.`,
    }));
}

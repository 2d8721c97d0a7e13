import type { LintRule } from '../rule.js';

export const lakeFormationConflict: LintRule = {
  id: 'lake-formation-conflict',
  severity: 'error',
  summary: 'A Lake Formation grant or row filter picks its columns in one way only.',
  *check({ product }) {
    for (const [first, ...others] of product.placements.flatMap(({ columnPickers }) => columnPickers)) {
      for (const { value, at } of others)
        yield { at, message: `"${value}" cannot stand beside "${first?.value}". Keep one.` };
    }
  },
};

import validRange from 'semver/ranges/valid.js';
import type { LintRule } from '../rule.js';

export const invalidVersionConstraint: LintRule = {
  id: 'invalid-version-constraint',
  severity: 'error',
  summary: 'Every `versionConstraint` is a range of semantic versions.',
  *check({ product }) {
    for (const { value, at } of product.inputs.flatMap(({ versionConstraint }) => versionConstraint ?? [])) {
      if (validRange(value.replaceAll(',', ' ')) === null)
        yield { at, message: `"${value}" is not a range such as ^1.2 or >=1.0.0.` };
    }
  },
};

import { FEATURES } from '../../model/product.js';
import { type LintRule, unresolved } from '../rule.js';

export const featureGate: LintRule = {
  id: 'feature-gate',
  severity: 'error',
  summary:
    '`metadata.experimental` lists each gated feature that the contract uses. A name there that is no feature is a warning.',
  *check({ product: { features } }, { config }) {
    for (const hit of unresolved('feature', features.optedInto, FEATURES)) yield { ...hit, severity: 'warning' };
    for (const { value, at } of features.used) {
      if (config.gated.includes(value) && !features.optedInto.some((each) => each.value === value))
        yield {
          at,
          message: `This repository gates the feature ${value}. To opt in, list it under metadata.experimental.`,
        };
    }
  },
};

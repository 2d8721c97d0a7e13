import type { LintRule } from '../rule.js';

export const invalidExtension: LintRule = {
  id: 'invalid-extension',
  severity: 'error',
  summary: 'Each key of `extensions` satisfies the validator that a plugin registers for it.',
  check: (_, { extensions }) => [...extensions.values()].flat(),
};

export const uncheckedExtension: LintRule = {
  id: 'unchecked-extension',
  severity: 'warning',
  summary: 'A loaded plugin claims each key of `extensions`.',
  *check({ product }, { extensions, config }) {
    const advice =
      config.plugins.length > 0
        ? 'Plugins load only with --plugins.'
        : 'Name one in fluid.config.yaml, and pass --plugins.';
    for (const { value, at } of product.extensions) {
      if (!extensions.has(value)) yield { at, message: `No loaded plugin validates "${value}". ${advice}` };
    }
  },
};

import { RUNNERS } from '../../model/runners.js';
import type { LintRule } from '../rule.js';

export const unsupportedCapability: LintRule = {
  id: 'unsupported-capability',
  severity: 'error',
  summary:
    "An acquisition's `capabilities`, `mode` and `guarantee` are among its engine's. With no such engine, this is a warning.",
  *check({ product }) {
    for (const { engine, capabilities, acquisition, at } of product.builds) {
      if (acquisition === undefined) continue;
      const runner = RUNNERS.find(({ name }) => name === engine?.value);
      if (runner === undefined) {
        const message = `The engine is none of ${RUNNERS.map(({ name }) => name).join(', ')}, so what it can do is not checked.`;
        yield { at: engine?.at ?? at, message, severity: 'warning' };
        continue;
      }
      for (const asked of [...capabilities, acquisition.mode, acquisition.guarantee]) {
        if (asked === undefined || runner.capabilities.includes(asked.value)) continue;
        const able = RUNNERS.filter((other) => other.capabilities.includes(asked.value)).map(({ name }) => name);
        yield {
          at: asked.at,
          message: `The engine ${runner.name} cannot do ${asked.value}. These can: ${able.join(', ')}.`,
        };
      }
    }
  },
};

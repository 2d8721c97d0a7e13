import { cyclesIn } from '../../catalog/cycles.js';
import type { Step } from '../../model/build.js';
import type { LintRule } from '../rule.js';
import { namesIn } from '../sql-names.js';

export const cycle: LintRule = {
  id: 'cycle',
  severity: 'error',
  summary: 'No build, stage, task or metric depends on itself.',
  *check({ product: { builds, workflows }, datasets }) {
    const metrics = datasets
      .flatMap(({ terms }) => terms.semantics.metrics)
      .map(({ name, inputs, expression }) => {
        const unlisted = expression
          ? namesIn(expression).filter(({ value }) => !inputs.some((input) => input.value === value))
          : [];
        // A metric may bear the name of the measure that it is made from.
        return { id: name, needs: [...inputs, ...unlisted.filter(({ value }) => value !== name.value)] };
      });
    const graphs: (readonly Pick<Step, 'id' | 'needs'>[])[] = [
      builds,
      ...builds.map(({ stages }) => stages),
      ...workflows.map(({ tasks }) => tasks),
      metrics,
    ];
    for (const steps of graphs) {
      for (const { edge, route } of cyclesIn(
        new Map(steps.flatMap(({ id, needs }) => (id ? [[id.value, needs]] : []))),
      ))
        yield { at: edge.at, message: `These depend on each other in a circle: ${route}.` };
    }
  },
};

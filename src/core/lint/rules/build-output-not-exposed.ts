import { type LintRule, unresolved } from '../rule.js';

export const buildOutputNotExposed: LintRule = {
  id: 'build-output-not-exposed',
  severity: 'error',
  summary: 'Every output of a build or transformation, and all that a task `produces`, names an expose.',
  *check({ product: { builds, workflows }, datasets }) {
    const steps = [
      ...builds.flatMap((build) => [build, ...build.transformations]),
      ...workflows.flatMap(({ tasks }) => tasks),
    ];
    const known = datasets.map(({ id }) => id);
    yield* unresolved(
      'expose',
      steps.flatMap(({ outputs }) => outputs),
      known,
    );
    for (const { stages } of builds) {
      // What a stage makes for later stages need not be exposed.
      const needed = new Set(stages.flatMap(({ needs }) => needs.map(({ value }) => value)));
      const last = stages.filter(({ id }) => !needed.has(id?.value ?? ''));
      yield* unresolved(
        'expose',
        last.flatMap(({ outputs }) => outputs),
        known,
      );
    }
  },
};

import type { Step } from '../../model/build.js';
import { type Hit, type LintRule, unresolved } from '../rule.js';

const idsOf = (steps: readonly Step[]): (string | undefined)[] => steps.map(({ id }) => id?.value);
const unmetNeeds = (noun: string, steps: readonly Step[]): Hit[] =>
  unresolved(
    noun,
    steps.flatMap(({ needs }) => needs),
    idsOf(steps),
  );

export const unknownStep: LintRule = {
  id: 'unknown-step',
  severity: 'error',
  summary:
    'Dependencies, XCom pulls, `buildStepRef` and `build_id` name builds, stages, transformations and tasks that exist.',
  *check({ product: { builds, workflows } }) {
    yield* unmetNeeds('build', builds);
    for (const { stages } of builds) yield* unmetNeeds('stage', stages);
    const buildSteps = builds.flatMap((build) => [build, ...build.stages, ...build.transformations]);
    for (const { tasks } of workflows) {
      yield* unresolved(
        'task',
        tasks.flatMap(({ needs, pulls }) => [...needs, ...pulls]),
        idsOf(tasks),
      );
      yield* unresolved(
        'build step',
        tasks.map(({ buildStep }) => buildStep),
        idsOf(buildSteps),
      );
      yield* unresolved(
        'build',
        tasks.map(({ build }) => build),
        idsOf(builds),
      );
    }
  },
};

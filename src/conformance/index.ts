/**
 * The suites that show an extension to behave as the built-in ones do: `fluid-contracts/api/conformance`.
 * @packageDocumentation
 */
import type { Runner } from '../api/runner.js';
import { minimalFixture, type RunnerFixture } from './fixture.js';
import { RUNNER_CHECKS } from './runner-checks.js';
import { withTrial } from './trial.js';

export { minimalFixture, type RunnerFixture };

/** One test, for any test runner. It rejects if it fails, and needs no other to run first. */
export interface ConformanceCase {
  readonly name: string;
  readonly run: () => Promise<void>;
}

/** The tests of a runner, which run it on the real write path in temporary folders. */
export function runnerConformance(runner: Runner, fixture: RunnerFixture = minimalFixture): ConformanceCase[] {
  return Object.entries(RUNNER_CHECKS).map(([sentence, check]) => ({
    name: `${runner.name} ${sentence}`,
    run: () => check(runner, (work) => withTrial(runner, fixture, work)),
  }));
}

// Each test of a view, with how it went in past checks and runs.
import { groupBy } from '../model/group-by.js';
import { isOfOwnData, type RecordedCheck } from '../model/history.js';
import type { TestDetail, TestOutcome } from '../model/http-api.js';
import type { RuleResult } from '../model/results.js';
import type { Run } from '../model/run.js';
import type { ViewTest } from '../model/runtime-view.js';
import type { Standing } from './standing.js';

export interface Past {
  readonly checks: readonly RecordedCheck[];
  readonly runs: readonly Run[];
  /** How many outcomes of each test to keep. */
  readonly limit: number;
}

const keyOf = (asset: string | null | undefined, id: string): string => JSON.stringify([asset ?? null, id]);

function outcomesOf({ checks, runs }: Past, { contract }: Standing): (TestOutcome & { readonly key: string })[] {
  const of = (rules: readonly RuleResult[], at: string, run: string | null) =>
    rules.map(({ dataset, id, status, violations, actual = null }) => ({
      key: keyOf(dataset, id),
      ...{ at, run_id: run, status, actual },
      violations: status === 'passed' || status === 'failed' ? violations : null,
    }));
  return [
    ...checks
      .filter((check) => isOfOwnData(check, contract))
      .flatMap(({ result }) => of(result.rules, result.startedAt, null)),
    ...runs.flatMap((run) => of(run.rules, run.started_at, run.run_id)),
  ].sort((a, b) => a.at.localeCompare(b.at));
}

export function withHistory(tests: readonly ViewTest[], standing: Standing, past: Past): TestDetail[] {
  const { contract, datasets } = standing;
  const outcomes = groupBy(outcomesOf(past, standing), ({ key }) => key);
  const stated = [...contract.datasets, { name: null, rules: contract.rules }].flatMap(({ name, rules }) =>
    rules.map((rule) => [keyOf(name, rule.id), rule] as const),
  );
  const rules = new Map(stated);
  const last = new Map(
    datasets.flatMap(({ judged }) => judged.map(({ result }) => [keyOf(result.dataset, result.id), result] as const)),
  );
  return tests.map((test): TestDetail => {
    const key = keyOf(test.asset, test.id);
    const [rule, result] = [rules.get(key), last.get(key)];
    return {
      ...test,
      kind: rule?.kind ?? result?.kind ?? null,
      description: rule?.description ?? null,
      expected: result?.expected ?? null,
      // Status judges these, and a check can only say that it has not.
      history: (rule?.loadedWithin || rule?.target ? [] : (outcomes.get(key) ?? []))
        .slice(-past.limit)
        .map(({ key: _, ...outcome }) => outcome),
      samples: result?.samples ?? [],
    };
  });
}

/** A count, a measurement, a rule's words or a sample could be of rows that an agent may not see. */
export function testForAgent(test: TestDetail): TestDetail {
  const history = test.history.map((outcome) => ({ ...outcome, violations: null, actual: null }));
  return { ...test, description: null, expected: null, history, samples: [] };
}

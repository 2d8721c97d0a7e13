import type { Dataset } from '../../model/contract.js';
import type { Stated } from '../../model/document.js';
import { type Hit, type LintRule, outputsOf } from '../rule.js';

export const missingMergeKey: LintRule = {
  id: 'missing-merge-key',
  severity: 'error',
  summary: 'What is merged, upserted or deduplicated has a primary key.',
  *check({ product: { builds, workflows, merges }, datasets }) {
    if (merges) yield* keyless(datasets, merges, `The strategy ${merges.value} needs a primary_key.`);
    for (const build of builds) {
      const mode = build.acquisition?.mode;
      if (mode?.value === 'incremental_merge' || mode?.value === 'incremental_dedup')
        yield* keyless(outputsOf(build, datasets), mode);
    }
    for (const output of workflows.flatMap(({ tasks }) => tasks.flatMap(({ merges }) => merges)))
      yield* keyless(outputsOf({ outputs: [output] }, datasets), output);
  },
};

function keyless(datasets: readonly Dataset[], { at }: Stated, advice = 'Tag its key columns primary-key.'): Hit[] {
  return datasets
    .filter(({ rules }) => !rules.some(({ kind }) => kind === 'primaryKey'))
    .map(({ name }) => ({ at, message: `${name} has no key to match rows by. ${advice}` }));
}

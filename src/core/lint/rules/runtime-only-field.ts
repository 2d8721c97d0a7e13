import type { Pointer } from '../../diagnostics/position.js';
import { valueAt } from '../../model/document.js';
import type { LintRule } from '../rule.js';

const FIELDS = `served_at status.current freshness.current tests.current lineage.effective governance.effective
  agent_permissions.effective observability.run_history observability.incidents observability.metrics
  authored_contract.provenance`
  .split(/\s+/)
  .map((field) => field.split('.'));

/** Where a contract could state a top-level key of the view: at its root, as an extension or as a custom property. */
function placesOf(document: unknown, key: string): Pointer[] {
  const custom = valueAt(document, ['customProperties']);
  const named = (Array.isArray(custom) ? custom : []).flatMap((each, index) =>
    valueAt(each, ['property']) === key ? [['customProperties', index, 'value']] : [],
  );
  return [[key], ['extensions', key], ...named];
}

export const runtimeOnlyField: LintRule = {
  id: 'runtime-only-field',
  severity: 'warning',
  summary: 'A contract states none of the facts that only the runtime view has, such as `status.current`.',
  *check({ source: { document } }) {
    for (const [key = '', ...rest] of FIELDS)
      for (const at of placesOf(document, key).map((place) => [...place, ...rest]))
        if (valueAt(document, at) !== undefined)
          yield {
            at,
            message: `${[key, ...rest].join('.')} is worked out at run time, and "fluid view" shows it. Remove it.`,
          };
  },
};

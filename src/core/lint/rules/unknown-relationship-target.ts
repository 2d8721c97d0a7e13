import { closest } from '../../diagnostics/closest.js';
import { allColumns, type Dataset } from '../../model/contract.js';
import { findByName, type Reference, resolveReference } from '../../model/reference.js';
import type { Hit, LintRule } from '../rule.js';

export const unknownRelationshipTarget: LintRule = {
  id: 'unknown-relationship-target',
  severity: 'error',
  summary:
    'A relationship leads to a column that exists, in this contract or in the file that it names. A URL is not fetched, which is an `info`.',
  *check({ datasets }, { relatives }) {
    for (const { demand, at: rule } of datasets.flatMap(({ rules }) => rules)) {
      if (demand.is !== 'relationship') continue;
      const at = [...rule, 'to'];
      for (const reference of demand.to) {
        const sought = reference.file === undefined ? { found: { datasets } } : relatives.get(reference.file);
        if (sought && 'found' in sought) yield* unmet(reference, sought.found.datasets, at);
        else if (sought && 'problem' in sought) yield { at, message: sought.problem };
        else
          yield {
            at,
            message: `${reference.file} is not fetched, so this relationship is not resolved.`,
            severity: 'info',
          };
      }
    }
  },
};

function unmet(reference: Reference, datasets: readonly Dataset[], at: Hit['at']): Hit[] {
  if (resolveReference(datasets, reference)) return [];
  const [name = '', ...path] = reference.steps;
  const dataset = findByName(datasets, name);
  if (dataset === undefined)
    return [
      {
        at,
        message: `No object is called "${name}".`,
        suggest: closest(
          name,
          datasets.map((each) => each.name),
        ),
      },
    ];
  const known = allColumns(dataset.columns).map(({ label }) => label);
  return [
    { at, message: `${dataset.name} has no property "${path.join('.')}".`, suggest: closest(path.join('.'), known) },
  ];
}

import { closest } from '../../diagnostics/closest.js';
import { allColumns, type Dataset } from '../../model/contract.js';
import { targetOf, within } from '../../model/link.js';
import { findByName, type Reference, resolveReference } from '../../model/reference.js';
import type { Hit, LintRule } from '../rule.js';

export const unknownRelationshipTarget: LintRule = {
  id: 'unknown-relationship-target',
  severity: 'error',
  summary:
    'A relationship leads to a column that exists, in this contract, or in the one that it names by file, id or table. A URL is not fetched, which is an `info`.',
  *check({ datasets, links }, { relatives }) {
    for (const { demand, at: rule } of datasets.flatMap(({ rules }) => rules)) {
      if (demand.is !== 'relationship') continue;
      const at = [...rule, 'to'];
      for (const reference of demand.to) {
        const target = targetOf({ datasets, links }, reference);
        if (target.is === 'link') continue;
        const reading = target.is === 'named' ? target.readings.find(({ name }) => relatives.has(name)) : undefined;
        const name = reading?.name ?? reference.file;
        const sought = name === undefined ? { found: { datasets } } : relatives.get(name);
        if (sought && 'found' in sought)
          yield* unmet(reading ? within(sought.found, reading, reference.text) : reference, sought.found.datasets, at);
        else if (!sought && target.is === 'named') yield { at, message: `No contract is called "${name}".` };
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

import { isLive } from '../../catalog/lineage.js';
import { titleOf } from '../../catalog/places.js';
import { followsContract, meetsInput, type Need, type Repository, sourceOf } from '../../catalog/repository.js';
import { closest } from '../../diagnostics/closest.js';
import { groupBy } from '../../model/group-by.js';
import { findColumn } from '../../model/reference.js';
import { listed } from '../../model/wording.js';
import type { RepositoryRule } from '../rule.js';

const liveNeeds = ({ tables, needsOf }: Repository): Need[] => tables.filter(isLive).flatMap(needsOf);

/** Those that name no contract, each name once for a consumer. */
function unmetNeeds(repository: Repository): Need[] {
  const unmet = liveNeeds(repository).filter(({ candidates }) => candidates.length === 0);
  return [...groupBy(unmet, ({ consumer, name }) => `${consumer.file} ${name.value}`).values()].map(([first]) => first);
}

function faultOf(need: Need): string | undefined {
  const { name, input, dataset, kind, columns, suppliers } = need;
  const titles = listed(suppliers.map(titleOf));
  const listings = suppliers.flatMap(({ listing }) => listing ?? []);
  const constraint = input?.versionConstraint?.value;
  if (listings.length > 0 && dataset !== undefined) {
    const named = listings.flatMap(({ datasets }) => datasets.filter(({ names }) => names.includes(dataset)));
    if (named.length === 0) return `${titles} has no dataset "${dataset}".`;
    const lacking = columns?.find(
      (column) => !named.some((each) => each.columns.length === 0 || findColumn(each.columns, column.split('.'))),
    );
    if (lacking !== undefined) return `${titles} has no column "${lacking}" in ${dataset}.`;
  }
  if (!suppliers.some(({ listing }) => meetsInput(listing, input)))
    return `No version of ${name.value} meets ${constraint}. In use is ${listed(listings.map(({ version }) => version ?? 'none'))}.`;
  if (!suppliers.some(isLive)) {
    const why = suppliers.some(({ standing }) => standing === 'disabled') ? 'is disabled' : 'is not the active version';
    return `This ${constraint ? `needs ${constraint}, and so ` : ''}leads to ${titles}, which ${why}.`;
  }
  if (new Set(suppliers.map(({ family }) => family)).size > 1 && kind === 'depends_on')
    return `${name.value} could mean any of ${listed(suppliers.map(({ file }) => file))}.`;
  if (suppliers.length > 1 && followsContract(need))
    return `${name.value} could mean any of ${listed(suppliers.map(({ file }) => file))}. Pick one with a version constraint, or as TABLE_vN.`;
  return undefined;
}

export const brokenReference: RepositoryRule = {
  id: 'broken-reference',
  severity: 'error',
  summary:
    'What a live contract reads is one live contract, with that dataset and those columns, in a version that meets the constraint.',
  *check(repository) {
    for (const need of liveNeeds(repository).filter(({ suppliers }) => suppliers.length > 0)) {
      const message = faultOf(need);
      if (message !== undefined) yield { source: sourceOf(need), at: need.name.at, message };
    }
  },
};

export const unknownUpstream: RepositoryRule = {
  id: 'unknown-upstream',
  severity: 'error',
  summary: "What a live contract reads is in the repository, or among a registry's `external_sources`.",
  *check(repository) {
    const known = [...new Set(repository.catalog.listings.map(({ id }) => id))];
    for (const need of unmetNeeds(repository).filter(({ isExternal }) => !isExternal)) {
      const { value, at } = need.name;
      const message = `No contract under this root is ${value}. If it lies elsewhere, name it in a registry's external_sources.`;
      yield { source: sourceOf(need), at, message, suggest: closest(value, known) };
    }
  },
};

export const externalUpstream: RepositoryRule = {
  id: 'external-upstream',
  severity: 'info',
  summary: 'No live contract reads one of the `external_sources`, of which nothing can be checked.',
  *check(repository) {
    for (const need of unmetNeeds(repository).filter(({ isExternal }) => isExternal))
      yield { source: sourceOf(need), at: need.name.at, message: `${need.name.value} lies outside the repository.` };
  },
};

import satisfies from 'semver/functions/satisfies.js';
import validRange from 'semver/ranges/valid.js';
import type { Listing } from '../../catalog/catalog.js';
import type { Input } from '../../model/product.js';
import { type Hit, type TreeRule, unresolved } from '../rule.js';

export const unmetInput: TreeRule = {
  id: 'unmet-input',
  severity: 'error',
  summary: 'A consumed product that is among those validated has that expose, in a version that meets the constraint.',
  *check({ listings, suppliersOf }) {
    for (const listing of listings) {
      for (const input of listing.inputs) {
        for (const hit of unmet(input, suppliersOf(input))) yield { ...hit, listing };
      }
    }
  },
};

function unmet({ product, dataset, versionConstraint }: Input, suppliers: readonly Listing[]): Hit[] {
  if (suppliers.length === 0 || dataset === undefined) return [];
  const all = suppliers.flatMap(({ datasets }) => datasets);
  const named = all.filter(({ names }) => names.includes(dataset.value));
  if (named.length === 0)
    return unresolved(
      `expose of ${product.value}`,
      [dataset],
      all.map(({ names }) => names[0]),
    );
  const range = validRange(versionConstraint?.value.replaceAll(',', ' '));
  if (
    !versionConstraint ||
    range === null ||
    named.some(({ version }) => version === undefined || satisfies(version, range))
  )
    return [];
  const versions = [...new Set(named.map(({ version }) => version))].join(', ');
  return [
    {
      at: versionConstraint.at,
      message: `${product.value} has ${dataset.value} in ${versions}, which does not meet this.`,
    },
  ];
}

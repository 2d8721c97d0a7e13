import type { TreeRule } from '../rule.js';

export const duplicateContract: TreeRule = {
  id: 'duplicate-contract',
  severity: 'warning',
  summary: 'No two contracts have the same id and version.',
  *check({ listings }) {
    const files = new Map<string, string>();
    for (const listing of listings.filter(({ id }) => id !== '')) {
      const key = JSON.stringify([listing.id, listing.version]);
      const first = files.get(key);
      if (first === undefined) files.set(key, listing.source.file);
      else yield { listing, at: ['id'], message: `${first} has the same id and version.` };
    }
  },
};

import { clashesAmong } from '../../catalog/clashes.js';
import { isLive } from '../../catalog/lineage.js';
import type { RepositoryRule } from '../rule.js';

export const sharedTarget: RepositoryRule = {
  id: 'shared-target',
  severity: 'error',
  summary: 'No two live contracts build into the same file, folder or table.',
  *check({ tables }) {
    for (const { table, output, message } of clashesAmong(tables.filter(isLive)))
      yield { source: table.listing?.source, at: output.at, message };
  },
};

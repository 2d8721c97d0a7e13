import { cyclesAmong, isLive } from '../../catalog/lineage.js';
import { sourceOf } from '../../catalog/repository.js';
import type { RepositoryRule } from '../rule.js';

export const dependencyCycle: RepositoryRule = {
  id: 'dependency-cycle',
  severity: 'error',
  summary: 'No live tables are made from each other in a circle, by their contracts or by `depends_on`.',
  *check(repository) {
    for (const { edge, route } of cyclesAmong(repository, repository.tables.filter(isLive)))
      yield {
        source: sourceOf(edge.need),
        at: edge.need.name.at,
        message: `These tables wait for each other: ${route}.`,
      };
  },
};

import { closest } from '../../diagnostics/closest.js';
import type { RepositoryRule } from '../rule.js';

const STATUSES = ['draft', 'active', 'deprecated', 'emergency'];
/** The words of FLUID and ODCS for what is not yet, or no longer, offered. FLUID has no other. */
const OF_OTHER_FORMATS = ['preview', 'proposed', 'retired'];

export const metadataStandard: RepositoryRule = {
  id: 'metadata-standard',
  severity: 'warning',
  summary:
    'A contract has a title, an owner, a classification, and a status of `draft`, `active`, `deprecated` or `emergency` (or `preview`, `proposed` or `retired`, as FLUID and ODCS say).',
  *check({ tables }) {
    for (const { name, owner, status, classification, source } of tables.flatMap(({ listing }) => listing ?? [])) {
      const lacking = Object.entries({ title: name, owner, status, classification }).filter(
        ([, value]) => !value?.trim(),
      );
      if (lacking.length > 0)
        yield { source, at: [], message: `The contract states no ${lacking.map(([key]) => key).join(' and no ')}.` };
      if (status && ![...STATUSES, ...OF_OTHER_FORMATS].includes(status.toLowerCase()))
        yield {
          source,
          at: [],
          message: `The status "${status}" is none of ${STATUSES.join(', ')}.`,
          suggest: closest(status, STATUSES),
        };
    }
  },
};

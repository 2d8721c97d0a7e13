import { LAYERS } from '../../catalog/naming.js';
import type { RepositoryRule } from '../rule.js';

export const fileName: RepositoryRule = {
  id: 'file-name',
  severity: 'warning',
  summary:
    'A file is named `[layer]_[system]_[entity]_v[version]`, with the domain in place of the system in gold and shared data. `_active` may stand for the version.',
  *check({ tables }) {
    for (const { name, layer, listing } of tables) {
      const hasParts = name.layer !== undefined && /^[a-z]+(_[a-z0-9]+){2,}$/.test(name.table);
      if (hasParts && name.version !== undefined) continue;
      const known = LAYERS.find((each) => each === layer);
      const pattern = `${known ?? '[layer]'}_[${known === 'gold' ? 'domain' : 'system'}]_[entity]_v[version]`;
      const fault = hasParts ? 'has no version' : "is not its table's";
      yield { source: listing?.source, at: [], message: `The file's name ${fault}. Name it ${pattern}.` };
    }
  },
};

// Where each format holds the keys that only FLUID has words for, or that none has.
import type { Contract } from '../../model/contract.js';
import type { Entry } from '../entry.js';
import { customProperty } from '../odcs/properties.js';
import { OWN_NAMESPACE } from '../own-names.js';

/** A key of the whole contract or, given the entry of a `dataset`, of that one. A LakeLogic contract is its one dataset. */
export function ownKey(format: Contract['format']['name'], key: string, root: Entry, dataset?: Entry): Entry {
  switch (format) {
    case 'fluid':
      return dataset ? dataset.get(key) : root.dig('extensions', key);
    case 'odcs':
      return customProperty(dataset ?? root, key);
    case 'lakelogic':
      return root.dig('extensions', OWN_NAMESPACE, key);
  }
}

import { parseFileName } from '../../catalog/naming.js';
import { followsContract, type Need } from '../../catalog/repository.js';
import type { RepositoryRule } from '../rule.js';

const UNCLEANED = ['bronze', 'raw', 'landing'];

/** Within a domain, reading bronze is how silver is made. */
function isLookup(need: Need): boolean {
  const { kind, input, consumer, suppliers } = need;
  const isAbroad = suppliers.some(({ domains }) => !domains.some((domain) => consumer.domains.includes(domain)));
  const isConsumed = followsContract(need) && consumer.domains.length > 0;
  return kind === 'relationship' || input?.lookupAt !== undefined || (isConsumed && isAbroad);
}

export const uncleanedLookup: RepositoryRule = {
  id: 'uncleaned-lookup',
  severity: 'warning',
  summary: 'No link, relationship or `consumes` from another domain leads to the bronze layer.',
  *check({ tables, needsOf }) {
    for (const { consumer, name, kind, input, suppliers } of tables.flatMap(needsOf).filter(isLookup)) {
      // What is not among the contracts at hand may still show its layer in its name.
      const layers = suppliers.length > 0 ? suppliers.map(({ layer }) => layer) : [parseFileName(name.value).layer];
      const layer = layers.find((each) => each !== undefined && UNCLEANED.includes(each));
      if (layer === undefined || (kind === 'relationship' && consumer.layer === layer)) continue;
      const message = `${name.value} is in the ${layer} layer, which is not cleaned. Look rows up in its silver table.`;
      yield { source: consumer.listing?.source, at: input?.lookupAt ?? name.at, message };
    }
  },
};

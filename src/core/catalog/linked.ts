// Which of the contracts that bear a table's name a link means, given the schema that it puts before that name.
import type { LinkScope } from '../model/product.js';
import type { Table } from './repository.js';

const has = (names: readonly string[], wanted: string): boolean =>
  names.some((each) => each.toLowerCase() === wanted.toLowerCase());

function schemasOf({ listing }: Table): string[] {
  const ofServers = (listing?.servers ?? []).map(({ address }) => address.schema ?? address.namespace);
  const ofNames = (listing?.datasets ?? []).flatMap(({ names }) => names.at(-1)?.split('.').at(-2));
  return [...ofServers, ...ofNames].flatMap((schema) => (schema === undefined || /[${]/.test(schema) ? [] : [schema]));
}

/**
 * A contract in that schema or domain comes first. One that names no schema may lie in any, unless the schema is
 * another domain's or the name recurs among the links.
 */
export function inScope(
  candidates: readonly Table[],
  { schema, hasNamesake }: LinkScope,
  isDomain: (name: string) => boolean,
): readonly Table[] {
  if (schema === undefined) return candidates;
  const stated = candidates.filter((table) => has(schemasOf(table), schema));
  const own = stated.length > 0 ? stated : candidates.filter(({ domains }) => has(domains, schema));
  if (own.length > 0 || hasNamesake) return own;
  return candidates.filter((table) => schemasOf(table).length === 0 && !(table.domains.length > 0 && isDomain(schema)));
}

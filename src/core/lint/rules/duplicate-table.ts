import { numbersOf } from '../../catalog/naming.js';
import { type Place, titleOf } from '../../catalog/places.js';
import type { RepositoryRule } from '../rule.js';

/** A name with a layer in it is one table's in all domains. */
function keyOf({ name, family, version }: Place): string {
  const number = numbersOf(version)
    ?.join('.')
    .replace(/(\.0)+$/, '');
  return `${name.layer ? name.table : family} ${number ?? version}`;
}

export const duplicateTable: RepositoryRule = {
  id: 'duplicate-table',
  severity: 'error',
  summary: 'No file has two entries, and no two live contracts are the same version of the same table.',
  *check({ places, tableAt }) {
    const [byFile, byKey] = [new Map<string, Place>(), new Map<string, Place>()];
    for (const place of places) {
      const { file, entry, registry, standing } = place;
      const [twin, rival] = [byFile.get(file), standing === 'live' ? byKey.get(keyOf(place)) : undefined];
      const where = entry
        ? { source: registry?.source, at: entry.at }
        : { source: tableAt(file)?.listing?.source, at: [] };
      if (twin) yield { ...where, message: `${file} has an entry already, in ${twin.registry?.file}.` };
      else if (rival) yield { ...where, message: `${titleOf(place)} is both ${rival.file} and ${file}.` };
      else if (standing === 'live') byKey.set(keyOf(place), place);
      byFile.set(file, twin ?? place);
    }
  },
};

import { areAtOdds, numbersOf } from '../../catalog/naming.js';
import type { RepositoryRule } from '../rule.js';

export const entryMismatch: RepositoryRule = {
  id: 'entry-mismatch',
  severity: 'error',
  summary:
    "An entry's `active_version` and `layer` are those of its file. Where the file's name agrees and only the contract's own version has another major number, this is a warning.",
  *check({ places, tableAt }) {
    for (const { file, name, entry, registry } of places) {
      if (entry === undefined) continue;
      const { version, layer, at } = entry;
      const source = registry?.source;
      const listing = tableAt(file)?.listing;
      const itsLayer = name.layer ?? listing?.layer?.value;
      if (layer !== undefined && itsLayer !== undefined && layer !== itsLayer)
        yield { source, at: [...at, 'layer'], message: `This says ${layer}, but ${file} is ${itsLayer}.` };
      if (version === undefined) continue;
      if (areAtOdds(version.value, name.version))
        yield { source, at: version.at, message: `This says ${version.value}, but ${file} is ${name.version}.` };
      else if (areAtOdds(numbersOf(version.value)?.[0]?.toString(), listing?.version))
        yield {
          source,
          at: version.at,
          message: `This says ${version.value}, but ${file} gives its version as ${listing?.version}.`,
          severity: numbersOf(name.version) ? 'warning' : undefined,
        };
    }
  },
};

import type { Files } from '../../api/files.js';
import type { Catalog } from '../../core/catalog/catalog.js';
import { createRepository } from '../../core/catalog/repository.js';
import { NO_ENTRIES } from '../../core/formats/read-registry.js';
import { LAYOUT_RULES, lintRepository } from '../../core/lint/lint.js';
import type { Config } from '../../core/model/config.js';
import type { Projects } from '../project.js';
import { createRegistryFinder, readLayout } from '../registry/layout.js';

/** The layout is a convention, so it is asked only of contracts under a registry, and where the configuration names a rule. */
export async function lintLayout(
  catalog: Catalog,
  configOf: (file: string) => Config,
  projects: Projects,
  files: Files,
): Promise<ReturnType<typeof lintRepository>> {
  const all = catalog.listings.map(({ source }) => source.file);
  const registriesOver = createRegistryFinder(files);
  const registries = new Set<string>();
  const governed = new Set<string>();
  for (const file of all) {
    for (const registry of await registriesOver(file)) {
      registries.add(registry);
      governed.add(file);
    }
  }
  const holds = (file: string, rule: string): boolean => governed.has(file) || configOf(file).lint.has(rule);
  const first = all.find((file) => LAYOUT_RULES.some(({ id }) => holds(file, id)));
  if (first === undefined) return [];
  const root = files.beside((await projects.ofFile(first)).file ?? '.', '.');
  // These rules ask where registries lie, not what they list, and `apply` validates each contract of a selection anew.
  const layout = await readLayout(root, [...registries], files, () => NO_ENTRIES);
  const repository = createRepository(catalog, layout.registries, layout.placesOf(all), []);
  return lintRepository(repository, LAYOUT_RULES, configOf).filter(({ source, remark }) =>
    holds(source.file, remark.code),
  );
}

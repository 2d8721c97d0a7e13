import type { RepositoryRule } from '../rule.js';

export const unregisteredContract: RepositoryRule = {
  id: 'unregistered-contract',
  severity: 'error',
  summary: 'Every contract under a registry has an entry. Another version of a table that has one is an `info`.',
  *check({ tables }) {
    const listed = new Set(tables.filter(({ entry }) => entry).map(({ family }) => family));
    for (const { entry, registry, family, name, listing } of tables) {
      if (entry || registry === undefined || registry.findings.length > 0) continue;
      const where = { source: listing?.source, at: [] };
      yield listed.has(family)
        ? { ...where, message: `${registry.file} does not list this version of ${name.table}.`, severity: 'info' }
        : { ...where, message: `${registry.file} has no entry for ${name.table}. Add one, enabled or not.` };
    }
  },
};

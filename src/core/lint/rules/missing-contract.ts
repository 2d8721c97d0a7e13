import type { RepositoryRule } from '../rule.js';

export const missingContract: RepositoryRule = {
  id: 'missing-contract',
  severity: 'error',
  summary: "Each of a registry's entries leads to one file that is there. For a disabled entry, this is a warning.",
  *check({ registries, tableAt, unread }) {
    const broken = new Set(unread);
    for (const { source, entries } of registries) {
      for (const { file, path, entity, version, enabled, at } of entries) {
        if (file !== undefined && (tableAt(file)?.listing || broken.has(file))) continue;
        const message = path
          ? `There is no file ${file}.`
          : `No file is named for ${[entity, version?.value].filter(Boolean).join(' ')}. Give its contract_path.`;
        yield { source, at: path?.at ?? at, message, severity: enabled ? undefined : 'warning' };
      }
    }
  },
};

import type { RepositoryRule } from '../rule.js';

export const folderLayer: RepositoryRule = {
  id: 'folder-layer',
  severity: 'warning',
  summary: "A contract's folder, its file's name and its own `layer` name the same layer.",
  *check({ tables }) {
    for (const { name, layerFolder, listing } of tables) {
      const claims = [
        ['its folder', layerFolder],
        ["its file's name", name.layer],
        ['the contract', listing?.layer?.value],
      ].filter(([, layer]) => layer !== undefined);
      if (new Set(claims.map(([, layer]) => layer)).size < 2) continue;
      const message = `The layer is ${claims.map(([who, layer]) => `${layer} by ${who}`).join(', but ')}.`;
      yield { source: listing?.source, at: listing?.layer?.at ?? [], message };
    }
  },
};

import { fluid } from './workspace.js';

/** A FLUID contract of one table, called as its id is, which meets the metadata standard. `reads` maps ids to constraints, or to null. */
export function table(id, { version = '1.0.0', columns = ['id', 'total'], reads = {}, sql = undefined, ...top } = {}) {
  const binding = { platform: 'local', format: 'csv', location: { path: `out/${id}-${version}.csv` } };
  const consumes = Object.entries(reads).map(([productId, constraint]) => ({
    productId,
    exposeId: productId,
    ...(constraint && { versionConstraint: constraint }),
  }));
  const builds = [{ id: 'b', pattern: 'embedded-logic', engine: 'sql', properties: { sql }, outputs: [id] }];
  return fluid(
    columns.map((name) => ({ name, type: 'INTEGER', required: true })),
    {},
    { exposeId: id, version, binding },
    {
      id,
      metadata: { owner: { team: 'data' }, classification: 'internal' },
      lifecycle: { state: 'active' },
      ...(consumes.length > 0 && { consumes }),
      ...(sql && { builds }),
      ...top,
    },
  );
}

/** An entry for a file that is named by the convention. */
export function entry(path, more = '') {
  const [, layer, entity, version] = /([a-z]+)_[a-z]+_(\w+)_(v[\d.]+|active)\./.exec(path);
  return `  - entity: ${entity}\n    layer: ${layer}\n    active_version: ${version}\n    contract_path: ${path}\n${more && `    ${more}\n`}`;
}

export const registry = (...entries) => `entries:\n${entries.join('')}`;

import type { Column, Contract, Dataset } from '../../model/contract.js';
import type { ForeignKey } from '../../model/promises.js';
import { resolveReference } from '../../model/reference.js';

export interface ParentKey {
  readonly dataset: Dataset;
  /** In the order of the foreign key's own columns. */
  readonly columns: readonly Column[];
}

/** What a foreign key refers to; undefined unless that is one dataset of this export. */
export function parentKey({ to }: ForeignKey, { datasets }: Contract): ParentKey | undefined {
  const found = to.flatMap((each) => (each.file === undefined && resolveReference(datasets, each)) || []);
  const dataset = found[0]?.dataset;
  const isWhole = found.length === to.length && found.every((each) => each.dataset === dataset);
  return dataset && isWhole ? { dataset, columns: found.map(({ column }) => column) } : undefined;
}

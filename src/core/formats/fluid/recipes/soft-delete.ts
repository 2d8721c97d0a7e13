import { FluidError } from '../../../diagnostics/errors.js';
import type { Column, Dataset } from '../../../model/contract.js';
import { type SoftDelete, SOFT_DELETE_TAGS as TAGS, taggedWith } from '../../../model/soft-delete.js';

/** The soft delete that the tags on an expose's columns ask for. */
export function softDeleteOf(dataset: Dataset): SoftDelete | undefined {
  function tagged(tag: string, kind: Column['type']['kind']): string | undefined {
    const [column, other] = taggedWith(dataset, tag);
    if (other !== undefined || (column !== undefined && column.type.kind !== kind))
      throw new FluidError('invalid-contract', `In ${dataset.name}, the tag ${tag} must be on one column, a ${kind}.`);
    return column?.physicalName;
  }
  const flag = tagged(TAGS.flag, 'boolean');
  if (flag === undefined) {
    const stray = Object.values(TAGS).find((tag) => taggedWith(dataset, tag).length > 0);
    if (stray === undefined) return undefined;
    throw new FluidError(
      'invalid-contract',
      `In ${dataset.name}, the tag ${stray} needs a column tagged ${TAGS.flag}.`,
    );
  }
  return {
    flag,
    value: true,
    time: tagged(TAGS.time, 'timestamp'),
    reason: tagged(TAGS.reason, 'string'),
    operation: tagged(TAGS.operation, 'string'),
    findsMissing: tagged(TAGS.missing, 'boolean') !== undefined,
  };
}

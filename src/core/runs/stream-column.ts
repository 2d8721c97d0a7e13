import { FluidError } from '../diagnostics/errors.js';
import type { Column, Dataset } from '../model/contract.js';

export const STREAM_TAG = 'source-stream';

/** The column in which an acquisition writes the build and the stream that each row came from. */
export function streamColumnOf({ name, columns }: Dataset): Column | undefined {
  const [column, other] = columns.filter(({ tags }) => tags?.some((tag) => tag.toLowerCase() === STREAM_TAG));
  if (other !== undefined || (column !== undefined && column.type.kind !== 'string'))
    throw new FluidError('invalid-contract', `In ${name}, the tag ${STREAM_TAG} must be on one column, a string.`);
  return column;
}

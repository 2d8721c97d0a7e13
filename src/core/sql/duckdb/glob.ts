import { isOnS3 } from '../../model/address.js';

/** DuckDB takes every local path as a glob. */
export function globFor(path: string): string {
  return isOnS3(path) ? path : path.replace(/[*?[]/g, '[$&]');
}

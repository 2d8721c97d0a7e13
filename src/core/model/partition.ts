import type { Partition } from './recipe.js';

const TRANSFORMS = ['identity', 'year', 'month', 'day', 'hour', 'bucket', 'truncate'] as const;

/** Reads `country`, `day(at)`, `days(at)`, `bucket(16, id)` or `truncate(name, 4)`. */
export function parsePartition(written: string): Partition | undefined {
  const [, word, inside] = /^\s*(\w+?)s?\s*\((.+)\)\s*$/.exec(written) ?? [];
  if (inside === undefined) return written ? { name: written, column: written, transform: 'identity' } : undefined;
  const transform = TRANSFORMS.find((each) => each === word?.toLowerCase());
  const parts = inside.split(',').map((part) => part.trim());
  const size = parts.length === 2 ? parts.find((part) => /^[1-9]\d*$/.test(part)) : undefined;
  const [column, ...others] = parts.filter((part) => part !== size);
  const needsSize = transform === 'bucket' || transform === 'truncate';
  if (transform === undefined || column === undefined || others.length > 0 || needsSize !== (size !== undefined))
    return undefined;
  const name = transform === 'identity' ? column : `${column}_${transform}`;
  return { name, column, transform, ...(needsSize && { size: Number(size) }) };
}

// Rows that are flagged when their source deletes them, and stay.
import type { Column, Dataset } from './contract.js';

/** The columns that tell of a deleted row, by their physical names. */
export interface SoftDelete {
  readonly flag: string;
  /** What the flag is set to. A live row has false, 0 or, where the flag is a text, null. */
  readonly value: boolean | number | string;
  readonly time?: string | undefined;
  readonly reason?: string | undefined;
  /** The source's column in which one of `DELETE_OPERATIONS` makes a row a delete. */
  readonly operation?: string | undefined;
  /** Whether each run of a merge reads all of its source, and takes a key that is not there as deleted. */
  readonly findsMissing: boolean;
}

/** FLUID has no keys for these, so they are tags on columns. */
export const SOFT_DELETE_TAGS = {
  flag: 'soft-delete-flag',
  time: 'soft-delete-time',
  reason: 'soft-delete-reason',
  operation: 'soft-delete-operation',
  missing: 'soft-delete-missing',
} as const;

/** In any case. */
export const DELETE_OPERATIONS = ['d', 'delete'] as const;

export function taggedWith({ columns }: Dataset, tag: string): Column[] {
  return columns.filter(({ tags }) => tags?.some((each) => each.toLowerCase() === tag));
}

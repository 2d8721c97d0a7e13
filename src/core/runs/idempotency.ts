import { suggest } from '../diagnostics/closest.js';
import { FluidError } from '../diagnostics/errors.js';
import { type Acquiring, placeholdersIn } from '../model/recipe.js';
import { findByName } from '../model/reference.js';
import type { Shape, Slot } from './shape.js';

const DEFAULT_TEMPLATE = '{run_id}:{stream}:{record_pk}';

/** Rows whose `key` is whole, and that are alike in `compared`, are one row delivered twice. */
export interface Idempotency {
  readonly key: readonly Slot[];
  readonly compared: readonly Slot[];
}

/**
 * A key with `{run_id}` in it cannot tell one run's row from another's, so there only a row that is alike in all its
 * values is taken for a repeat. Undefined where the build asks for none, or where the key names no column.
 */
export function idempotencyOf({ idempotencyKey, guarantee }: Acquiring, shape: Shape): Idempotency | undefined {
  const template = idempotencyKey ?? (guarantee === 'exactly_once' ? DEFAULT_TEMPLATE : '');
  const names = placeholdersIn(template);
  const { columns } = shape.dataset;
  const key = names.flatMap((name) => {
    if (name === 'run_id' || name === 'stream') return [];
    if (name === 'record_pk') return shape.key;
    const slot = shape.slots.find(({ column }) => column === findByName(columns, name));
    if (slot) return [slot];
    const known = ['run_id', 'stream', 'record_pk', ...columns.map((column) => column.name)];
    throw new FluidError(
      'invalid-contract',
      `The idempotencyKey has {${name}}, which is no column. ${suggest(name, known)}`,
    );
  });
  if (key.length === 0 || (names.includes('record_pk') && shape.key.length === 0)) return undefined;
  const stream = names.includes('stream') && shape.stream ? [shape.stream] : [];
  const compared = names.includes('run_id') ? shape.slots : [...new Set([...key, ...stream])];
  return { key: [...new Set(key)], compared };
}

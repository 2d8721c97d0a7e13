// The masks that are applied to rows as they leave the engine.
import type { Keyring } from '../../api/keyring.js';
import type { TextRow, TypedColumn } from '../../api/sandbox.js';
import type { Column } from '../../core/model/contract.js';
import type { KeyedMask, Mask, View } from '../../core/model/offer.js';
import type { Storage } from '../../core/model/storage.js';

type Treatment = (value: string) => string;

/** What `first_four` and `last_four` do to a value that they would show whole. */
const OF_SHORT_VALUES: KeyedMask = { is: 'hash', variable: 'FLUID_PII_HASH_SECRET' };

export function keyOf(mask: Mask): KeyedMask | undefined {
  if ('variable' in mask) return mask;
  return mask.is === 'first_four' || mask.is === 'last_four' ? OF_SHORT_VALUES : undefined;
}

/** Undefined for a column that the engine can give as it is to be seen. */
export function maskAfterEngine(view: View, column: Column): Mask | undefined {
  const sight = view.sights.get(column);
  return sight?.is === 'masked' && !['nullify', 'k_anonymity'].includes(sight.mask.is) ? sight.mask : undefined;
}

function treatmentOf(mask: Mask, column: Column, keyring: Keyring): Treatment {
  if ('variable' in mask) return keyring.maskOf(mask, column.name);
  if (mask.is === 'mask') {
    return (value) => {
      const characters = [...value];
      const [start, end] = [mask.keepFirst, characters.length - mask.keepLast];
      return characters.map((each, at) => (end <= start || (at >= start && at < end) ? '*' : each)).join('');
    };
  }
  const hashed = keyring.maskOf(OF_SHORT_VALUES, column.name);
  return (value) => {
    const characters = [...value];
    if (characters.length <= 4) return hashed(value);
    return mask.is === 'first_four'
      ? `${characters.slice(0, 4).join('')}XXXXX`
      : `XXXXX${characters.slice(-4).join('')}`;
  };
}

/** `types` are those in which the engine gives the columns. A null stays null. */
export function masking(
  view: View,
  columns: readonly Column[],
  types: readonly Storage[],
  keyring: Keyring,
): { readonly columns: readonly TypedColumn[]; apply(row: TextRow): TextRow } {
  const treatments = columns.map((column) => {
    const mask = maskAfterEngine(view, column);
    return mask && treatmentOf(mask, column, keyring);
  });
  return {
    columns: types.map((storage, index) => ({
      name: columns[index]?.name ?? '_any',
      storage: treatments[index] ? { kind: 'text', origin: 'string' } : storage,
    })),
    apply: (row) => row.map((value, index) => (value === null ? null : (treatments[index]?.(value) ?? value))),
  };
}

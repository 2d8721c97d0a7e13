import { Spelled } from '../../model/document.js';
import type { SoftDelete } from '../../model/soft-delete.js';
import type { Entry } from '../entry.js';
import type { Inheriting } from './document.js';

/** Under `metadata`. LakeLogic has no key by which a merge takes its source for a whole snapshot. */
export const FINDS_MISSING = 'soft_delete_missing';

export function softDeleteOf({ root, inherited }: Inheriting): SoftDelete | undefined {
  const setting = (key: string): Entry => inherited('materialization', `soft_delete_${key}`);
  const column = (key: string): string | undefined => setting(key).text() || undefined;
  const [flag, value] = [column('column'), setting('value')];
  if (flag === undefined) return undefined;
  return {
    flag,
    value: value.value instanceof Spelled ? value.value.value : (value.text() ?? true),
    time: column('time_column'),
    reason: column('reason_column'),
    findsMissing: root.dig('metadata', FINDS_MISSING).flag() ?? false,
  };
}

/** Its columns, each with the type that it has unless the model declares it. */
export function softDeleteFields({ flag, value, time, reason }: SoftDelete): (string | undefined)[][] {
  return [
    [flag, typeof value === 'boolean' ? 'boolean' : Number.isInteger(value) ? 'long' : 'string'],
    [time, 'timestamp'],
    [reason, 'string'],
  ];
}

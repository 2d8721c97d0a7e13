import type { ColumnType } from '../../model/column-type.js';
import type { Column } from '../../model/contract.js';
import { Spelled } from '../../model/document.js';
import { exactNumber } from '../yaml/print.js';
import type { Ledger } from './ledger.js';
import { valueWords } from './wording.js';

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/**
 * An enum's values as the type has them, without those that no value of it can equal. Undefined for the types
 * whose values are not compared by their spelling.
 */
export function listedValues(values: readonly string[], { kind }: ColumnType): (string | Spelled)[] | undefined {
  switch (kind) {
    case 'any':
    case 'string':
      return [...values];
    case 'uuid':
      return values.filter((value) => UUID.test(value));
    case 'boolean':
      return [true, false]
        .filter((truth) => values.some((value) => (truth ? /^(true|t|1)$/i : /^(false|f|0)$/i).test(value)))
        .map((truth) => new Spelled(truth, String(truth)));
    case 'integer':
    case 'number': {
      const numbers = values.flatMap((value) => exactNumber(value) ?? []);
      const fitting = numbers.filter(({ spelling }) => kind === 'number' || !spelling.includes('.'));
      return [...new Map(fitting.map((number) => [number.spelling, number])).values()];
    }
    case 'date':
      return values.every((value) => /^\d{4}-\d\d-\d\d$/.test(value)) ? [...values] : undefined;
    default:
      return undefined;
  }
}

/** A column's description, followed by its enum for a target that cannot hold values to that. */
export function describedWithValues(column: Column, ledger: Ledger): string | undefined {
  const { values } = ledger.about(column);
  ledger.lose('approximated', column, 'values', 'is only listed in the description');
  return (
    [column.description?.trim(), values && `One of: ${valueWords(values)}.`].filter(Boolean).join(' ') || undefined
  );
}

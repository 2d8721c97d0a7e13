import { allColumns } from '../../model/contract.js';
import { type ColumnPromises, compareLimits, promisesOf } from '../../model/promises.js';
import type { LintRule } from '../rule.js';

export const emptyRange: LintRule = {
  id: 'empty-range',
  severity: 'error',
  summary: "No column's lower limit lies above its upper limit.",
  *check({ datasets }) {
    for (const dataset of datasets) {
      const promises = promisesOf(dataset);
      for (const column of allColumns(dataset.columns)) {
        if (admitsNothing(promises.of(column)))
          yield { at: column.at, message: `No value of ${column.label} can meet both its lower and its upper limit.` };
      }
    }
  },
};

function admitsNothing({
  minimum,
  maximum,
  minLength = 0,
  maxLength = Infinity,
  minItems = 0,
  maxItems = Infinity,
}: ColumnPromises): boolean {
  const order = minimum && maximum && compareLimits(minimum.value, maximum.value);
  const isOpen = minimum?.isExclusive === true || maximum?.isExclusive === true;
  return order === 1 || (order === 0 && isOpen) || minLength > maxLength || minItems > maxItems;
}

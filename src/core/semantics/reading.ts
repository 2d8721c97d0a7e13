// An expression over one dataset's rows, with the columns that it reads and whether its reader may use them so.
import { FluidError } from '../diagnostics/errors.js';
import type { Column } from '../model/contract.js';
import { keepsEquality, type Sight, type View } from '../model/offer.js';
import { name, type Sql } from '../sql/sql.js';
import { valuesNamedIn } from '../sql/tokens.js';
import { type Translated, translate } from './expression.js';
import { asDeclared, convertsZones, withTimesInUtc } from './zones.js';

export interface Reading extends Translated {
  readonly view: View;
  readonly columns: readonly Column[];
}

/** What is done with a value. `group` also stands for filtering by it, and `count` for joining on it. */
export type Use = 'compute' | 'count' | 'group';

/** A name in its own case comes first. */
export function findNamed<T extends { readonly name: string }>(all: readonly T[], wanted: string): T | undefined {
  return (
    all.find((each) => each.name === wanted) ?? all.find((each) => each.name.toLowerCase() === wanted.toLowerCase())
  );
}

export function columnNamed({ offer }: View, wanted: string): Column | undefined {
  const { columns } = offer;
  return findNamed(columns, wanted) ?? columns.find((each) => each.physicalName.toLowerCase() === wanted.toLowerCase());
}

/** `other` says what a name that is no column stands for. */
export function read(view: View, source: string, label: string, other?: (name: string) => Sql | undefined): Reading {
  const { dataset } = view.offer;
  const columns = new Set<Column>();
  const readsTime = [...valuesNamedIn(source)].some((each) => columnNamed(view, each)?.type.kind === 'timestamp');
  const needsZones = readsTime && convertsZones(source);
  const translated = translate(
    readsTime ? withTimesInUtc(source) : source,
    {
      resolve(wanted) {
        const column = columnNamed(view, wanted);
        if (column === undefined) return other?.(wanted);
        columns.add(column);
        return needsZones ? asDeclared(column, dataset) : name(column.name);
      },
      isTable: (wanted) =>
        !columnNamed(view, wanted) &&
        [dataset.name, dataset.physicalName].some((each) => each.toLowerCase() === wanted.toLowerCase()),
    },
    label,
  );
  return { ...translated, view, columns: [...columns] };
}

function allows(sight: Sight | undefined, use: Use): boolean {
  if (sight?.is !== 'masked') return sight?.is === 'clear';
  // Each row is encrypted differently.
  return use === 'group' ? sight.mask.is !== 'encrypt' : use === 'count' && keepsEquality(sight);
}

/** An expression over a mask would compute with the mask and not with the value, so a masked column must stand alone. */
export function isPermitted({ view, columns, isBare }: Reading, use: Use): boolean {
  return columns.every((column) => allows(view.sights.get(column), isBare ? use : 'compute'));
}

/** False where the test is refused. */
export function unlessRefused(test: () => boolean): boolean {
  try {
    return test();
  } catch (error) {
    if (error instanceof FluidError) return false;
    throw error;
  }
}

export function withheld(label: string): FluidError {
  return new FluidError('withheld', `${label} needs a column that the contract hides or masks for this caller.`);
}

export function readPermitted(
  view: View,
  element: { readonly expression: string },
  label: string,
  use: Use,
  other?: (name: string) => Sql | undefined,
): Reading {
  const reading = read(view, element.expression, label, other);
  if (view.withheld.has(element) || !isPermitted(reading, use)) throw withheld(label);
  return reading;
}

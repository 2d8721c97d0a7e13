// What the parts of one query share: its tables, and what must hold before it runs.
import type { FluidError } from '../diagnostics/errors.js';
import type { Column } from '../model/contract.js';
import type { View } from '../model/offer.js';
import type { Storage } from '../model/storage.js';
import { name, type Sql, sql } from '../sql/sql.js';
import type { Reading } from './reading.js';

export interface UsedTable {
  readonly view: View;
  readonly name: string;
  readonly columns: ReadonlySet<Column>;
}

/** A query that gives a row if a promise that the answer rests on is broken. */
export interface Guard {
  readonly query: Sql;
  readonly broken: FluidError;
}

export interface Scope {
  tableOf(view: View): Sql;
  /** Notes the columns that the query reads. */
  use(reading: Reading): Sql;
  /** One for each `subject`, however often it is asked for. */
  guard(subject: object, guard: Guard): void;
  /** Refuses the query unless these two queries of one column give values that compare exactly. */
  requireAlike(probes: readonly [Sql, Sql], broken: FluidError): void;
}

interface Gathered extends Scope {
  readonly tables: readonly UsedTable[];
  readonly guards: ReadonlyMap<object, Guard>;
  readonly probes: readonly Sql[];
  /** Throws where `requireAlike` is not met by the types of the probes. */
  confirm(types: ReadonlyMap<Sql, Storage>): void;
}

/** A query of one column, of an expression's type. */
export const probeOf = ({ sql: value, view }: Reading, { tableOf }: Scope): Sql =>
  sql`SELECT ${value} AS probed FROM ${tableOf(view)}`;

const familyOf = (storage: Storage | undefined): string | undefined =>
  storage?.kind === 'decimal' || storage?.kind === 'numeric' ? 'integer' : storage?.kind;

export function createScope(): Gathered {
  const tables: (UsedTable & { readonly columns: Set<Column> })[] = [];
  const guards = new Map<object, Guard>();
  const pairs = new Map<readonly [Sql, Sql], FluidError>();
  function tableFor(view: View): (typeof tables)[number] {
    const known = tables.find((each) => each.view === view);
    if (known) return known;
    const own = view.offer.dataset.name;
    const isTaken = tables.some((each) => each.name.toLowerCase() === own.toLowerCase());
    const table = { view, name: isTaken ? `${own}_${tables.length + 1}` : own, columns: new Set<Column>() };
    tables.push(table);
    return table;
  }
  return {
    tables,
    guards,
    get probes() {
      return [...pairs.keys()].flat();
    },
    tableOf: (view) => name(tableFor(view).name),
    use(reading) {
      for (const column of reading.columns) tableFor(reading.view).columns.add(column);
      return reading.sql;
    },
    guard: (subject, guard) => void guards.set(subject, guard),
    requireAlike: (probes, broken) => void pairs.set(probes, broken),
    confirm(types) {
      for (const [[one, other], broken] of pairs)
        if (familyOf(types.get(one)) !== familyOf(types.get(other))) throw broken;
    },
  };
}

// Several files as one dataset, whichever engine reads them.
import { FluidError } from '../../diagnostics/errors.js';
import { matchNames } from '../../model/names.js';
import type { Warning } from '../../model/results.js';
import { isNested, type Storage } from '../../model/storage.js';
import { listed } from '../../model/wording.js';
import type { SourceColumn } from '../../sql/source.js';
import { name } from '../../sql/sql.js';

const MAX_COLUMNS = 10_000;

interface Held {
  readonly name: string;
  readonly storage: Storage;
}

/** Files of one layout. */
interface Part<Column> {
  readonly files: readonly { readonly label: string }[];
  readonly columns: readonly Column[];
  readonly hasHeader: boolean;
}

export interface Named<Column> extends Part<Column> {
  /** By the contract's name where it declares the column. */
  readonly named: ReadonlyMap<string, Column & { readonly isPartition?: boolean }>;
}

/** A column in the file wins over one from its folders. */
export function nameColumns<Column extends Held, Own extends Part<Column>>(
  part: Own & Part<Column>,
  partitions: readonly Column[],
  declared: readonly string[],
): Own & Named<Column> {
  const named = new Map<string, Column & { isPartition?: boolean }>();
  for (const columns of [part.columns, partitions]) {
    const isPartition = columns !== part.columns;
    const matches = matchNames(
      declared,
      columns.map((column) => column.name),
    );
    const declaredAs = new Map(
      matches.flatMap((indexes, wanted) => indexes.map((index) => [index, declared[wanted]] as const)),
    );
    columns.forEach((column, index) => {
      const wanted = declaredAs.get(index);
      const key = wanted ?? column.name;
      if (!named.has(key)) named.set(key, { ...column, isPartition });
      else if (isPartition) return;
      else if (wanted === undefined) named.set(`${key} (column ${index + 1})`, { ...column, isPartition });
      else
        throw new FluidError(
          'ambiguous-input',
          `${part.files[0]?.label} has two columns that could be "${wanted}". Rename or remove one.`,
        );
    });
  }
  return { ...part, named };
}

/** Where files hold one column in different ways, it becomes text or JSON, which loses nothing. */
function commonStorage(storages: readonly Storage[]): Storage {
  const [first] = storages;
  if (first && storages.every((storage) => JSON.stringify(storage) === JSON.stringify(first))) return first;
  if (storages.some((storage) => storage.kind === 'json' || isNested(storage))) return { kind: 'json' };
  return { kind: 'text', origin: 'sheet' };
}

/** The columns of all the parts. The one at index 0 is to be selected as `_fluid_c0`. */
export function unifyColumns(parts: readonly Named<Held>[]): SourceColumn[] {
  const names = [...new Set(parts.flatMap((part) => [...part.named.keys()]))];
  if (names.length > MAX_COLUMNS)
    throw new FluidError('limit-exceeded', `The data has more than ${MAX_COLUMNS} columns.`);
  return names.map((each, index) => {
    const held = parts.flatMap((part) => part.named.get(each) ?? []);
    const storages = held.map(({ storage }) => storage);
    const storage = commonStorage(storages);
    return {
      name: each,
      sql: name(`_fluid_c${index}`),
      storage,
      ...(storage.kind === 'text' && storage !== storages[0] && { storages }),
      isPartition: held.every((column) => column.isPartition),
      isPartial: parts.some((part) => part.hasHeader && part.columns.length > 0 && !part.named.has(each)),
    };
  });
}

/** The declared columns that some files have and others lack. */
export function gaps(parts: readonly Named<Held>[], columns: readonly string[]): Omit<Warning, 'dataset'>[] {
  return columns.flatMap((column) => {
    const lacking = parts
      .filter((part) => part.hasHeader && !part.named.has(column))
      .flatMap((part) => part.files.map(({ label }) => label));
    const isPartial = lacking.length > 0 && parts.some((part) => part.named.has(column));
    return isPartial
      ? [{ code: 'absent-column', message: `${column} is not in ${listed(lacking, 3)}, so it is null there.` } as const]
      : [];
  });
}

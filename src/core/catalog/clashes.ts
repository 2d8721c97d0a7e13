// Contracts that build into one place, where each would add to the other's rows or replace them.
import type { Output } from './data-places.js';
import type { Table } from './repository.js';

export interface Clash {
  readonly table: Table;
  readonly output: Output;
  readonly message: string;
}

/** One for each table that builds where an earlier one does. */
export function clashesAmong(
  tables: readonly Table[],
  outputsOf: (table: Table) => readonly Output[] = ({ listing }) => listing?.outputs ?? [],
): Clash[] {
  const builders = new Map<string, Table>();
  return tables.flatMap((table) =>
    outputsOf(table).flatMap((output) => {
      // Each system gives its own value to a placeholder that is still open.
      const key = /(?<![${])\{\w+\}/.test(output.key) ? `${table.registry?.file} ${output.key}` : output.key;
      const first = builders.get(key) ?? table;
      builders.set(key, first);
      const message = `${first.file} and ${table.file} both build into ${output.label}. Give each a place of its own, or disable one.`;
      return first === table ? [] : [{ table, output, message }];
    }),
  );
}

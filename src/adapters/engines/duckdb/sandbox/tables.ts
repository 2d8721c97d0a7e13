// The rows are stored as text, and each column is given its type once all its values are known.
import type { DuckDBConnection } from '@duckdb/node-api';
import type { Storage } from '../../../../core/model/storage.js';
import { duckdbDialect } from '../../../../core/sql/duckdb/dialect.js';
import { failureOf } from './failure.js';
import type { TableShape } from './messages.js';
import { distinctNames, folded } from './names.js';
import { readingsOf, scaleOf } from './readings.js';

const { quoteName } = duckdbDialect;

const tableAt = (index: number): string => `_fluid_rows${index}`;

/** A table needs a column, even where all are withheld. */
const places = (count: number): number[] => Array.from({ length: Math.max(count, 1) }, (_, place) => place);

export async function createTables(connection: DuckDBConnection, tables: readonly TableShape[]): Promise<void> {
  for (const [index, { columns }] of tables.entries())
    await connection.run(
      `CREATE TABLE ${tableAt(index)} (${places(columns.length).map((place) => `c${place} VARCHAR`)})`,
    );
}

export async function appendRows(
  connection: DuckDBConnection,
  table: number,
  width: number,
  json: string,
): Promise<void> {
  // random() keeps the optimiser from parsing the rows itself, which takes it three times as long.
  await connection.run(
    `INSERT INTO ${tableAt(table)} SELECT ${places(width).map((place) => `cells[${place + 1}]`)}
     FROM (SELECT unnest(from_json_strict(CASE WHEN random() < 2 THEN $1 END, '[["VARCHAR"]]')) AS cells)`,
    [json],
  );
}

/** The first reading that every value fits. Where none does, the column stays text, which loses nothing. */
async function giveType(connection: DuckDBConnection, table: string, column: string, storage: Storage): Promise<void> {
  const measure = scaleOf(column, storage);
  const scale = measure && (await connection.runAndReadAll(`SELECT max(${measure}) FROM ${table}`)).value(0, 0);
  for (const { type, value } of readingsOf(column, storage, Number(scale ?? 0))) {
    try {
      await connection.run(`ALTER TABLE ${table} ALTER ${column} TYPE ${type} USING ${value}`);
      return;
    } catch (error) {
      if (failureOf(error).kind !== 'at-fault') throw error;
    }
  }
}

/** A name that several tables claim goes to the only one whose first name it is, or else to none. */
function ownNames(table: TableShape, tables: readonly TableShape[]): string[] {
  return table.names.filter((name, place) => {
    const isSame = (other: string): boolean => folded(other) === folded(name);
    const rivals = tables.filter((each) => each !== table && (place === 0 ? [each.names[0]] : each.names).some(isSame));
    return name !== '' && table.names.findIndex(isSame) === place && rivals.length === 0;
  });
}

/** Gives the names by which the tables are found. */
export async function finishTables(connection: DuckDBConnection, tables: readonly TableShape[]): Promise<string[]> {
  const found: string[] = [];
  for (const [index, table] of tables.entries()) {
    const { columns } = table;
    for (const [place, { storage }] of columns.entries())
      await giveType(connection, tableAt(index), `c${place}`, storage);
    const labels = distinctNames(
      places(columns.length).map((place) => columns[place]?.name || '_'),
      folded,
    );
    for (const name of ownNames(table, tables)) {
      await connection.run(`CREATE VIEW ${quoteName(name)} (${labels.map(quoteName)}) AS FROM ${tableAt(index)}`);
      found.push(name);
    }
  }
  return found;
}

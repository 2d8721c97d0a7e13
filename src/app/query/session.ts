// An engine on which each dataset can be read only as one reader sees it.
import type { Engine } from '../../api/engine.js';
import type { TextRow } from '../../api/sandbox.js';
import { createFrame, type Delivery, type Sizes } from '../../core/checks/frame.js';
import {
  columnsBeneath,
  datasetToRead,
  governedRows,
  losesOrder,
  unreadablePlace,
} from '../../core/checks/governed-rows.js';
import { cellText } from '../../core/checks/values/value.js';
import { FluidError, hasCode, interrupted } from '../../core/diagnostics/errors.js';
import { describeType } from '../../core/model/column-type.js';
import type { Column } from '../../core/model/contract.js';
import type { View } from '../../core/model/offer.js';
import type { Storage } from '../../core/model/storage.js';
import type { Dialect } from '../../core/sql/dialect.js';
import { printSql } from '../../core/sql/printer.js';
import { join, name, type Sql, sql } from '../../core/sql/sql.js';
import { isOutgrown } from '../check/attempt.js';
import { measureSizes } from '../check/check-on-engine.js';
import type { Location } from '../check/locate.js';
import type { Services } from '../services.js';
import { asSourceError } from './source-error.js';

/** The fewest decimals that a number in text is read with, so that its spelling does not hang on other rows. */
const LEAST_SCALE = 6;
const MAX_REMEMBERED = 200;

/** What a query calls a dataset, and which of its columns it needs. */
export interface Table {
  readonly view: View;
  readonly name: string;
  readonly columns: readonly Column[];
  readonly location: Location;
}

/** A query over tables, and the ORDER BY and LIMIT that follow it. They name its columns by `answerColumn`. */
export interface Statement {
  readonly tables: readonly Table[];
  readonly query: Sql;
  readonly tail?: Sql;
  /** How many of its columns are given, where the others serve only the tail. */
  readonly width?: number;
}

export const answerColumn = (index: number): Sql => name(`_fluid_a${index}`);

/** A table's rows or its first so many, in an order that tells nothing of what is hidden. */
export function rowsOf(table: Table, count?: number): Statement {
  const width = table.columns.length;
  const query = sql`SELECT * FROM ${name(table.name)}`;
  const limit = count === undefined ? sql`` : sql` LIMIT ${count}`;
  return losesOrder(table.view, table.columns)
    ? { tables: [table], query, width, tail: sql` ORDER BY ${answerColumn(width)}${limit}` }
    : { tables: [table], query: sql`${query}${limit}` };
}

export class Session {
  readonly #engine: Engine;
  readonly #stop: AbortController;
  readonly #deliveries: ReadonlyMap<object, Delivery>;
  readonly #types = new Map<string, Storage[]>();
  #sizes: Sizes | undefined;

  private constructor(engine: Engine, stop: AbortController, deliveries: ReadonlyMap<object, Delivery>) {
    this.#engine = engine;
    this.#stop = stop;
    this.#deliveries = deliveries;
  }

  /** The tables must be on one engine. */
  static async open(
    tables: readonly Table[],
    memoryLimit: string | undefined,
    signal: AbortSignal | undefined,
    services: Services,
  ): Promise<Session> {
    const address = tables[0]?.location.address ?? { engine: 'duckdb' };
    const stop = new AbortController();
    return stopping(stop, signal, async () => {
      const engine = await services
        .openEngine(address, { memoryLimit, signal: stop.signal })
        .catch((error: unknown) => Promise.reject(asSourceError(error)));
      try {
        const sources = await engine.open(tables.map(({ location }) => location.request));
        const deliveries = tables.map(({ view, location }, index): [object, Delivery] => {
          const source = sources[index] ?? { missing: location.dataset.name };
          if ('missing' in source)
            throw new FluidError('file-not-found', `The table ${source.missing} does not exist.`);
          const { settings } = location.request;
          return [view.offer, { dataset: datasetToRead(view), source, settings, dialect: engine.dialect }];
        });
        return new Session(engine, stop, new Map(deliveries));
      } catch (error) {
        await engine.close();
        throw asSourceError(error);
      }
    });
  }

  get dialect(): Dialect {
    return this.#engine.dialect;
  }

  get isOpen(): boolean {
    return !this.#stop.signal.aborted;
  }

  /** Work that the signal cancels. The session is then spent. */
  until<T>(signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
    return stopping(this.#stop, signal, work);
  }

  /** Refuses where the data lacks a column that the table reads, and that a query would take for all null. */
  requireColumns({ view, columns }: Table): void {
    const { source } = this.#deliveryOf(view);
    const absent = columnsBeneath(view, columns).find(
      ({ physicalName }) => source.hasHeader && !source.columns.some((each) => each.name === physicalName),
    );
    if (absent) throw unsound(view, `lacks ${called(view, absent)}`);
  }

  async typesOf(statement: Statement): Promise<Storage[]> {
    return (await this.#asText(statement)).types;
  }

  async rows(statement: Statement): Promise<{ types: Storage[]; rows: TextRow[] }> {
    return this.#explaining(statement, async () => {
      const { types, query } = await this.#asText(statement);
      return { types, rows: (await this.#engine.rows(query)).map(toTextRow) };
    });
  }

  /** The types come with the first batch, since reading the rows may show that numbers need more digits. */
  async stream(statement: Statement): Promise<{ types: Storage[]; rows: AsyncIterable<TextRow[]> }> {
    const { types, batches, first } = await this.#explaining(statement, async () => {
      const printed = await this.#asText(statement);
      const iterator = this.#engine.stream(printed.query)[Symbol.asyncIterator]();
      return { types: printed.types, batches: iterator, first: await iterator.next() };
    });
    const next = () => batches.next().catch((error: unknown) => Promise.reject(explained(error, statement)));
    async function* rows(): AsyncIterable<TextRow[]> {
      try {
        for (let batch = first; !batch.done; batch = await next()) yield batch.value.map(toTextRow);
      } finally {
        await batches.return?.();
      }
    }
    return { types, rows: rows() };
  }

  close(): Promise<void> {
    return this.#engine.close();
  }

  #deliveryOf({ offer }: View): Delivery {
    const delivery = this.#deliveries.get(offer);
    if (delivery === undefined) throw new TypeError(`${offer.dataset.name} is not open in this session.`);
    return delivery;
  }

  async #measure(): Promise<void> {
    const measured = await measureSizes(this.#engine, [...this.#deliveries.values()]);
    this.#sizes = new Map(
      [...measured].map(([column, size]): [Column, typeof size] => {
        if (size === 'double') return [column, size];
        const more = Math.max(0, Math.min(LEAST_SCALE - size.scale, 38 - size.precision));
        return [column, { precision: size.precision + more, scale: size.scale + more }];
      }),
    );
  }

  /** A server is slow to fail, so there the numbers in text are measured first. */
  async #governed({ tables, query }: Statement): Promise<Sql> {
    if (!this.#sizes && [...this.#deliveries.values()].some(({ source }) => source.isUnordered)) await this.#measure();
    const defined = tables.map(
      ({ view, name: own, columns }, index) =>
        sql`${name(own)} AS ${governedRows(view, columns, createFrame(this.#deliveryOf(view), this.#sizes), index)}`,
    );
    return sql`(WITH ${join(defined)} SELECT * FROM (${query}) AS asked)`;
  }

  /** The query that gives each value as text, and the types that the values had. */
  async #asText(statement: Statement): Promise<{ types: Storage[]; query: Sql }> {
    const governed = await this.#governed(statement);
    const typed = sql`SELECT * FROM ${governed} AS answer`;
    const key = printSql(typed, this.dialect);
    const types = this.#types.get(key) ?? (await this.#engine.describe(typed));
    if (this.#types.size >= MAX_REMEMBERED) this.#types.clear();
    this.#types.set(key, types);
    const names = types.map((_, index) => answerColumn(index));
    const given = types.slice(0, statement.width);
    const texts = given.map(
      (storage, index) => sql`${cellText({ sql: answerColumn(index), storage })} AS ${name(`_fluid_t${index}`)}`,
    );
    return {
      types: given,
      query: sql`SELECT ${join(texts)} FROM ${governed} AS answer(${join(names)})${statement.tail ?? sql``}`,
    };
  }

  async #explaining<T>(statement: Statement, work: () => Promise<T>): Promise<T> {
    try {
      return await work().catch(async (error: unknown) => {
        if (!isOutgrown(error)) throw error;
        await this.#measure();
        return work();
      });
    } catch (error) {
      throw explained(error, statement);
    }
  }
}

const toTextRow = (row: readonly unknown[]): TextRow => row.map((value) => (value === null ? null : String(value)));

async function stopping<T>(stop: AbortController, signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
  if (signal?.aborted) throw interrupted();
  const abort = (): void => stop.abort();
  signal?.addEventListener('abort', abort);
  return work().finally(() => signal?.removeEventListener('abort', abort));
}

const called = ({ sights }: View, column: Column): string =>
  sights.get(column)?.is === 'denied' ? 'a column' : `the column ${column.name}`;

function unsound({ offer }: View, problem: string): FluidError {
  return new FluidError(
    'unsound-data',
    `${offer.dataset.name} ${problem}, so the answer would be wrong. "fluid check" shows where.`,
  );
}

function explained(error: unknown, { tables }: Statement): unknown {
  const place = hasCode(error, 'query-failed') ? unreadablePlace(error.message) : undefined;
  const view = place && tables[place.table]?.view;
  if (view === undefined) return hasCode(error, 'query-failed') ? error : asSourceError(error);
  const column = view.offer.columns[place?.column ?? -1];
  return unsound(
    view,
    column
      ? `holds a value in ${called(view, column)} that is not ${describeType(column.type)}`
      : 'holds a row that cannot be read',
  );
}

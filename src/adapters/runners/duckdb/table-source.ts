// What the databases share: each stream is a table, and all are read as of one moment.
import type { RunContext, Stream } from '../../../api/runner.js';
import { FluidError, QueryError } from '../../../core/diagnostics/errors.js';
import { parseTypeName } from '../../../core/formats/type-names.js';
import { spellTable, type TableName } from '../../../core/model/address.js';
import type { ColumnType } from '../../../core/model/column-type.js';
import type { SourceField } from '../../../core/model/commit.js';
import { matchNames } from '../../../core/model/names.js';
import { listed } from '../../../core/model/wording.js';
import { forStreams, type LineageName, type SourceKind } from './source.js';
import { readSpool, type SpooledColumn } from './spool.js';

export type Candidates = readonly [TableName, ...TableName[]];

/** A window on the column at an index. Its bounds are safe to write into SQL, unless they are text. */
export interface Range {
  readonly index: number;
  readonly kind: 'time' | 'number' | 'text';
  readonly bounds: readonly { readonly operator: '>=' | '<='; readonly value: string }[];
}

export interface Table {
  readonly fields: readonly SourceField[];
  readonly cautions?: readonly string[];
  /** Writes at least the rows in the range to a spool. */
  spool(path: string, range: Range | undefined): Promise<readonly SpooledColumn[]>;
}

/** A connection on which every read sees the same moment. */
export interface Snapshot {
  /** The table that its address names, for a stream that has no name. */
  readonly table?: string | undefined;
  /** The first of the candidates that is there. `declared` are the contract's columns. */
  find(candidates: Candidates, declared: readonly string[]): Promise<Table | undefined>;
  /** Never rejects. */
  close(): Promise<void>;
}

export interface Database {
  readonly system: string;
  open(context: RunContext): Promise<Snapshot>;
  /** A table's name in lineage. `named` gives the stream's table, from the one that the address names. */
  nameOf(context: RunContext, named: (inAddress: string | undefined) => TableName): Promise<LineageName>;
}

const SHAPES = {
  time: /^(?!0)\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d:\d\d(?:\.\d+)?)?(?:Z|\+00(?::00)?)?$/,
  number: /^-?\d{1,40}(?:\.\d{1,20})?$/,
  text: /^[^\0]*$/,
};

/** A time loses what is below a microsecond, which no row of these databases has. */
function boundOf(value: string, kind: Range['kind']): string {
  return kind === 'time' ? value.replace('T', ' ').replace(/(?<=\.\d{6})\d+|Z$|\+00(:00)?$/g, '') : value;
}

function placeOf(name: string, among: readonly { readonly name: string }[]): number {
  const names = among.map((each) => each.name);
  return matchNames([name], names)[0]?.[0] ?? -1;
}

function declaredType(name: string, { columns }: Stream): ColumnType {
  return parseTypeName(columns[placeOf(name, columns)]?.type ?? '', 'unbounded')?.type ?? { kind: 'any' };
}

/** In a text for a column of bytes, the write path would take `\x41` for one byte. */
function carried(column: SpooledColumn, stream: Stream): SpooledColumn {
  return declaredType(column.name, stream).kind === 'binary' ? { ...column, carrier: 'BLOB' } : column;
}

/** What cannot be said for certain is left to the write path, which applies the window again. */
function rangeOf(stream: Stream, fields: readonly SourceField[]): Range | undefined {
  if (stream.window === undefined) return undefined;
  const { field, kind, from, to } = stream.window;
  const index = placeOf(field, fields);
  // The write path compares a UUID in lower case, and a number of a floating type once it is rounded.
  const type = declaredType(field, stream);
  if (index < 0 || type.kind === 'uuid' || (type.kind === 'number' && type.floatBits)) return undefined;
  const bounds = (
    [
      ['>=', from],
      ['<=', to],
    ] as const
  ).flatMap(([operator, value]) =>
    value !== undefined && SHAPES[kind].test(value) ? [{ operator, value: boundOf(value, kind) }] : [],
  );
  return bounds.length > 0 ? { index, kind, bounds } : undefined;
}

/** That a value lies in the range. */
export function within({ bounds }: Range, value: string, literal: (bound: string) => string): string {
  return `(${bounds.map((bound) => `${value} ${bound.operator} ${literal(bound.value)}`).join(' AND ')})`;
}

function candidatesOf(table: string, schemas: readonly string[]): Candidates {
  const [first = { table }, ...rest] = schemas.map((schema) => ({ schema, table }));
  const [, schema, own] = /^([^.]+)\.(.+)$/s.exec(table) ?? [];
  return own === undefined ? [first, ...rest] : [{ schema, table: own }, first, ...rest];
}

function nameOf({ name, isNamed }: Stream, table: string | undefined): string {
  return isNamed ? name : (table ?? name);
}

/** A view may fail on a value of any column that it reads, and no contract says which of those are personal. */
function withoutValue(error: unknown, system: string, { name }: Stream): unknown {
  if (!(error instanceof QueryError) || error.discreetly === undefined) return error;
  return new QueryError(
    `${system} failed on a row of ${name} (${error.discreetly}). Its message may quote a value; query it there to see it.`,
  );
}

export function tableSource({ system, open, nameOf: lineageName }: Database): SourceKind {
  async function forTables<T>(context: RunContext, work: (stream: Stream, table: Table) => Promise<T>): Promise<T[]> {
    const { source } = context;
    const snapshot = await open(context);
    return forStreams(context, async (stream) => {
      const candidates = candidatesOf(nameOf(stream, source.setting('table') ?? snapshot.table), source.schemas);
      const table = await snapshot.find(
        candidates,
        stream.columns.map(({ name }) => name),
      );
      if (table !== undefined) return work(stream, table);
      const sought = listed([...new Set(candidates.map(spellTable))]);
      throw new FluidError(
        'unknown-name',
        `${system} has no table ${sought} that this user can see. Check source.streams and connection.schemas.`,
      );
    }).finally(() => snapshot.close());
  }

  return {
    describe: ({ source: { written } }, stream) => `the ${system} table ${nameOf(stream, written.table)}`,
    dataset: (context, stream) =>
      lineageName(
        context,
        (table) => candidatesOf(nameOf(stream, context.source.setting('table') ?? table), context.source.schemas)[0],
      ),
    read: (context) =>
      forTables(context, async (stream, { fields, cautions = [], spool }) => {
        for (const caution of cautions) context.log('warn', caution);
        const path = context.scratchPath();
        const spooled = await spool(path, rangeOf(stream, fields)).catch((error: unknown) =>
          Promise.reject(withoutValue(error, system, stream)),
        );
        const columns = spooled.map((column) => carried(column, stream));
        return { stream, rows: { ...(await readSpool(path, columns)), fields } };
      }),
    fields: async (context) =>
      Object.fromEntries(await forTables(context, async ({ name }, { fields }) => [name, fields] as const)),
  };
}

// A delivery as one reader may see it. Every query for that reader stands on this relation, and can name nothing beneath it.
import type { Column, Dataset } from '../model/contract.js';
import type { View } from '../model/offer.js';
import type { Dialect } from '../sql/dialect.js';
import type { SourceColumn } from '../sql/source.js';
import {
  and,
  call,
  cast,
  choose,
  FALSE,
  isNotNull,
  isNull,
  isTrue,
  join,
  NULL,
  name,
  not,
  type Sql,
  sql,
  TRUE,
  text,
  when,
} from '../sql/sql.js';
import type { Frame, NamedColumn } from './frame.js';
import { enclose, mentions } from './own-sql.js';
import { anySpot } from './reach.js';
import { underSqlNames } from './sql-names.js';
import { orUnrunnable, Unrunnable } from './unrunnable.js';

const REDACTION = '[REDACTED-PII]';

/** Where a query that stopped with this message met a value that is not of its type. A malformed row has no column. */
export function unreadablePlace(message: string): { table: number; column: number | undefined } | undefined {
  const [, table, column] = /unreadable in table (\d+)(?: column (\d+))?/.exec(message) ?? [];
  return table === undefined ? undefined : { table: Number(table), column: column ? Number(column) : undefined };
}

const SEEN = name('_fluid_seen');
const PLACE = name('_fluid_place');

/** Types without the limits that change no value's meaning. A text that is too long is still that text. */
export function datasetToRead({ offer: { dataset, columns } }: View): Dataset {
  const loosened = columns.map(
    (column): Column => ({
      ...column,
      storedAs: undefined,
      type: column.type.kind === 'string' ? { kind: 'string' } : column.type,
    }),
  );
  return { ...dataset, columns: loosened, rules: [] };
}

/** The cell, where it is held as the contract's type and needs no reading. */
function asHeld({ type }: Column, { sql: cell, storage }: SourceColumn): Sql | undefined {
  switch (storage.kind) {
    case 'integer':
      return type.kind === 'integer' || type.kind === 'number' ? cell : undefined;
    case 'decimal':
    case 'numeric':
      return type.kind === 'number' ? cell : undefined;
    case 'float':
      return type.kind === 'number' && type.digits === undefined ? cell : undefined;
    case 'timestamp':
      if (type.kind !== 'timestamp') return undefined;
      if (storage.zoned) return storage.nanoseconds ? undefined : call('utcClock', cell);
      return type.defaultZone === undefined ? cell : undefined;
    case 'boolean':
    case 'date':
      return type.kind === storage.kind ? cell : undefined;
    default:
      return undefined;
  }
}

/** A value that cannot be read stops the query. As a null it would make a sum wrong without a word. */
const orStop = (value: Sql, isWrong: Sql, place: string): Sql =>
  isWrong === FALSE
    ? value
    : choose([
        [not(isWrong), value],
        [isNull(call('fail', text(`unreadable in ${place}`))), value],
      ]);

/** Some engines would round a sum of floats to 32 bits, or leave NaN out of a maximum. */
function readFloat(held: Sql, bits: number, { functions }: Dialect): { value: Sql; isWrong: Sql } {
  return {
    value: bits === 32 && functions.widened ? call('widened', held) : held,
    isWrong: functions.isNan ? isTrue(call('isNan', held)) : FALSE,
  };
}

function readCell(frame: Frame, named: readonly NamedColumn[], column: Column): { value: Sql; isWrong: Sql } {
  const cell = frame.source.columns.find((each) => each.name === column.physicalName);
  const held = cell && asHeld(column, cell);
  if (held && cell.storage.kind === 'float') return readFloat(held, cell.storage.bits, frame.dialect);
  if (held) return { value: held, isWrong: FALSE };
  const value = named.find((each) => each.column === column)?.sql ?? cast(NULL, 'text');
  const spot = anySpot(frame.reach(column));
  const parsed = orUnrunnable(() => spot.value().parsed);
  const isRead = parsed instanceof Unrunnable || parsed === spot.cell.sql;
  return { value, isWrong: isRead ? FALSE : isTrue(and(isNull(parsed), not(spot.isNull))) };
}

/**
 * Counting the rows that are alike brings them together, so their order would tell which hidden values are equal.
 * Where this is true, the relation has one more column, the last, by which to put them back.
 */
export function losesOrder({ sights }: View, wanted: readonly Column[]): boolean {
  return wanted.some((column) => {
    const sight = sights.get(column);
    return sight?.is === 'masked' && sight.mask.is === 'k_anonymity';
  });
}

/** The columns whose values the relation of `wanted` reads. */
export function columnsBeneath(view: View, wanted: readonly Column[]): Column[] {
  const maskOf = (column: Column): string | undefined => {
    const sight = view.sights.get(column);
    return sight?.is === 'masked' ? sight.mask.is : sight?.is;
  };
  const isAnonymised = losesOrder(view, wanted);
  return view.offer.columns.filter(
    (column) =>
      (wanted.includes(column) && !['redacted', 'denied', 'nullify'].includes(maskOf(column) ?? 'denied')) ||
      (isAnonymised && maskOf(column) === 'k_anonymity') ||
      view.rowFilters.some((where) => mentions(where, column)),
  );
}

/**
 * The rows that pass the view's filters, with the `wanted` columns under their names. `frame` is of `datasetToRead`,
 * and `table` is a number for `unreadablePlace` to give back.
 * Masks that take a key or work on text are not yet applied: that is done to the rows as they leave the engine.
 */
export function governedRows(view: View, wanted: readonly Column[], frame: Frame, table: number): Sql {
  const { source, dataset, dialect } = frame;
  const named = frame.namedColumns();
  const isFiltered = view.rowFilters.length > 0;
  const cells = columnsBeneath(view, wanted).map((column) => {
    const place = view.offer.columns.indexOf(column);
    const names = { held: name(`_fluid_held${place}`), wrong: name(`_fluid_wrong${place}`) };
    return {
      column,
      place: `table ${table} column ${place}`,
      ...names,
      ...readCell(frame, named, dataset.columns[place] ?? column),
    };
  });
  const forFilters = cells
    .filter(({ column }) => view.rowFilters.some((where) => mentions(where, column)))
    .flatMap((cell) => [cell.column.physicalName, cell.column.name].map((each) => ({ name: each, cell })));
  const read = [
    sql`0 AS _fluid_any`,
    ...cells.flatMap(({ value, isWrong, held, wrong }) => [sql`${value} AS ${held}`, sql`${isWrong} AS ${wrong}`]),
    ...underSqlNames(forFilters, dialect).map(
      ({ name: own, cell }) => sql`${orStop(cell.value, cell.isWrong, cell.place)} AS ${name(own)}`,
    ),
  ];
  const whole = source.malformed ? sql` WHERE ${orStop(TRUE, isNotNull(source.malformed), `table ${table}`)}` : sql``;
  const typed = sql`(SELECT ${join(read)} FROM ${frame.layers.over(source.relation, read)} AS delivered${whole})`;
  const passes = and(...view.rowFilters.map((where) => enclose(where, dataset)));
  const rows = isFiltered
    ? sql`(SELECT *, ${passes} AS ${SEEN} FROM ${typed} AS ${name(dataset.physicalName)}) AS judged WHERE ${SEEN}`
    : sql`${typed} AS typed`;

  // An engine may work out an expression before a filter. Of a hidden row it then sees only nulls, and cannot fail on them.
  function visible(column: Column): Sql {
    const cell = cells.find((each) => each.column === column);
    const value = cell ? orStop(cell.held, cell.isWrong === FALSE ? FALSE : cell.wrong, cell.place) : NULL;
    return isFiltered ? when(SEEN, value) : value;
  }
  const anonymised = view.offer.columns.flatMap((column) => {
    const sight = view.sights.get(column);
    return sight?.is === 'masked' && sight.mask.is === 'k_anonymity' ? [{ column, k: sight.mask.k }] : [];
  });
  function shown(column: Column): Sql {
    const sight = view.sights.get(column);
    if (sight?.is === 'clear') return visible(column);
    if (sight?.is !== 'masked') return cast(text(REDACTION), 'text');
    if (sight.mask.is === 'nullify') return cast(NULL, 'text');
    if (sight.mask.is !== 'k_anonymity') return visible(column);
    const alike = sql`count(*) OVER (PARTITION BY ${join(anonymised.map((each) => visible(each.column)))})`;
    return when(sql`${alike} >= ${Math.max(...anonymised.map(({ k }) => k))}`, visible(column));
  }
  const selected = wanted.map((column) => sql`${shown(column)} AS ${name(column.name)}`);
  if (losesOrder(view, wanted)) {
    const place = sql`count(*) OVER (ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)`;
    return sql`(SELECT ${join([...selected, PLACE])} FROM (SELECT *, ${place} AS ${PLACE} FROM ${rows}) AS placed)`;
  }
  return sql`(SELECT ${join(selected.length > 0 ? selected : [sql`0 AS _fluid_any`])} FROM ${rows})`;
}

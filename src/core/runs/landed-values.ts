// A delivery's values in the types in which they land.
import { createFrame, type Delivery, type Frame, type Sizes } from '../checks/frame.js';
import { readsWrongType } from '../checks/measure.js';
import { anySpot } from '../checks/reach.js';
import { startsWith } from '../checks/values/nested.js';
import { readValue } from '../checks/values/read-value.js';
import type { LandedColumn } from '../model/commit.js';
import type { Column, Dataset } from '../model/contract.js';
import { isNested, type Storage } from '../model/storage.js';
import { duckdbDialect } from '../sql/duckdb/dialect.js';
import { castTo } from '../sql/duckdb/types.js';
import type { Source } from '../sql/source.js';
import { and, call, cast, choose, FALSE, isNotNull, join, name, or, type Sql, sql, text, toJson } from '../sql/sql.js';
import { isSameStorage, typeOfStorage } from './landed-types.js';

/** A frame whose decimals are read at their own size, and not at a guess. A contract's SQL needs the `measured` ones. */
export function landingFrame(delivery: Omit<Delivery, 'dialect'>, measured?: Sizes): Frame {
  const sizes = delivery.dataset.columns.flatMap((column) =>
    column.type.kind === 'number' && column.type.digits ? [[column, column.type.digits] as const] : [],
  );
  return createFrame({ ...delivery, dialect: duckdbDialect }, new Map([...sizes, ...(measured ?? [])]));
}

/** JSON as text, without the quotes that its long numbers did not have in the delivered document. */
function withBareNumbers(json: Sql, document: Sql): Sql {
  const spelled = cast(json, 'text');
  return sql`list_reduce(regexp_extract_all(${spelled}, '"[-0-9][-+0-9.eE]{16,}"'),
    lambda _t, _q: CASE WHEN contains(${document}, _q) IS FALSE THEN replace(_t, _q, _q[2:-2]) ELSE _t END, ${spelled})`;
}

/** JSON with a null for each field that a struct has gained, since a cast wants them all. It still refuses any other. */
function withAllFields(json: Sql, storage: Storage, depth = 0): Sql {
  const is = (type: string): Sql => sql`json_type(${json}) = ${text(type)}`;
  if (storage.kind === 'list') {
    const item = name(`_fluid_item${depth}`);
    const filled = withAllFields(item, storage.item, depth + 1);
    if (filled === item) return json;
    return choose(
      [[is('ARRAY'), sql`to_json(list_transform(CAST(${json} AS JSON[]), lambda ${item}: ${filled}))`]],
      json,
    );
  }
  if (storage.kind !== 'struct') return json;
  const keys = storage.fields.map((field) => text(field.name));
  const members = storage.fields.map((field) => {
    const key = text(field.name);
    return sql`${key}, ${withAllFields(call('jsonField', json, key), field.storage, depth)}`;
  });
  const hasNoOther = sql`list_has_all([${join(keys)}], json_keys(${json}))`;
  return choose([[and(is('OBJECT'), hasNoOther), sql`json_object(${join(members)})`]], json);
}

/** Null where the cell is null or of the wrong type. */
export function landedValue(frame: Frame, column: Column, { storage }: LandedColumn): Sql {
  const spot = anySpot(frame.reach(column));
  const value = spot.value();
  const { document } = frame.source;
  if (document && spot.cell.storage.kind === 'json') {
    if (storage.kind === 'json') return castTo(withBareNumbers(value.parsed, document), storage);
    if (column.type.kind === 'any')
      return choose([[startsWith(spot.cell.sql, '{', '['), withBareNumbers(spot.cell.sql, document)]], value.canonical);
  }
  // To a rule, JSON's own `null` is no value. To the readers of a column of JSON it is one.
  if (storage.kind === 'json' && column.type.kind === 'json' && spot.cell.storage.kind === 'json') {
    const { stored, native } = frame.source.columns.find((cell) => cell.name === column.physicalName) ?? {};
    const whole = stored ?? native;
    if (whole) return castTo(whole, storage);
  }
  if (storage.kind === 'text') return column.type.kind === 'string' ? value.parsed : value.canonical;
  if (storage.kind === 'timestamp' && storage.nanoseconds && value.nanos)
    return sql`make_timestamp_ns(${cast(value.nanos, 'bigint')})`;
  // In text, bytes are as DuckDB spells them, such as `\x00`. Text that is not so stands for its own UTF-8.
  if (storage.kind === 'binary' && spot.cell.storage.kind !== 'binary')
    return sql`coalesce(TRY_CAST(${value.parsed} AS BLOB), encode(${value.parsed}))`;
  // The JSON that rules see has its long numbers in quotes, so a document that came as text lands from that text.
  if (storage.kind === 'json' && spot.cell.storage.kind === 'text')
    return castTo(choose([[isNotNull(value.parsed), spot.cell.sql]]), storage);
  if (value.nested && !isSameStorage(value.nested, storage))
    return castTo(
      withAllFields(isNested(value.nested) ? toJson(value.parsed, value.nested) : value.parsed, storage),
      storage,
    );
  const { type } = column;
  if (type.kind === 'number' && type.digits && spot.context.size !== type.digits)
    return castTo(readValue(spot.cell, type, { ...spot.context, size: type.digits }).typed, storage);
  return castTo(value.typed, storage);
}

/** A column that no contract declares. */
export function plainColumn(own: string, type: Column['type'] = { kind: 'any' }): Column {
  return { name: own, physicalName: own, label: own, role: 'field', type, sensitive: false, children: [], at: [] };
}

/** Rows that a sink holds, as a relation of these columns. A value that does not fit stops the query, and is not lost. */
export function typedRows(
  held: Source,
  columns: readonly LandedColumn[],
  dataset: Dataset,
  also: readonly Sql[] = [],
): Sql {
  const plain = columns.map((column) => plainColumn(column.name, typeOfStorage(column.storage)));
  const frame = landingFrame({ dataset: { ...dataset, columns: plain, rules: [] }, source: held, settings: {} });
  const values = columns.flatMap((landed, index) => {
    const column = plain[index];
    if (column === undefined) return [];
    const isUnfit = or(readsWrongType(frame, [column]), held.malformed ? isNotNull(held.malformed) : FALSE);
    const message = `${dataset.name} holds a row that cannot be read, or whose ${landed.name} is not of its type. Run fluid check, or load it again with --full-refresh.`;
    const value = landedValue(frame, column, landed);
    return [
      sql`${isUnfit === FALSE ? value : choose([[isUnfit, call('fail', text(message))]], value)} AS ${name(landed.name)}`,
    ];
  });
  return sql`(SELECT ${join([...values, ...also])} FROM ${frame.layers.over(held.relation, values)} AS held)`;
}

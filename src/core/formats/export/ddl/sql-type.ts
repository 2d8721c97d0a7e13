// A column's type in a dialect. What of it the type cannot hold stays open in the ledger, for a CHECK to settle.
import type { ColumnType, NumberType, TemporalType } from '../../../model/column-type.js';
import type { Column } from '../../../model/contract.js';
import { covers, digitsOf, fieldsOf, isInstant, memberOf, spanOf } from '../held-type.js';
import type { Ledger } from '../ledger.js';
import { physicalNames } from '../names.js';
import type { Dialect } from './dialect.js';

export interface Writing {
  readonly dialect: Dialect;
  readonly ledger: Ledger;
  /** What follows the type of a struct's field. */
  readonly annotate?: ((field: SqlColumn) => string) | undefined;
}

export interface SqlType {
  readonly sql: string;
  /** What SQL can do with its values. */
  readonly holds: 'text' | 'exact' | 'float' | 'scalar' | 'array' | 'nested';
  readonly fields?: readonly SqlColumn[];
}

export interface SqlColumn extends SqlType {
  readonly column: Column;
  readonly name: string;
}

export function sqlColumns(columns: readonly Column[], writing: Writing): SqlColumn[] {
  return physicalNames(columns, writing.dialect.columnNames, writing.ledger).map(([column, name]) => ({
    ...sqlType(column, writing),
    column,
    name,
  }));
}

function sqlType(column: Column, writing: Writing): SqlType {
  const written = chosen(column, writing.ledger.about(column).type, writing);
  writing.ledger.keep(column, 'type');
  return written;
}

function chosen(column: Column, type: ColumnType, writing: Writing): SqlType {
  const { dialect, ledger } = writing;
  const { types } = dialect;
  const instead = (sql: string, holds: SqlType['holds'], remark = ''): SqlType => {
    ledger.lose('approximated', column, 'type', `became ${sql}${remark}`);
    return { sql, holds };
  };
  const own = (sql: string | undefined, holds: SqlType['holds']): SqlType =>
    sql === undefined ? instead(types.text, holds) : { sql, holds };

  switch (type.kind) {
    case 'any':
      return /^(variant|super)$/i.test(column.typeName ?? '') ? own(types.json, 'nested') : instead(types.text, 'text');
    case 'boolean':
    case 'uuid':
      return types[type.kind] ? own(types[type.kind], 'scalar') : instead(types.text, 'text');
    case 'json':
      return own(types.json, 'nested');
    case 'string':
    case 'binary': {
      const [plain, holds] =
        type.kind === 'string' ? ([types.text, 'text'] as const) : ([types.binary, 'scalar'] as const);
      const [name, most = 0] = types.sized?.[type.kind] ?? [];
      const promised = type.kind === 'string' ? ledger.about(column).maxLength : undefined;
      const length = Math.min(type.maxLength ?? Infinity, promised ?? Infinity);
      if (length < 1 || length > most) return { sql: plain, holds };
      ledger.keep(column, 'type.maxLength', ...(promised === undefined ? [] : (['maxLength'] as const)));
      return { sql: `${name}(${length})`, holds };
    }
    case 'integer': {
      const span = spanOf(type.width, ledger.about(column));
      const [name, room] = types.integers.find(([, each]) => covers(each, span)) ?? [];
      if (room && covers(span, room)) ledger.keep(column, 'type.width');
      const sql = name ?? types.decimal({ precision: digitsOf(span), scale: 0 });
      if (sql && !span.isOpen) return { sql, holds: 'exact' };
      return instead(sql ?? `${types.decimal({ precision: 38, scale: 0 })}`, 'exact', ', which holds fewer digits');
    }
    case 'number':
      return numberType(column, type, writing) ?? instead(types.double, 'float', ', which keeps about 15 digits');
    case 'date':
    case 'time':
    case 'timestamp':
      return own(timeType(column, type, writing), 'scalar');
    case 'object':
    case 'array':
    case 'map':
      return (
        nestedType(column, type.kind, writing) ??
        instead(types.loose?.[type.kind] ?? types.json ?? types.text, 'nested')
      );
  }
}

function numberType(
  column: Column,
  { digits, floatBits }: NumberType,
  { dialect, ledger }: Writing,
): SqlType | undefined {
  const { decimal, exact, float, double } = dialect.types;
  if (digits === undefined && floatBits !== undefined) {
    if (floatBits === 64 || float) ledger.keep(column, 'type.floatBits');
    return { sql: (floatBits === 32 && float) || double, holds: 'float' };
  }
  const sql = digits ? decimal(digits) : exact;
  // Where no decimal has room for them, the loss of the type tells of the digits.
  ledger.keep(column, 'type.digits');
  return sql === undefined ? undefined : { sql, holds: 'exact' };
}

function timeType(
  column: Column,
  { kind, fractionDigits }: TemporalType,
  { dialect, ledger }: Writing,
): string | undefined {
  if (kind === 'date') return 'DATE';
  const { instant, wallClock, time, zonedTime, fractionDigits: most } = dialect.types;
  const promises = ledger.about(column);
  const moment = isInstant(column, promises) ? instant : wallClock;
  const name = kind === 'time' ? (promises.hasZone ? zonedTime : time) : moment;
  if (name === undefined) return undefined;
  ledger.lose('approximated', column, 'hasZone', `became ${name}, which takes a value with or without an offset`);
  const isSized = fractionDigits !== undefined && most !== undefined && fractionDigits <= most;
  if (isSized || fractionDigits === 6) ledger.keep(column, 'type.fractionDigits');
  return isSized ? `${name}(${fractionDigits})` : name;
}

function nestedType(column: Column, kind: 'object' | 'array' | 'map', writing: Writing): SqlType | undefined {
  const { dialect, annotate } = writing;
  if (kind === 'object') {
    if (dialect.struct === undefined || fieldsOf(column).length === 0) return undefined;
    const fields = sqlColumns(fieldsOf(column), writing);
    const sql = dialect.struct(
      fields.map((field) => [dialect.quote(field.name), field.sql + (annotate?.(field) ?? '')]),
    );
    return { sql, holds: 'nested', fields };
  }
  if (kind === 'map') {
    const [key, value] = [memberOf(column, 'key'), memberOf(column, 'value')];
    const sql = key && value && dialect.map?.(sqlType(key, writing).sql, sqlType(value, writing).sql);
    return sql === undefined ? undefined : { sql, holds: 'nested' };
  }
  const item = memberOf(column, 'item');
  if (!item || !dialect.array || dialect.array.refuses.includes(item.type.kind)) return undefined;
  return { sql: dialect.array.of(sqlType(item, writing).sql), holds: 'array' };
}

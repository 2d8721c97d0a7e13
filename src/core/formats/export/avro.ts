import { type ColumnType, type Digits, integerRange } from '../../model/column-type.js';
import type { Column, Contract } from '../../model/contract.js';
import type { Mapping } from '../../model/document.js';
import { printJson } from '../yaml/print.js';
import { covers, digitsOf, fieldsOf, isInstant, LONG, memberOf, spanOf } from './held-type.js';
import { datasetsOf, type Ledger } from './ledger.js';
import { isPlainName, nameGiver, physicalNames, plainName } from './names.js';

const INT = integerRange({ signed: true, bits: 32 });
const PRIMITIVES = ['null', 'boolean', 'int', 'long', 'float', 'double', 'bytes', 'string'];
/** A union tells its branches apart by the words for types, and avsc finds the inherited names already taken. */
const TYPE_NAMES = {
  legal: plainName,
  reserved: [
    ...PRIMITIVES,
    'array',
    'map',
    'record',
    'enum',
    'fixed',
    'union',
    ...Object.getOwnPropertyNames(Object.prototype),
  ],
};
/** No record in JavaScript can have a field of that name. */
const FIELD_NAMES = { legal: plainName, reserved: ['__proto__'] };

interface Writing {
  readonly ledger: Ledger;
  /** Records and enums share one space of names in a file. */
  readonly typeName: (wanted: string) => string;
}

export function writeAvro(contract: Contract, ledger: Ledger): string {
  const writing = { ledger, typeName: nameGiver(TYPE_NAMES) };
  const records = physicalNames(datasetsOf(contract), TYPE_NAMES, ledger, writing.typeName).map(([dataset, name]) => {
    const fields = fieldSchemas(dataset.columns, name, writing);
    const key = ledger.promisesOf(dataset).key.map((part) => fields[dataset.columns.indexOf(part)]?.name);
    const hasKey = key.length > 0 && !key.includes(undefined);
    if (hasKey) ledger.lose('carried', dataset, 'key', 'is in the attribute primaryKey, which Avro does not enforce');
    ledger.keep(dataset, 'description');
    return { type: 'record', name, doc: dataset.description, primaryKey: hasKey ? key : undefined, fields };
  });
  return printJson(records.length === 1 ? records[0] : records);
}

function fieldSchemas(columns: readonly Column[], record: string, writing: Writing): Mapping[] {
  const { ledger } = writing;
  return physicalNames(columns, FIELD_NAMES, ledger).map(([column, name]) => {
    const type = columnSchema(column, `${record}_${name}`, writing);
    const allowedValues = symbolsOf(column, ledger) ? undefined : ledger.about(column).values;
    if (allowedValues)
      ledger.lose('carried', column, 'values', 'is in the attribute allowedValues, which Avro does not enforce');
    ledger.keep(column, 'description');
    return {
      name,
      type,
      default: ledger.about(column).required ? undefined : null,
      doc: column.description,
      allowedValues,
    };
  });
}

function symbolsOf(column: Column, ledger: Ledger): readonly string[] | undefined {
  const { type, values = [] } = ledger.about(column);
  return type.kind === 'string' && values.length > 0 && values.every(isPlainName) ? values : undefined;
}

function columnSchema(column: Column, path: string, writing: Writing): unknown {
  const { type, required } = writing.ledger.about(column);
  const schema = typeSchema(column, type, path, writing);
  writing.ledger.keep(column, 'type', 'required');
  return required ? schema : ['null', schema];
}

function typeSchema(column: Column, type: ColumnType, path: string, writing: Writing): Mapping | string {
  const { ledger, typeName } = writing;
  const instead = (name: string, remark = ''): string => {
    ledger.lose('approximated', column, 'type', `became ${name}${remark}`);
    return name;
  };
  const decimal = (digits: Digits): Mapping => ({ type: 'bytes', logicalType: 'decimal', ...digits });
  const member = (role: 'item' | 'value'): unknown => {
    const found = memberOf(column, role);
    return found ? columnSchema(found, `${path}_${role}`, writing) : ['null', instead('string', ' in each member')];
  };
  switch (type.kind) {
    case 'any':
    case 'json':
      return instead('string');
    case 'boolean':
      return 'boolean';
    case 'binary':
      return 'bytes';
    case 'uuid':
      return { type: 'string', logicalType: 'uuid' };
    case 'string': {
      const symbols = symbolsOf(column, ledger);
      if (symbols) ledger.keep(column, 'values');
      return symbols ? { type: 'enum', name: typeName(path), symbols } : 'string';
    }
    case 'integer': {
      const span = spanOf(type.width, ledger.about(column));
      if ([INT, LONG].some((room) => covers(room, span) && covers(span, room))) ledger.keep(column, 'type.width');
      if (!covers(LONG, span)) {
        if (span.isOpen) instead('a decimal', ', which holds fewer digits');
        return decimal({ precision: digitsOf(span), scale: 0 });
      }
      if (span.isOpen) return instead('long', ', which holds fewer digits');
      return covers(INT, span) ? 'int' : 'long';
    }
    case 'number':
      ledger.keep(column, type.digits ? 'type.digits' : 'type.floatBits');
      if (type.digits) return decimal(type.digits);
      return type.floatBits
        ? { 32: 'float', 64: 'double' }[type.floatBits]
        : instead('double', ', which keeps about 15 digits');
    case 'date':
      return { type: 'int', logicalType: 'date' };
    case 'time':
    case 'timestamp': {
      const unit = type.fractionDigits === 3 ? 'millis' : 'micros';
      if (type.fractionDigits === 3 || type.fractionDigits === 6) ledger.keep(column, 'type.fractionDigits');
      if (type.kind === 'time') return { type: unit === 'millis' ? 'int' : 'long', logicalType: `time-${unit}` };
      ledger.keep(column, 'hasZone');
      return {
        type: 'long',
        logicalType: `${isInstant(column, ledger.about(column)) ? '' : 'local-'}timestamp-${unit}`,
      };
    }
    case 'array':
      return { type: 'array', items: member('item') };
    case 'map': {
      const key = memberOf(column, 'key');
      if (key?.type.kind === 'string') ledger.keep(key, 'type', 'required');
      return { type: 'map', values: member('value') };
    }
    case 'object': {
      if (fieldsOf(column).length === 0) return instead('string');
      const name = typeName(path);
      return { type: 'record', name, fields: fieldSchemas(fieldsOf(column), name, writing) };
    }
  }
}

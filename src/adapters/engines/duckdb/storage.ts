import { type DuckDBType, DuckDBTypeId } from '@duckdb/node-api';
import type { Storage } from '../../../core/model/storage.js';

const integer = (signed: boolean, bits: number): Storage => ({ kind: 'integer', width: { signed, bits } });
const timestamp = (zoned: boolean, nanoseconds = false): Storage => ({ kind: 'timestamp', zoned, nanoseconds });

const PLAIN: Partial<Record<DuckDBTypeId, Storage>> = {
  [DuckDBTypeId.BOOLEAN]: { kind: 'boolean' },
  [DuckDBTypeId.TINYINT]: integer(true, 8),
  [DuckDBTypeId.SMALLINT]: integer(true, 16),
  [DuckDBTypeId.INTEGER]: integer(true, 32),
  [DuckDBTypeId.BIGINT]: integer(true, 64),
  [DuckDBTypeId.HUGEINT]: integer(true, 128),
  [DuckDBTypeId.UTINYINT]: integer(false, 8),
  [DuckDBTypeId.USMALLINT]: integer(false, 16),
  [DuckDBTypeId.UINTEGER]: integer(false, 32),
  [DuckDBTypeId.UBIGINT]: integer(false, 64),
  [DuckDBTypeId.UHUGEINT]: integer(false, 128),
  [DuckDBTypeId.FLOAT]: { kind: 'float', bits: 32 },
  [DuckDBTypeId.DOUBLE]: { kind: 'float', bits: 64 },
  [DuckDBTypeId.DATE]: { kind: 'date' },
  [DuckDBTypeId.TIMESTAMP]: timestamp(false),
  [DuckDBTypeId.TIMESTAMP_S]: timestamp(false),
  [DuckDBTypeId.TIMESTAMP_MS]: timestamp(false),
  [DuckDBTypeId.TIMESTAMP_NS]: timestamp(false, true),
  [DuckDBTypeId.TIMESTAMP_TZ]: timestamp(true),
  [DuckDBTypeId.BLOB]: { kind: 'binary' },
};

export function storageOf(type: DuckDBType): Storage {
  switch (type.typeId) {
    case DuckDBTypeId.VARCHAR:
      return type.alias === 'JSON' ? { kind: 'json' } : { kind: 'text', origin: 'string' };
    case DuckDBTypeId.DECIMAL:
      return { kind: 'decimal', digits: { precision: type.width, scale: type.scale } };
    case DuckDBTypeId.LIST:
    case DuckDBTypeId.ARRAY:
      return { kind: 'list', item: storageOf(type.valueType) };
    case DuckDBTypeId.MAP:
      return { kind: 'map', key: storageOf(type.keyType), value: storageOf(type.valueType) };
    case DuckDBTypeId.STRUCT:
      return {
        kind: 'struct',
        fields: type.entryNames.map((name) => ({ name, storage: storageOf(type.typeForEntry(name)) })),
      };
    default:
      return PLAIN[type.typeId] ?? { kind: 'other', name: type.toString() };
  }
}

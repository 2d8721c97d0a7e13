import { type ColumnType, describeType, integerRange, isTemporal, type NumberType } from '../../model/column-type.js';
import type { Column } from '../../model/contract.js';
import { BOTH, CONSUMER, type ColumnRule, NOBODY, type Pair, PRODUCER, wasAndIs } from '../rule.js';

/** Whether each type holds every value of the other. Lengths are `limits`'s to compare. */
interface Overlap {
  readonly holdsOld: boolean;
  readonly addsNone: boolean;
}

const SAME: Overlap = { holdsOld: true, addsNone: true };
const APART: Overlap = { holdsOld: false, addsNone: false };
const EXACT = /dec|numeric|money/i;
const ZONED = /(?<!n)tz|with (local )?time zone|offset/i;

export const columnType: ColumnRule = function* ({ before: { column: before }, after: { column: after } }) {
  const [was, is] = [nameOf(before), nameOf(after)];
  const overlaps = [overlapOf(declaredTypes(before, after)), storageOverlap(before, after)];
  const holdsOld = overlaps.every((each) => each.holdsOld);
  const addsNone = overlaps.every((each) => each.addsNone);
  const common = { before: was, after: is };
  if (holdsOld && addsNone) {
    const isRespelt =
      before.children.length === 0 &&
      before.typeName &&
      after.typeName &&
      stem(before.typeName) !== stem(after.typeName);
    if (isRespelt)
      yield {
        ...common,
        kind: 'type_respelled',
        description: `type ${wasAndIs(was, is)}, which holds the same values`,
      };
  } else if (before.type.kind === after.type.kind && (holdsOld || addsNone)) {
    const way = holdsOld ? 'widened' : 'narrowed';
    yield {
      ...common,
      kind: `type_${way}`,
      description: `type ${way} from ${was} to ${is}`,
      breaks: holdsOld ? NOBODY : PRODUCER,
    };
  } else {
    const breaks = holdsOld ? CONSUMER : before.type.kind === 'any' && addsNone ? PRODUCER : BOTH;
    yield { ...common, kind: 'type_changed', description: `type ${wasAndIs(was, is)}`, breaks };
  }
};

const isFloat = ({ type }: Column): boolean => type.kind === 'number' && type.floatBits !== undefined;
const stem = (typeName: string): string => typeName.replace(/\(.*\)|\s/g, '').toLowerCase();

function nameOf({ type, typeName }: Column): string {
  const zone = isTemporal(type) && type.defaultZone !== undefined ? ` in ${type.defaultZone}` : '';
  const hasOptions = (isTemporal(type) && (type.format ?? type.defaultZone) !== undefined) || typeName === undefined;
  return hasOptions ? describeType(type).replace(/^an? /, '') + zone : `${typeName}`;
}

/** FLUID's `INT` has no limit in a check, but whoever changes it to or from `BIGINT` means 32 bits. */
function declaredTypes(before: Column, after: Column): Pair<ColumnType> {
  const isPlainInt = ({ type, typeName = '' }: Column): boolean =>
    type.kind === 'integer' && !type.width && /^int(eger)?$/i.test(typeName);
  const isBig = ({ type }: Column): boolean => type.kind === 'integer' && (type.width?.bits ?? 0) >= 64;
  const declared = (column: Column, other: Column): ColumnType =>
    isPlainInt(column) && isBig(other) ? { kind: 'integer', width: { signed: true, bits: 32 } } : column.type;
  return { before: declared(before, after), after: declared(after, before) };
}

/** What only the database's name for the type shows. */
function storageOverlap(before: Column, after: Column): Overlap {
  if (before.storedAs || after.storedAs)
    return overlapOf({ before: before.storedAs ?? before.type, after: after.storedAs ?? after.type });
  if (!before.typeName || !after.typeName || before.type.kind !== after.type.kind) return SAME;
  if (
    before.type.kind === 'number' &&
    EXACT.test(before.typeName) !== EXACT.test(after.typeName) &&
    [before, after].some(isFloat)
  )
    return APART;
  if (before.type.kind === 'any') return before.typeName.toLowerCase() === after.typeName.toLowerCase() ? SAME : APART;
  return isTemporal(before.type) && ZONED.test(before.typeName) !== ZONED.test(after.typeName) ? APART : SAME;
}

function overlapOf({ before, after }: Pair<ColumnType>): Overlap {
  return { holdsOld: holds(after, before), addsNone: holds(before, after) };
}

function holds(wide: ColumnType, narrow: ColumnType): boolean {
  if (wide.kind === 'any' || (wide.kind === 'string' && narrow.kind === 'uuid')) return true;
  if (wide.kind === 'integer' && narrow.kind === 'integer') {
    const [outer, inner] = [wide, narrow].map(({ width }) => integerRange(width ?? { signed: true, bits: 64 }));
    return outer !== undefined && inner !== undefined && outer.min <= inner.min && outer.max >= inner.max;
  }
  if (wide.kind === 'number' && narrow.kind === 'integer') return wide.digits === undefined && wide.floatBits !== 32;
  if (wide.kind === 'number' && narrow.kind === 'number') return holdsNumber(wide, narrow);
  if (isTemporal(wide) && isTemporal(narrow)) {
    const isSpeltAlike = wide.format === narrow.format && wide.defaultZone === narrow.defaultZone;
    const isKin = wide.kind === narrow.kind || (wide.kind === 'timestamp' && narrow.kind === 'date');
    return isSpeltAlike && isKin && (wide.fractionDigits ?? 9) >= (narrow.fractionDigits ?? 9);
  }
  return wide.kind === narrow.kind;
}

function holdsNumber({ digits, floatBits }: NumberType, narrow: NumberType): boolean {
  // A float does not hold a decimal exactly.
  if (digits === undefined)
    return floatBits === undefined || (narrow.digits === undefined && floatBits >= (narrow.floatBits ?? 64));
  if (narrow.digits === undefined) return false;
  return (
    digits.scale >= narrow.digits.scale &&
    digits.precision - digits.scale >= narrow.digits.precision - narrow.digits.scale
  );
}

// Why a value that looks right to a person was refused, and the setting that would accept it.
// A hint never repeats the value, which may be sensitive.
import { type ColumnType, integerRange, isTemporal, type TemporalType } from '../model/column-type.js';
import type { Column } from '../model/contract.js';
import { parseDecimal } from '../model/decimal.js';
import { foldName } from '../model/names.js';
import type { Demand } from '../model/rule.js';
import type { ReadSettings } from '../model/server.js';
import { guessFormats } from './guess-formats.js';

const NULL_WORD = /^(n\/?a|#n\/a|null|none|nil|nan|nat|\\n|-+|\?)$/i;

export function hintFor(demand: Demand, column: Column, value: string, settings: ReadSettings): string | undefined {
  if (!['type', 'enum', 'pattern', 'format', 'size', 'relationship'].includes(demand.is)) return undefined;
  if (value !== value.trim() && !settings.trim) return 'It has spaces around it. In CSV and xlsx, --trim removes them.';
  if (NULL_WORD.test(value) && column.role === 'field')
    return `If that stands for no value in CSV or xlsx, name it with --null-value.`;
  if (demand.is === 'enum' && demand.values.some((listed) => foldName(listed) === foldName(value))) {
    return 'It differs from a listed value only in case, spacing or Unicode form. List this spelling too, or mend the data.';
  }
  return demand.is === 'type' ? typeHint(column.type, value, settings) : undefined;
}

function typeHint(type: ColumnType, value: string, settings: ReadSettings): string | undefined {
  if (/^#[A-Z/0]+[!?]$/.test(value)) return 'It is the error of a spreadsheet formula.';
  if (type.kind !== 'string' && /(?![0-9])\p{Nd}/u.test(value))
    return 'Its digits are not the ASCII 0 to 9. Deliver those, or declare a string.';
  if (isTemporal(type)) return timeHint(type, value);
  if (type.kind === 'integer' || type.kind === 'number') return numberHint(type, value, settings);
  if (type.kind === 'boolean')
    return 'Booleans are true, false, t, f, 1 or 0. For other words, declare a string with an enum.';
  return undefined;
}

function numberHint(
  type: ColumnType & { kind: 'integer' | 'number' },
  value: string,
  settings: ReadSettings,
): string | undefined {
  const decimalComma = "It has a decimal comma. In CSV and xlsx, --decimal-separator ',' accepts that.";
  const usesComma = settings.decimalSeparator === ',';
  const [, group, mark] =
    /^[+-]?[1-9]\d{0,2}([,.' \u00a0\u202f])\d{3}(?:\1\d{3})*(?:(?!\1)([,.])\d+)?$/.exec(value) ?? [];
  const isPlain =
    parseDecimal(usesComma ? value.replace(/[,.]/g, (each) => (each === ',' ? '.' : ',')) : value) !== undefined;

  if (group !== undefined && group !== settings.thousandsSeparator && !isPlain) {
    const grouping = `--thousands-separator ${group === "'" ? `"'"` : `'${group}'`}${mark === ',' && !usesComma ? " --decimal-separator ','" : ''}`;
    const isAmbiguous = /^[+-]?\d+,\d{3}$/.test(value) && type.kind === 'number';
    if (isAmbiguous)
      return `Its comma may group thousands or mark decimals. In CSV and xlsx, say which: ${grouping} or --decimal-separator ','.`;
    return `Its thousands are grouped. In CSV and xlsx, ${grouping} accepts that.`;
  }
  if (!usesComma && /^[+-]?\d*,\d+$/.test(value)) return decimalComma;
  if (usesComma && /^[+-]?\d*\.\d+$/.test(value))
    return "It has a decimal point, but the decimal separator is set to ','.";
  if (/\d/.test(value) && /[\p{Sc}%]/u.test(value))
    return 'It carries a currency or percent sign. Deliver the bare number, or declare a string with a pattern.';
  if (/^\(.*\d\)$|^\u2212|\d-$/.test(value))
    return 'A negative number starts with a plain hyphen. Deliver it so, or declare a string with a pattern.';
  if (!isPlain) return undefined;
  if (type.kind === 'number')
    return type.digits ? 'It has more digits than the type allows, before or after the point.' : 'It is too large.';
  if (/e/i.test(value))
    return 'It has an exponent, as when a spreadsheet rounds a long id. Export the column as text, or declare a number.';
  if (/[.,]\d*[1-9]/.test(value)) return 'It has a fraction. To allow one, declare a number.';
  const { min, max } = integerRange(type.width ?? { signed: true, bits: 128 });
  return `The type holds ${min} to ${max}.`;
}

function timeHint(type: TemporalType, value: string): string | undefined {
  if (/^\d{5}(\.\d+)?$/.test(value))
    return "It looks like a spreadsheet's day number. Format the cells as dates before saving.";
  if (/^\d{10}(\d{3})?$/.test(value)) return 'It looks like Unix time. Deliver ISO 8601, or declare an integer.';
  const formats = guessFormats(value);
  if (formats.length === 0) return undefined;
  const isIso =
    type.kind === 'time'
      ? /^\d\d:\d\d(:[\d.]+)?$/.test(value)
      : /^\d{4}-\d\d-\d\d($|[T ]\d\d:\d\d(:[\d.]+)?(Z|[+-][\d:]+)?$)/.test(value);
  const isSame = (format: string): boolean => format.toLowerCase() === type.format?.toLowerCase();
  if (type.format === undefined ? isIso : formats.some(isSame)) {
    if (type.kind === 'date' && value.length > 10) return 'It has a time of day. To allow one, declare a timestamp.';
    if (type.format?.includes('V')) return 'No such day, time or zone exists.';
    return type.fractionDigits === undefined
      ? 'No such day or time exists.'
      : 'No such day or time exists, or its fraction of a second is too long.';
  }
  const choices = formats.map((format) => `"${format}"`).join(' or ');
  return `It is not written ${type.format === undefined ? 'in ISO 8601' : `as ${type.format}`}. The ODCS option logicalTypeOptions.format: ${choices} accepts it.`;
}

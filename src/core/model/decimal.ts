/** An exact number, `units × 10^-scale`, with no trailing zero in its fraction. */
export interface Decimal {
  readonly units: bigint;
  readonly scale: number;
}

/** A decimal number as text. The exponent is short so that no value expands past 1,000 digits. */
export const DECIMAL_PATTERN = '[+-]?(?:[0-9]+\\.?[0-9]*|\\.[0-9]+)(?:[eE][+-]?[0-9]{1,3})?';
const DECIMAL = new RegExp(`^${DECIMAL_PATTERN}$`);

export function powerOfTen(exponent: number): bigint {
  return 10n ** BigInt(exponent);
}

export function decimal(units: bigint, scale = 0): Decimal {
  if (scale < 0) return { units: units * powerOfTen(-scale), scale: 0 };
  let reduced = { units, scale };
  while (reduced.scale > 0 && reduced.units % 10n === 0n) {
    reduced = { units: reduced.units / 10n, scale: reduced.scale - 1 };
  }
  return reduced;
}

export function parseDecimal(text: string): Decimal | undefined {
  if (!DECIMAL.test(text)) return undefined;
  const [mantissa = '', exponent = '0'] = text.toLowerCase().split('e');
  const [whole = '', fraction = ''] = mantissa.split('.');
  return decimal(BigInt(whole + fraction), fraction.length - Number(exponent));
}

/** The shortest spelling without an exponent: `-12.5`, `0.001`, `0`. */
export function formatDecimal({ units, scale }: Decimal): string {
  const digits = (units < 0n ? -units : units).toString().padStart(scale + 1, '0');
  const point = digits.length - scale;
  return `${units < 0n ? '-' : ''}${digits.slice(0, point)}${scale > 0 ? `.${digits.slice(point)}` : ''}`;
}

export function compareDecimals(a: Decimal, b: Decimal): number {
  return Math.sign(Number(a.units * powerOfTen(b.scale) - b.units * powerOfTen(a.scale)));
}

/** The whole numbers of `10^-scale` steps on either side of `value`; equal when it lies on one. */
export function stepsAround(value: Decimal, scale: number): { floor: bigint; ceiling: bigint } {
  if (value.scale <= scale) {
    const exact = value.units * powerOfTen(scale - value.scale);
    return { floor: exact, ceiling: exact };
  }
  const truncated = value.units / powerOfTen(value.scale - scale);
  return value.units < 0n
    ? { floor: truncated - 1n, ceiling: truncated }
    : { floor: truncated, ceiling: truncated + 1n };
}

// What the rules mean, row by row in plain JavaScript. It shares no code with the product.

/** A decimal text as an exact fraction [numerator, denominator]. */
function fraction(text) {
  const match = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d{1,3}))?$/i.exec(text);
  if (!match) return undefined;
  const [, sign, whole, part = '', exponent = '0'] = match;
  const shift = Number(exponent) - part.length;
  const digits = BigInt(`${sign}0${whole}${part}`);
  return shift >= 0 ? [digits * 10n ** BigInt(shift), 1n] : [digits, 10n ** BigInt(-shift)];
}

const compare = ([a, b], [c, d]) => Math.sign(Number(a * d - c * b));
const abs = (n) => (n < 0n ? -n : n);
const gcd = (a, b) => (b === 0n ? a : gcd(b, a % b));
const reduced = ([a, b]) => [a / gcd(abs(a), b), b / gcd(abs(a), b)];

function instant(text) {
  const match =
    /^(\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?(Z|([+-])(\d\d)(?::?(\d\d))?)?)?$/i.exec(
      text,
    );
  if (!match) return undefined;
  const [year, month, day, hour, minute, second] = match.slice(1, 7).map((part) => Number(part ?? 0));
  const date = new Date(Date.UTC(year, month - 1, day, hour, minute, second));
  if (date.getUTCMonth() !== month - 1 || date.getUTCDate() !== day || hour > 23 || minute > 59 || second > 59)
    return undefined;
  const offset = Number(`${match[9] ?? '+'}1`) * (Number(match[10] ?? 0) * 60 + Number(match[11] ?? 0));
  const nanos = BigInt(date.getTime() - offset * 60_000) * 1_000_000n + BigInt((match[7] ?? '').padEnd(9, '0'));
  return { nanos, offset, hasZone: match[8] !== undefined };
}

/** A value as a text or a fraction; undefined when it is of the wrong type. */
function read(text, { logicalType, physicalType, logicalTypeOptions: options = {} }, format) {
  if (logicalType === 'string') return text;
  if (logicalType === 'boolean')
    return { true: 'yes', t: 'yes', 1: 'yes', false: 'no', f: 'no', 0: 'no' }[text.toLowerCase()];
  if (logicalType === 'timestamp' || logicalType === 'date') {
    const moment = instant(text);
    const isWholeDay = moment?.offset === 0 && moment.nanos % 86_400_000_000_000n === 0n;
    return moment && (logicalType === 'timestamp' || isWholeDay) ? [moment.nanos, 1n] : undefined;
  }
  const written = fraction(text);
  if (written === undefined) return undefined;
  const [top, bottom] = reduced(written);
  if (logicalType === 'integer') {
    if (bottom !== 1n || (format === 'csv' && !/^[+-]?\d+(\.0*)?$/.test(text))) return undefined;
    const [, kind, bits] = /(.)(\d+)/.exec(options.format ?? 'i128');
    const span = 2n ** BigInt(bits);
    return (kind === 'u' ? top >= 0n && top < span : top >= -span / 2n && top < span / 2n) ? [top, 1n] : undefined;
  }
  if (physicalType === undefined) return [top, bottom];
  const [precision, scale] = physicalType.match(/\d+/g).map(BigInt);
  return 10n ** scale % bottom === 0n && abs(top) < 10n ** (precision - scale) * bottom ? [top, bottom] : undefined;
}

const OPERATORS = {
  mustBe: (order) => order === 0,
  mustNotBe: (order) => order !== 0,
  mustBeGreaterThan: (order) => order > 0,
  mustBeGreaterOrEqualTo: (order) => order >= 0,
  mustBeLessThan: (order) => order < 0,
  mustBeLessOrEqualTo: (order) => order <= 0,
};

function meets(count, rows, rule) {
  const value = rule.unit === 'percent' ? [BigInt(count * 100), BigInt(rows || 1)] : [BigInt(count), 1n];
  const order = (limit) => compare(value, fraction(String(limit)));
  const range = rule.mustBeBetween ?? rule.mustNotBeBetween;
  if (range) return (order(range[0]) > 0 && order(range[1]) < 0) === 'mustBeBetween' in rule;
  return Object.entries(OPERATORS).every(([name, holds]) => !(name in rule) || holds(order(rule[name])));
}

/** The row numbers, from 1, of the keys that an earlier row has. A key with a gap repeats nothing. */
function repeats(keys) {
  const spelled = keys.map((key) => (key.includes(undefined) ? undefined : JSON.stringify(key.map(String))));
  return spelled.flatMap((key, index) => (key !== undefined && spelled.indexOf(key) < index ? [index + 1] : []));
}

/** For each broken rule of the dataset `t`: its row numbers, or 'once' for a metric. A row holds texts and nulls. */
export function evaluate(properties, rows, format) {
  const broken = {};
  const note = (id, numbers) => numbers.length > 0 && Object.assign(broken, { [id]: numbers });
  const where = (test) => rows.flatMap((_, index) => (test(index) ? [index + 1] : []));

  const columns = properties.map((property, at) => {
    const texts = rows.map((row) =>
      format === 'csv' && row[at] === '' && property.logicalType !== 'string' ? null : row[at],
    );
    return { property, texts, values: texts.map((text) => (text === null ? undefined : read(text, property, format))) };
  });

  for (const { property, texts, values } of columns) {
    const id = (kind) => `t.${property.name}.${kind}`;
    const isTime = property.logicalType === 'timestamp' || property.logicalType === 'date';
    const limit = (written) => (isTime ? [instant(written).nanos, 1n] : fraction(String(written)));
    const breaking = (holds) => where((index) => values[index] !== undefined && !holds(values[index], texts[index]));
    const isListed = (listed) => (value) =>
      listed.some((each) => String(read(each, property, 'jsonl')) === String(value));
    const tests = {
      minimum: (bound) => (value) => compare(value, limit(bound)) >= 0,
      maximum: (bound) => (value) => compare(value, limit(bound)) <= 0,
      exclusiveMinimum: (bound) => (value) => compare(value, limit(bound)) > 0,
      exclusiveMaximum: (bound) => (value) => compare(value, limit(bound)) < 0,
      multipleOf:
        (step) =>
        ([top, bottom]) =>
          (top * limit(step)[1]) % (bottom * limit(step)[0]) === 0n,
      minLength: (length) => (value) => [...value].length >= length,
      maxLength: (length) => (value) => [...value].length <= length,
      pattern: (pattern) => (value) => new RegExp(pattern, 'u').test(value),
      timezone: (wanted) => (_, text) => instant(text).hasZone === wanted,
    };

    note(
      id('type'),
      where((index) => texts[index] !== null && values[index] === undefined),
    );
    if (property.required)
      note(
        id('required'),
        where((index) => texts[index] === null),
      );
    if (property.unique) note(id('unique'), repeats(values.map((value) => [value])));
    if (property.enum) note(id('enum'), breaking(isListed(property.enum.map(({ value }) => value))));
    for (const [option, setting] of Object.entries(property.logicalTypeOptions ?? {})) {
      if (option !== 'format') note(id(option), breaking(tests[option](setting)));
    }
    for (const rule of property.quality ?? []) {
      const count = {
        nullValues: () => texts.filter((text) => text === null).length,
        duplicateValues: () => repeats(values.map((value) => [value])).length,
        invalidValues: () => breaking(isListed(rule.arguments.validValues)).length,
        rowCount: () => rows.length,
      }[rule.metric]();
      if (!meets(count, rows.length, rule)) broken[id(rule.metric)] = 'once';
    }
  }

  const key = columns.filter(({ property }) => property.primaryKey);
  const isNullIn = (parts, index) => parts.some(({ texts }) => texts[index] === null);
  const nullKeys = where(
    (index) =>
      isNullIn(key, index) &&
      !isNullIn(
        key.filter(({ property }) => property.required),
        index,
      ),
  );
  const repeated = key.length === 0 ? [] : repeats(rows.map((_, index) => key.map(({ values }) => values[index])));
  note(
    `t.${key.map(({ property }) => property.name).join('+')}.primaryKey`,
    [...nullKeys, ...repeated].sort((a, b) => a - b),
  );
  return broken;
}

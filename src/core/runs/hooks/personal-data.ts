// Personal data within any text, by its shape and its check digits. The SQL is DuckDB's.
import { choose, join, type Sql, sql, TRUE, text } from '../../sql/sql.js';

interface Shape {
  readonly pattern: string;
  /** Of the match, `_m`. */
  readonly isValid?: Sql;
}

export interface PersonalKind {
  readonly kind: string;
  readonly noun: string;
  readonly shapes: readonly Shape[];
}

const DIGITS = sql`list_transform(regexp_extract_all(_m, '[0-9]'), lambda _d: ascii(_d) - 48)`;
const LUHN = sql`list_sum(list_transform(list_reverse(${DIGITS}), lambda _d, _i: CASE WHEN _i % 2 = 1 THEN _d ELSE _d * 2 % 10 + _d // 5 END)) % 10 = 0`;

/** ISO 13616: with its first four characters at the end and its letters as 10 to 35, it leaves 1 of 97. */
const MOD_97 = sql`list_reduce(
  list_transform(regexp_extract_all(upper(_m[5:] || _m[:4]), '[0-9A-Z]'), lambda _c: ascii(_c) - CASE WHEN _c < 'A' THEN 48 ELSE 55 END),
  lambda _r, _v: (_r * CASE WHEN _v > 9 THEN 100 ELSE 10 END + _v) % 97) = 1`;

const IBAN_LENGTHS = {
  15: 'NO',
  16: 'BE',
  18: 'DK FI FO GL NL',
  19: 'MK SI',
  20: 'AT BA EE KZ LT LU XK',
  21: 'CH HR LI LV',
  22: 'BG BH CR DE GB GE IE ME RS VA',
  23: 'AE GI IL IQ TL',
  24: 'AD CZ ES MD PK RO SA SE SK TN VG',
  25: 'PT ST',
  26: 'IS TR',
  27: 'FR GR IT MC MR SM',
  28: 'AL AZ BY CY DO GT HU LB PL SV',
  29: 'BR EG PS QA UA',
  30: 'JO KW MU',
  31: 'MT SC',
  32: 'LC',
};

const IBAN = Object.entries(IBAN_LENGTHS)
  .map(([length, countries]) => `(?:${countries.replaceAll(' ', '|')})\\d\\d(?: ?[A-Z0-9]){${Number(length) - 4}}`)
  .join('|');

const cpfDigit = (count: number): Sql =>
  sql`list_sum(list_transform(${DIGITS}[:${count}], lambda _d, _i: _d * (${count + 2} - _i))) * 10 % 11 % 10 = ${DIGITS}[${count + 1}]`;

export const PERSONAL_KINDS: readonly PersonalKind[] = [
  {
    kind: 'email',
    noun: 'an email address',
    shapes: [{ pattern: String.raw`[\pL\pN_][\pL\pN._%+'-]*@[\pL\pN-]+(?:\.[\pL\pN-]+)*\.\pL{2,}` }],
  },
  {
    kind: 'phone',
    noun: 'a phone number',
    shapes: [
      {
        pattern: String.raw`\B\+[1-9](?:[ .()-]{0,2}\d){7,14}\b`,
        isValid: sql`NOT regexp_full_match(_m, '.[0-9]+[.][0-9]+')`,
      },
      { pattern: String.raw`(?:\([2-9]\d\d\) ?|\b[2-9]\d\d[ .-])\d{3}[ .-]\d{4}\b` },
      { pattern: String.raw`\b0[1-9]\d{1,3}[ /]\d{3,4} ?\d{3,4}\b` },
    ],
  },
  {
    kind: 'card',
    noun: 'a card number',
    shapes: [
      {
        pattern: String.raw`\b(?:[2-6]\d{13,18}|4\d{12}|[2-6]\d{3}(?:[ -]\d{4}){3}|3\d{3}[ -]\d{6}[ -]\d{4,5})\b`,
        isValid: LUHN,
      },
    ],
  },
  { kind: 'iban', noun: 'an IBAN', shapes: [{ pattern: String.raw`(?i)\b(?:${IBAN})\b`, isValid: MOD_97 }] },
  {
    kind: 'national_id',
    noun: 'a national id',
    shapes: [
      // The United States' and the United Kingdom's have no check digit, only parts that are never given out.
      { pattern: String.raw`\b[0-8]\d\d-\d\d-\d{4}\b`, isValid: sql`NOT regexp_matches(_m, '^000|^666|-00-|-0000')` },
      {
        pattern: String.raw`\b[A-CEGHJ-PR-TW-Z][A-CEGHJ-NPR-TW-Z](?: ?\d\d){3} ?[A-D]\b`,
        isValid: sql`_m[:2] NOT IN ('BG', 'GB', 'KN', 'NK', 'NT', 'TN', 'ZZ')`,
      },
      // Canada's, Spain's and Brazil's.
      { pattern: String.raw`\b[1-79]\d\d[ -]\d{3}[ -]\d{3}\b`, isValid: LUHN },
      {
        pattern: String.raw`\b\d{8}-?[A-Z]\b`,
        isValid: sql`'TRWAGMYFPDXBNJZSQVHLCKE'[CAST(_m[:8] AS INTEGER) % 23 + 1] = _m[-1]`,
      },
      { pattern: String.raw`\b\d{3}\.\d{3}\.\d{3}-\d\d\b`, isValid: sql`${cpfDigit(9)} AND ${cpfDigit(10)}` },
    ],
  },
];

const ALL_SHAPES = PERSONAL_KINDS.flatMap(({ shapes }) => shapes);

/** A quick test that clears most texts. */
function mayHold(value: Sql, shapes: readonly Shape[]): Sql {
  return sql`regexp_matches(${value}, ${text(shapes.map(({ pattern }) => `(?:${pattern})`).join('|'))})`;
}

function matchesIn(value: Sql, shapes: readonly Shape[]): Sql {
  const lists = shapes.map(
    ({ pattern, isValid = TRUE }) =>
      sql`list_filter(regexp_extract_all(${value}, ${text(pattern)}), lambda _m: ${isValid})`,
  );
  return sql`flatten([${join(lists)}])`;
}

export function holds(value: Sql, { shapes }: PersonalKind): Sql {
  return choose([[mayHold(value, shapes), sql`len(${matchesIn(value, shapes)}) > 0`]], sql`FALSE`);
}

/** The text with each piece of personal data in it replaced. The longest go first, since one may lie within another. */
export function replacePersonal(value: Sql, replacement: (piece: Sql) => Sql): Sql {
  const sized = sql`list_transform(${matchesIn(value, ALL_SHAPES)}, lambda _p: {size: length(_p), piece: _p})`;
  const pieces = sql`list_transform(list_reverse_sort(${sized}), lambda _s: _s.piece)`;
  const replaced = sql`list_reduce(${pieces}, lambda _t, _p: replace(_t, _p, ${replacement(sql`_p`)}), ${value})`;
  return choose([[mayHold(value, ALL_SHAPES), replaced]], value);
}

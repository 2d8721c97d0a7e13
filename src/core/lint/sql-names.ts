// The names in a piece of SQL, found without parsing it. Where that would be a guess, there are none.
import type { Stated } from '../model/document.js';

const KEYWORDS = new Set(
  `and or not is null true false unknown in between symmetric like ilike glob similar to escape case when then else end distinct
  all any some array as at time zone interval date timestamp timestamptz collate filter where over partition order by asc desc
  nulls first last within group rows range unbounded preceding following current row isnull notnull rlike regexp e
  year month week day hour minute second quarter years months weeks days hours minutes seconds localtime localtimestamp`.split(
    /\s+/,
  ),
);

/** The patterns take time that grows with the square of this. */
const MAX_LENGTH = 4000;

const OPAQUE = /'[^']*'|--.*|\/\*[\s\S]*?\*\/|\$?\{+[^{}]*\}+|(?:::|\bas\s+)\w+/gi;
const NAME = /(?<![\p{L}\p{N}_$."])(?:"([^"]+)"|([\p{L}_][\p{L}\p{N}_$]*))(?![\p{L}\p{N}_$]|\s*[(.])/gu;

/** Each has the place of the whole SQL. A query or a lambda brings in names of its own, and so gives none. */
export function namesIn({ value, at }: Stated): Stated[] {
  if (value.length > MAX_LENGTH) return [];
  const plain = value.replace(OPAQUE, ' ');
  if (/\b(select|from|lambda|for)\b|->|:=|=>|[{`]/i.test(plain)) return [];
  const names = [...plain.matchAll(NAME)].flatMap(
    ([, quoted, bare = '']) => quoted ?? (KEYWORDS.has(bare.toLowerCase()) || /^current_/i.test(bare) ? [] : bare),
  );
  return [...new Set(names)].map((name) => ({ value: name, at }));
}

/** Those that are not among `known`. SQL ignores case. */
export function unknownNamesIn(sql: readonly (Stated | undefined)[], known: readonly string[]): Stated[] {
  const folded = new Set(known.map((name) => name.toLowerCase()));
  return sql
    .flatMap((each) => (each && !folded.has(each.value.toLowerCase()) ? namesIn(each) : []))
    .filter(({ value }) => !folded.has(value.toLowerCase()));
}

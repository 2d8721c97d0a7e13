// JSON that is taken apart and put together as text, since to parse a number may round it.

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],:]/g;

export interface Member {
  readonly key: string;
  /** Where its value stands in the text, with the space around it. */
  readonly start: number;
  readonly end: number;
}

/** The members of the object, or the items of the array, that starts at `from` in valid JSON. */
export function* membersAt(json: string, from = 0): Iterable<Member> {
  const tokens = new RegExp(TOKEN);
  tokens.lastIndex = from;
  let [depth, start, key, last] = [0, from, '""', ''];
  for (let found = tokens.exec(json); found; found = tokens.exec(json)) {
    const [token] = found;
    if (token === '{' || token === '[') {
      if (++depth === 1) start = tokens.lastIndex;
    } else if (depth === 0) return;
    else if (depth > 1) depth -= token === '}' || token === ']' ? 1 : 0;
    else if (token === ':') [key, start] = [last, tokens.lastIndex];
    else if (token.length > 1) last = token;
    else {
      if (json.slice(start, found.index).trim() !== '') yield { key: JSON.parse(key), start, end: found.index };
      if (token !== ',') return;
      start = tokens.lastIndex;
    }
  }
}

/** Where the value at a path of keys stands. Of two members with one key the last counts, as in `JSON.parse`. */
export function spanAt(json: string, path: readonly string[]): Omit<Member, 'key'> | undefined {
  let span: Omit<Member, 'key'> | undefined = { start: 0, end: json.length };
  for (const key of path) {
    if (span === undefined || !json.slice(span.start, span.end).trimStart().startsWith('{')) return undefined;
    span = [...membersAt(json, span.start)].findLast((member) => member.key === key);
  }
  return span;
}

export function textAt(json: string, path: readonly string[]): string | undefined {
  const span = spanAt(json, path);
  return span && json.slice(span.start, span.end).trim();
}

/** The values of an object's members as texts, by their keys. Anything else has none. */
export function membersOf(json: string | undefined): Map<string, string> {
  if (!json?.trimStart().startsWith('{')) return new Map();
  return new Map([...membersAt(json)].map(({ key, start, end }) => [key, json.slice(start, end).trim()]));
}

export function objectOf(members: Iterable<readonly [string, string]>): string {
  return `{${[...members].map(([key, value]) => `${JSON.stringify(key)}:${value}`).join(',')}}`;
}

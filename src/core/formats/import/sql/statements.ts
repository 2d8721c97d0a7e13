// A script as statements, each a list of tokens in which brackets are groups.
import { tooLarge, unreadable } from '../ledger.js';
import { isSymbol, wordOf } from './cursor.js';
import { matchAt, neverClosed, placeOf, type Script, type Token, tokenAt } from './tokens.js';

const MAX_BRACKETS = 200;
const CLOSING: Readonly<Record<string, string>> = { '(': ')', '[': ']', '<': '>' };
/** SQL Server's end of a batch, MySQL's change of the delimiter, and a command of the SQLite shell. */
const CLIENT_LINE = /(?<=^|\n)(?:GO(?: \d+)?;?|DELIMITER +([^\s\w]\S*)|\.[a-z].*)[ \t]*(?=\n|$)/iy;

export function* statementsOf(script: Script): Generator<readonly Token[]> {
  const { text } = script;
  const hasBatches = /^GO[ \t]*$/im.test(text);
  let tokens: Token[] = [];
  let delimiter = ';';
  let isRoutine = false;
  let blocks = 0;
  function* flush(): Generator<readonly Token[]> {
    if (tokens.length > 0) yield tokens;
    [tokens, isRoutine, blocks] = [[], false, 0];
  }

  for (let offset = 0; offset < text.length; ) {
    const command = matchAt(CLIENT_LINE, text, offset);
    // The body of a routine holds semicolons, and tables that are no part of the schema.
    const isInBody = isRoutine && delimiter === ';' && (hasBatches || blocks > 0);
    if (command || (text.startsWith(delimiter, offset) && !isInBody)) {
      offset += (command?.[0] ?? delimiter).length;
      delimiter = command?.[1] ?? delimiter;
      if (wordOf(tokens[0]) === 'COPY' && tokens.some((token) => wordOf(token) === 'STDIN'))
        offset = endOfCopy(script, offset);
      yield* flush();
      continue;
    }
    const token = groupAt(script, offset, tokens.at(-1), 0);
    // `END$$` would be one word.
    const cut = token.kind === 'word' ? token.value.indexOf(delimiter) : -1;
    offset = cut > 0 ? token.start + cut : token.end;
    if (token.kind === 'space') continue;
    const [word, first, last] = [wordOf(token), wordOf(tokens[0]), wordOf(tokens.at(-1))];
    if (isRoutine) blocks += blockChange(word, last);
    else if (startsAnew(script, token, first)) yield* flush();
    else if (/^(CREATE|ALTER)$/.test(first) && /^(FUNCTION|PROC(EDURE)?|TRIGGER|EVENT)$/.test(word))
      isRoutine = tokens.length < 8 && !tokens.some((each) => /^(TABLE|INDEX|VIEW|TYPE|ON)$/.test(wordOf(each)));
    tokens.push(token);
  }
  yield* flush();
}

function endOfCopy(script: Script, start: number): number {
  const end = matchAt(/^\\\.[ \t]*$/gm, script.text, start)?.index;
  if (end === undefined) throw neverClosed(script, start, "COPY's data");
  return end;
}

/** SQL Server needs no semicolon between statements, and people forget it elsewhere. */
function startsAnew({ text }: Script, token: Token, first: string): boolean {
  const opening = /CREATE\s+(?!ON\b)\w|ALTER\s+TABLE\b|EXEC(UTE)?\s+(sys\.)?sp_/iy;
  return token.kind === 'word' && !/^(GRANT|REVOKE|DENY|SHOW)$/.test(first) && !!matchAt(opening, text, token.start);
}

function blockChange(word: string, last: string): number {
  if (last === 'END') return Number(/^(IF|LOOP|WHILE|REPEAT|FOR)$/.test(word)) - Number(word === 'END');
  return Number(word === 'BEGIN' || word === 'CASE') - Number(word === 'END');
}

/** All of the tokens of a piece of SQL, such as a type or an expression. */
export function tokensOf(script: Script): Token[] {
  return [...statementsOf(script)].flat();
}

function groupAt(script: Script, start: number, before: Token | undefined, depth: number): Token {
  const { text } = script;
  const opensType = text[start] === '<' && /^(ARRAY|STRUCT|MAP|RANGE)$/.test(wordOf(before));
  // `range < 5` compares a column; in `ARRAY<INT>` no space comes before the bracket or none after it.
  const isAngle = opensType && !matchAt(/<=|<\s*[\d'(-]|(?<=\s)<[\s>]/y, text, start);
  const open: Token = isAngle ? { kind: 'symbol', value: '<', start, end: start + 1 } : tokenAt(script, start);
  if (isSymbol(open, ')')) throw unreadable(placeOf(script, start), 'This bracket closes nothing. Remove it.');
  if (!isAngle && !isSymbol(open, '(', '[')) return open;
  if (depth >= MAX_BRACKETS) throw tooLarge(placeOf(script, start), `nests brackets more than ${MAX_BRACKETS} deep`);
  const items: Token[] = [];
  for (let offset = open.end; offset < text.length; ) {
    if (text[offset] === CLOSING[open.value]) return { ...open, kind: 'group', end: offset + 1, items };
    const item = groupAt(script, offset, items.at(-1), depth + 1);
    if (item.kind !== 'space') items.push(item);
    offset = item.end;
  }
  throw neverClosed(script, start, 'bracket');
}

import { shortened } from '../../../model/wording.js';
import type { Script, Token } from './tokens.js';

/** A bare word in upper case; empty for any other token. */
export const wordOf = (token: Token | undefined): string => (token?.kind === 'word' ? token.value.toUpperCase() : '');

export const isSymbol = (token: Token | undefined, ...symbols: readonly string[]): boolean =>
  token?.kind === 'symbol' && symbols.includes(token.value);

export const isName = (token: Token | undefined): boolean => token?.kind === 'word' || token?.kind === 'name';

/** A place in a list of tokens. A method that finds what it asks for moves past it. */
export class Cursor {
  readonly script: Script;
  readonly #tokens: readonly Token[];
  #index = 0;

  constructor(script: Script, tokens: readonly Token[]) {
    this.script = script;
    this.#tokens = tokens;
  }

  get isDone(): boolean {
    return this.#index >= this.#tokens.length;
  }

  peek(ahead = 0): Token | undefined {
    return this.#tokens[this.#index + ahead];
  }

  next(): Token | undefined {
    return this.isDone ? undefined : this.#tokens[this.#index++];
  }

  /** The first of the phrases that comes next. A phrase is words in upper case and symbols, with spaces between. */
  sees(...phrases: readonly string[]): string | undefined {
    const spelling = (token: Token | undefined): string => (token?.kind === 'symbol' ? token.value : wordOf(token));
    const first = spelling(this.peek());
    return phrases.find(
      (phrase) =>
        phrase.startsWith(first) && phrase.split(' ').every((part, ahead) => spelling(this.peek(ahead)) === part),
    );
  }

  take(...phrases: readonly string[]): string | undefined {
    const phrase = this.sees(...phrases);
    this.#index += phrase?.split(' ').length ?? 0;
    return phrase;
  }

  skip(...phrases: readonly string[]): void {
    while (this.take(...phrases));
  }

  /** The inside of the brackets that come next. */
  group(opening = '('): Cursor | undefined {
    const token = this.peek();
    if (token?.kind !== 'group' || !opening.includes(token.value)) return undefined;
    return new Cursor(this.script, this.next()?.items ?? []);
  }

  /** SQLite takes a name in single quotes too. */
  name(): string | undefined {
    const token = this.peek();
    return (isName(token) || token?.kind === 'text') && token?.value ? this.next()?.value : undefined;
  }

  /** A qualified name. BigQuery puts all of it in one pair of backticks, and lets a project's name hold dashes. */
  path(): string[] {
    const parts: string[] = [];
    do {
      const isBackticked = this.script.text[this.peek()?.start ?? -1] === '`';
      let part = this.name() ?? '';
      while (this.script.dialect === 'bigquery' && this.take('-')) part += `-${this.next()?.value}`;
      parts.push(...(isBackticked ? part.split('.', 8) : [part]));
    } while (parts.length < 8 && this.take('.'));
    return parts.filter(Boolean);
  }

  /** Text in single quotes or, as MySQL, Spark and BigQuery allow, in double ones. */
  text(): string | undefined {
    return this.peek()?.kind === 'text' || this.peek()?.kind === 'name' ? this.next()?.value : undefined;
  }

  /** The rest, cut at its commas. */
  list(): Cursor[] {
    const parts: Token[][] = [[]];
    for (let token = this.next(); token; token = this.next()) {
      if (isSymbol(token, ',')) parts.push([]);
      else parts.at(-1)?.push(token);
    }
    return parts.filter((part) => part.length > 0).map((part) => new Cursor(this.script, part));
  }

  /** All of the tokens as they were written, on one line and cut short for a message. */
  quote(): string {
    const written = this.script.text.slice(this.#tokens[0]?.start ?? 0, this.#tokens.at(-1)?.end ?? 0);
    return shortened(written.slice(0, 2000).replace(/\s+/g, ' '), 160);
  }
}

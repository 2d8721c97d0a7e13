import { clearMergeCache, countTokens as countPlainly } from 'gpt-tokenizer/encoding/o200k_base';

const AS_PLAIN_TEXT = { disallowedSpecial: new Set<string>() };

/** A word costs more than its length to encode, so an endless one is counted in parts. Each cut may add a token. */
const LONG_RUN = /(?<![\p{L}\p{M}])(?:[\p{L}\p{M}]{512})+|(?<![^\p{L}\p{N}])(?:[^\p{L}\p{N}]{512})+/gu;
const PART = /.{512}/gsu;

/** The tokenizer remembers words, and each keeps the whole text that it was cut from in memory. */
const REMEMBERED_LENGTH = 8_000_000;
let remembered = 0;

export function countTokens(text: string): number {
  let count = 0;
  let start = 0;
  for (const { 0: run, index } of text.matchAll(LONG_RUN)) {
    for (const part of [text.slice(start, index), ...(run.match(PART) ?? [])])
      count += countPlainly(part, AS_PLAIN_TEXT);
    start = index + run.length;
  }
  count += countPlainly(text.slice(start), AS_PLAIN_TEXT);
  remembered += text.length;
  if (remembered > REMEMBERED_LENGTH) {
    clearMergeCache();
    remembered = 0;
  }
  return count;
}

import { countTokens as countPlainly } from 'gpt-tokenizer/encoding/o200k_base';

const AS_PLAIN_TEXT = { disallowedSpecial: new Set<string>() };

export function countTokens(text: string): number {
  return countPlainly(text, AS_PLAIN_TEXT);
}

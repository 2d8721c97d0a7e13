import { expect, test } from 'vitest';
import { countTokens } from './count-tokens.js';

test.each([
  ['nothing', '', 0],
  ['words', 'Hello, world!', 4],
  ['a special token as plain text', '<|endoftext|>', 7],
  ['a megabyte without a space', 'a'.repeat(2 ** 20), 2 ** 17],
  ['what lies around a long run', `1${'a'.repeat(1032)}1`, 131],
])('counts %s', (_, text, tokens) => expect(countTokens(text)).toBe(tokens));

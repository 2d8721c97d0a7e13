import { expect, test } from 'vitest';
import { duckdbWith } from '../../../../test/support/exporting.js';
import { samplePatterns } from '../../../../test/support/sample-patterns.js';
import { compilePattern } from '../../model/pattern.js';
import { duckdbPattern, postgresPattern, unicodePattern } from './patterns.js';

test('a pattern finds in DuckDB, and under the u flag, what it finds in a check', async () => {
  const run = await duckdbWith('');
  const samples = samplePatterns(80).filter(([pattern]) => duckdbPattern(pattern) !== undefined);
  expect(samples.length).toBeGreaterThan(60);
  for (const [pattern, texts] of samples) {
    const expected = texts.map((text) => compilePattern(pattern).test(text));
    const searches = texts.map((text) => `regexp_matches('${text}', '${duckdbPattern(pattern)}')`);
    expect(await run(`SELECT ${searches}`), pattern).toEqual([expected]);
    expect(
      texts.map((text) => new RegExp(unicodePattern(pattern), 'u').test(text)),
      pattern,
    ).toEqual(expected);
  }
});

test.each(['(?i)a', '\\bword', '\\p{Lu}', 'a{256}', '[\\W]', '(?=a)', '('])(
  '%s is not given to Postgres',
  (pattern) => {
    expect(postgresPattern(pattern)).toBeUndefined();
  },
);

test('a plain pattern stays readable', () => {
  expect(postgresPattern('^[A-Z]{2}-\\d+\\.?$')).toBe('^[A-Z]{2}-[0-9]+\\.?$');
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SOURCES } from '../../../../test/support/import-sources.js';
import { imported, refusal } from '../../../../test/support/importing.js';
import { FluidError } from '../../diagnostics/errors.js';
import { readContract } from '../read-contract.js';

test.each(SOURCES)('%s with a BOM and CRLF gives the same contract', (_, format, text) => {
  expect(imported(format, `\ufeff${text.replaceAll('\n', '\r\n')}`).contract).toBe(imported(format, text).contract);
});

test.each([
  ['sql', 'SELECT 1; CREATE TABLE t AS SELECT 1;'],
  ['jsonschema', '{"type": "string"}'],
  ['avro', '"string"'],
  ['dbt', 'models: [{name: t}]'],
])('%s with nothing to import is an error', (format, text) => {
  for (const each of [text, '']) expect(refusal(format, each)).toMatch(/^unreadable-file source has nothing to import/);
});

test('types that double at each level are refused for their size', () => {
  const types = Array.from({ length: 30 }, (_, level) => `CREATE TYPE t${level + 1} AS (a t${level}, b t${level});`);
  expect(refusal('sql', `${types.join('')} CREATE TABLE t (a t30);`)).toMatch(/^limit-exceeded/);
});

const PIECES = [
  ...[
    '',
    '(',
    ')',
    '[',
    ']',
    '<',
    '>',
    "'",
    '"',
    '`',
    ',',
    ';',
    '.',
    '\\',
    '\n',
    '$$',
    '/*',
    '{{',
    '::',
    '-',
    '\0',
    '😀',
  ],
  ...['null', 'true', '[]', '{}', '""', '1e999', '-1', '0.5', '"#"', '"__proto__"', 'constructor', '&a', '*a', 'NOT'],
];

/** Edits keep to whole words, quoted texts and marks, so that many results still parse. */
function mutated(text, edits) {
  const tokens = text.match(/"[^"\n]*"|\w+|\s+|./gs);
  const words = tokens.flatMap((token, index) => (/\w/.test(token) ? [index] : []));
  for (const [kind, a, b] of edits) {
    const [at, from] = [words[a % words.length], words[b % words.length]];
    if (kind === 0) tokens[at] = PIECES[b % PIECES.length];
    else if (kind === 1) tokens[a % tokens.length] = PIECES[b % PIECES.length];
    else if (kind === 2) tokens.fill('', at, at + (b % 12));
    else tokens[at] = tokens[from];
  }
  return tokens.join('');
}

test.each(SOURCES)('mutations of %s give a readable contract or a FluidError, quickly', (_, format, text) => {
  // biome-ignore lint/style/noProcessEnv: these two widen every property test.
  const { PROPERTY_RUNS = 80, PROPERTY_SEED = 1 } = process.env;
  const place = fc.noBias(fc.nat(100_000));
  let accepted = 0;
  const survives = (edits) => {
    const started = performance.now();
    let contract = '';
    try {
      ({ contract } = imported(format, mutated(text, edits)));
    } catch (error) {
      if (!(error instanceof FluidError)) throw error;
    }
    expect(performance.now() - started).toBeLessThan(5000);
    if (contract) accepted += readContract(contract, 'c.yaml').datasets.length;
  };
  fc.assert(fc.property(fc.array(fc.tuple(fc.nat(4), place, place), { minLength: 1, maxLength: 4 }), survives), {
    numRuns: Number(PROPERTY_RUNS),
    seed: Number(PROPERTY_SEED),
  });
  expect(accepted).toBeGreaterThan(10);
});

import fc from 'fast-check';

const ATOMS = String.raw`a é 𠮷 . \s \S \d \D \w \W \. \- \[ \\ : & [a-c] [^a\s] [\d.-] [\w\]^] [:a:] [.a.] [a[:] [^] [] (a|) (?:a|\n)`;
const CHARACTERS = [...'aAbé𠮷٣1 \u00a0\n\r.-:[]^\\&_'];

const piece = fc.oneof(
  { weight: 1, arbitrary: fc.constantFrom('^', '$', '|') },
  {
    weight: 3,
    arbitrary: fc
      .tuple(fc.constantFrom(...ATOMS.split(' ')), fc.constantFrom('', '', '*', '+?', '?', '{2}', '{1,2}'))
      .map((parts) => parts.join('')),
  },
);

/** Seeded patterns, each with texts to search. `\-` makes a pattern one of UTF-16 units, so those get no astral text. */
export function samplePatterns(numRuns) {
  const pattern = fc.array(piece, { minLength: 1, maxLength: 3 }).map((pieces) => pieces.join(''));
  const texts = fc.array(fc.string({ unit: fc.constantFrom(...CHARACTERS), maxLength: 3 }), {
    minLength: 8,
    maxLength: 8,
  });
  return fc
    .sample(fc.tuple(pattern, texts), { numRuns, seed: 1 })
    .map(([source, all]) => [source, all.filter((text) => !source.includes('\\-') || !text.includes('𠮷'))]);
}

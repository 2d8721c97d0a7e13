import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { mergeTemplate } from '../../src/core/formats/template/merge.js';
import { parseSource, parseText } from '../../src/core/formats/yaml/parse.js';
import { revise } from '../../src/core/formats/yaml/revise.js';
import { isJsonText, isSameValue, withStyles } from '../../src/core/formats/yaml/styled.js';
import { withoutSpellings } from '../../src/core/model/document.js';
import { documents, written } from '../support/yaml-styles.js';

/** Undefined where the edit is refused. */
function applied(text, template, listMode = 'append') {
  const parsed = parseText(text, 'c.yaml');
  const { source } = parsed;
  const theirs = withStyles(parseSource(template, 't.yaml').document, template).value;
  const merged = mergeTemplate(source.document, theirs, { mergesList: (path) => path !== 'own', listMode });
  return isSameValue(merged, source.document) ? text : revise(parsed, merged)?.text;
}

const lines = (...each) => `${each.join('\n')}\n`;
const read = (text) => withoutSpellings(parseSource(text, '').document);

describe('a merge', () => {
  test("keeps the contract's values, fills what is absent or null, and adds no item twice", () => {
    const contract = `{ a: 1, m: { x: false, y: null }, own: [1], l: [{ name: N, v: 1 }, { k: 1.0, j: 2 }, { id: 7 }], s: text }`;
    const template = `{ a: 2, m: { x: true, y: 3, z: 4 }, own: [2], l: [{ name: n, v: 2 }, { j: 2, k: 1 }, { id: 7, v: 1 }, new], s: { t: 1 }, n: null }`;
    const own = [{ name: 'N', v: 1 }, { k: 1, j: 2 }, { id: 7 }];
    expect(read(applied(contract, template))).toEqual({
      ...{ a: 1, m: { x: false, y: 3, z: 4 }, own: [1], s: 'text' },
      l: [...own, 'new'],
    });
    expect(read(applied(contract, template, 'prepend')).l).toEqual(['new', ...own]);
    expect(read(applied(contract, template, 'replace'))).toMatchObject({ own: [1], l: read(template).l });
  });

  test('reaches each item of a list, or the one that is named, and makes no list to do so', () => {
    const template = lines('l[]: { v: each }', 'l[b]: { v: named }', 'l: [{ w: 1 }]', 'm:', '  absent[]: { v: 1 }');
    const once = applied('l: [{ name: a }, { id: b }, { name: c, v: own }, 5]', template);
    expect(read(once)).toEqual({
      l: [{ name: 'a', v: 'each' }, { id: 'b', v: 'named' }, { name: 'c', v: 'own' }, 5, { w: 1, v: 'each' }],
    });
    expect(applied(once, template)).toBe(once);
  });
});

describe('the text', () => {
  test("takes the template's quotes and comments, in its own indentation", () => {
    const template = lines(
      '# About the template.',
      'm:',
      '  # Why.',
      `  "k": 'v' # beside`,
      '  sql: |',
      '    a',
      '      b',
      'l:',
      '  # First.',
      '  - name: n',
      '    tags: [x, "y"]',
      'e: [1.50]',
      'f: ["a, b"]',
    );
    const contract = lines(
      'm:',
      '    a: 1 # own',
      '        # b: 2',
      '',
      '# List.',
      'l:',
      '# Zero.',
      '- z',
      'e: # none',
      'f: [ q ]',
    );
    expect(applied(contract, template, 'prepend')).toBe(
      lines(
        ...['m:', '    a: 1 # own', '        # b: 2', '    # Why.', `    "k": 'v' # beside`],
        ...['    sql: |', '        a', '          b', '', '# List.', 'l:', '# First.', '- name: n', '  tags: [x, "y"]'],
        ...['# Zero.', '- z', 'e: [1.50] # none', 'f: [ "a, b", q ]'],
      ),
    );
  });

  test('stays JSON, laid out as it was', () => {
    const [before, after] = [
      { a: {}, l: [1] },
      { a: { on: true }, l: [1, { t: 'x\n' }], n: 31 },
    ];
    for (const indent of [2, 4, '\t'])
      expect(applied(JSON.stringify(before, null, indent), 'a: {on: True}\nl:\n- t: | # c\n    x\nn: 0x1F')).toBe(
        JSON.stringify(after, null, indent),
      );
  });

  test('keeps an alias that gets what its anchor gets, parts one that does not, and refuses what "<<" would spread', () => {
    const shared = lines('a: &x', '  k: 1', 'b: *x');
    expect(applied(shared, '{ a: { n: 2 }, b: { n: 2 } }')).toBe(lines('a: &x', '  k: 1', '  n: 2', 'b: *x'));
    expect(applied(shared, 'b: { n: 2 }')).toBe(lines('a: &x', '  k: 1', 'b:', '  <<: *x', '  n: 2'));
    expect(applied(shared, 'a: { n: 2 }')).toBe(lines('a: &x', '  k: 1', '  n: 2', 'b:', '  k: 1'));
    expect(applied(lines('a: &x { l: [1] }', 'b:', '  <<: *x'), 'b: { l: [2] }')).toContain('  <<: *x\n  l:\n');
    expect(applied(lines('a: &x { k: 1 }', 'b:', '  <<: *x'), 'a: { n: 2 }')).toBeUndefined();
  });

  test('of any style gets the merged values, loses no line or comment, and is the same after a second application', () => {
    const numbers = fc.noShrink(fc.infiniteStream(fc.noBias(fc.nat(999))));
    const modes = fc.constantFrom('append', 'prepend', 'replace');
    fc.assert(
      fc.property(documents, documents, numbers, modes, fc.boolean(), (own, theirs, stream, mode, reaches) => {
        const random = () => stream.next().value / 1000;
        const contract = written(own, random, 'c');
        const template = written(reaches ? { ...theirs, 'a[]': theirs } : theirs, random, 't');
        const once = applied(contract, template, mode);
        const told = `${mode}\n${contract}\n=====\n${template}\n=====\n${once}`;
        expect(once, told).toBeDefined();
        expect(applied(once, template, mode), told).toBe(once);
        expect(isJsonText(once) || !isJsonText(contract), told).toBe(true);
        // The values alone, with no style to go wrong.
        const [a, b] = [contract, template].map((text) => parseSource(text, '').document);
        const plain = mergeTemplate(a, b, { mergesList: () => true, listMode: mode });
        expect(isSameValue(parseSource(once, '').document, plain), told).toBe(true);

        const saved = (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`;
        if (contract.includes('\n')) expect(applied(saved(contract), saved(template), mode), told).toBe(saved(once));
        if (mode === 'replace') return;
        // All else that was written is still there, in its order.
        const words = contract.replace(/\*k\d+|null|~|[[{]\s*[\]}]/g, ' ').match(/[^\s,[\]{}]+/g) ?? [];
        words.reduce((from, word) => {
          expect(once.indexOf(word, from), `${word} in ${told}`).toBeGreaterThanOrEqual(0);
          return once.indexOf(word, from) + word.length;
        }, 0);
      }),
      { numRuns: Number(process.env.PROPERTY_RUNS ?? 200), seed: Number(process.env.PROPERTY_SEED ?? 9) },
    );
  });
});

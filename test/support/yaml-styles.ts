// Random documents, written in the many ways that people write YAML.
import fc from 'fast-check';

const KEYS = ['a', 'b', 'c', 'name', 'on', 'x y'];
const TEXTS = [
  'p',
  'q',
  'no',
  '1.10',
  '',
  "it's",
  'a, b',
  'k: v',
  '# x',
  'é {{V}}',
  '- d',
  'one\ntwo\n',
  'l\n\n # m',
  'z\n\n',
];
const SPELLINGS = ['1', '1.50', '0x1F', 'true', 'False', '12345678901234567890'];

export const documents = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3, depthSize: 'medium' },
    fc.constantFrom(...TEXTS, null, ...SPELLINGS.map((spelling) => () => spelling)),
    { weight: 2, arbitrary: tie('mapping') },
    { weight: 2, arbitrary: fc.array(tie('value'), { maxLength: 3 }) },
  ),
  mapping: fc.dictionary(fc.constantFrom(...KEYS), tie('value'), { maxKeys: 4, noNullPrototype: true }),
})).mapping;

/** The text of a document. `random` gives numbers from 0 to 1, and each comment is `#TAG` and a number of its own. */
export function written(document, random, tag) {
  const pick = (...choices) => choices[Math.floor(random() * choices.length)];
  const sometimes = (share) => random() < share;
  let count = 0;
  const comment = () => `#${tag}${count++};`;
  const beside = () => (sometimes(0.25) ? `  ${comment()}` : '');
  const step = pick('  ', '    ', '   ');
  const anchors = [];
  const isNested = (value) => typeof value === 'object' && value !== null;
  const membersOf = (value) => (Array.isArray(value) ? value.map((item) => [undefined, item]) : Object.entries(value));

  function scalar(value) {
    if (typeof value === 'function') return value();
    if (value === null) return pick('null', '~');
    const quoted = value.includes('\n') ? [] : [`'${value.replaceAll("'", "''")}'`];
    return pick(
      JSON.stringify(value),
      ...quoted,
      ...(/^[a-z][a-z ]*$/.test(value) ? [value, value, `!!str ${value}`] : []),
    );
  }
  function flow(value, indent) {
    if (!isNested(value)) return scalar(value);
    const [open, close] = Array.isArray(value) ? '[]' : '{}';
    const isTall = sometimes(0.3);
    const inner = indent + step;
    const members = membersOf(value).map(
      ([key, own]) => (key === undefined ? '' : `${scalar(key)}: `) + flow(own, inner),
    );
    const last = members.length > 0 ? pick('', '', ',') : '';
    if (!isTall) return `${open}${pick('', ' ')}${members.join(', ')}${last}${close}`;
    const lines = members.map(
      (member, index) => `\n${inner}${member}${index < members.length - 1 ? ',' : last}${beside()}`,
    );
    return `${open}${beside()}${lines.join('')}\n${indent}${close}`;
  }
  function after(value, indent, isItem) {
    if (anchors.length > 0 && sometimes(0.1)) return ` *${pick(...anchors)}${beside()}`;
    if (value === null && sometimes(0.5)) return beside();
    if (typeof value === 'string' && value.includes('\n') && sometimes(0.7)) {
      const header = value.endsWith('\n\n') ? '|+' : value.endsWith('\n') ? pick('|', '>') : '|-';
      const lines = value.replace(/\n$/, '').split('\n');
      return ` ${header}${beside()}${lines.map((line) => `\n${line && indent + step + line}`).join('')}`;
    }
    const anchor = sometimes(0.15) ? `k${count++}` : undefined;
    const head = anchor ? ` &${anchor}` : '';
    let text = '';
    if (!isNested(value) || membersOf(value).length === 0 || sometimes(0.25))
      text = `${head} ${flow(value, indent)}${beside()}`;
    else if (isItem && !anchor && sometimes(0.8)) text = ` ${block(value, `${indent}  `, true).trimStart()}`;
    else
      text = `${head}${beside()}\n${block(value, indent + (!isItem && Array.isArray(value) ? pick('', step) : step))}`;
    if (anchor) anchors.push(anchor);
    return text;
  }
  function block(value, indent, isCompact = false) {
    return membersOf(value)
      .map(([key, own], index) => {
        const above = (index > 0 || !isCompact) && sometimes(0.2) ? pick('\n', `${indent}${comment()}\n`) : '';
        return `${above}${indent}${key === undefined ? '-' : `${scalar(key)}:`}${after(own, indent, key === undefined)}`;
      })
      .join('\n');
  }

  if (sometimes(0.15)) {
    const json = (_, value) => (typeof value === 'function' ? 1.5 : value);
    return JSON.stringify(document, json, pick(0, 2, '\t'));
  }
  const body = Object.keys(document).length === 0 || sometimes(0.05) ? flow(document, '') : block(document, '');
  return pick('', '', '---\n', `${comment()}\n`) + body + pick('\n', '\n', '', `\n${comment()}\n`, '\n...\n');
}

// Documents as text. A key whose value is undefined is left out, and a `Spelled` number keeps every digit.
import {
  boolCoreTag,
  COLLECTION_STYLE,
  DUMP_SCHEMA,
  dump,
  floatCoreTag,
  intCoreTag,
  type Node,
  type ScalarTagDefinition,
  visit,
} from 'js-yaml';
import { formatDecimal, parseDecimal } from '../../model/decimal.js';
import { isMapping, Spelled } from '../../model/document.js';

function printingSpelled(core: ScalarTagDefinition): ScalarTagDefinition {
  const tag = DUMP_SCHEMA.lookupScalarTag(core.tagName) ?? core;
  const isOurs = (value: unknown): boolean =>
    value instanceof Spelled &&
    [boolCoreTag, intCoreTag, floatCoreTag].find((each) => each.checkPattern(value.spelling)) === core;
  return {
    ...tag,
    identify: (value) => isOurs(value) || tag.identify(value),
    represent: (value) => (value instanceof Spelled ? value.spelling : tag.represent(value)),
  };
}

/** Quotes what YAML 1.1 would misread too, such as `NO`, since many tools still read that. */
const SCHEMA = DUMP_SCHEMA.withTags([boolCoreTag, intCoreTag, floatCoreTag].map(printingSpelled));

/** A number that is written with all of its digits; undefined for text that spells none. */
export function exactNumber(text: string): Spelled | undefined {
  const decimal = parseDecimal(text);
  return decimal && new Spelled(Number(text), formatDecimal(decimal));
}

export function printYaml(document: unknown): string {
  return dump(document, {
    schema: SCHEMA,
    noRefs: true,
    lineWidth: -1,
    transform: (documents) => visit(documents, shortenEdit),
  });
}

/** The edits that a converted contract carries are many and not for reading, so each takes one line. */
function shortenEdit(node: Node): undefined {
  const [first] = node.kind === 'mapping' ? node.items : [];
  const isEdit = first?.key.kind === 'scalar' && first.key.value === 'path' && first.value.kind === 'sequence';
  if (isEdit && node.kind === 'mapping') node.style = COLLECTION_STYLE.FLOW;
}

export function printJson(document: unknown): string {
  return `${json(document, '')}\n`;
}

/** Node 20's `JSON.stringify` cannot write a number that a double does not hold. */
function json(value: unknown, indent: string): string {
  const inner = `${indent}  `;
  const block = (open: string, lines: readonly string[], close: string): string =>
    lines.length === 0 ? open + close : `${open}\n${inner}${lines.join(`,\n${inner}`)}\n${indent}${close}`;
  if (value instanceof Spelled) {
    if (typeof value.value === 'boolean') return String(value.value);
    // `01234` and `.inf` are no numbers of JSON, and as text they lose nothing.
    if (/^-?0\d/.test(value.spelling) || !Number.isFinite(value.value)) return JSON.stringify(value.spelling);
    const isJson = /^-?\d+(\.\d+)?([eE][+-]?\d+)?$/.test(value.spelling);
    return isJson ? value.spelling : (exactNumber(value.spelling)?.spelling ?? String(value.value));
  }
  if (Array.isArray(value))
    return block(
      '[',
      value.map((item) => json(item, inner)),
      ']',
    );
  if (!isMapping(value)) return JSON.stringify(value ?? null);
  const entries = Object.entries(value).filter(([, member]) => member !== undefined);
  return block(
    '{',
    entries.map(([key, member]) => `${JSON.stringify(key)}: ${json(member, inner)}`),
    '}',
  );
}

import { isMapping } from '../../../model/document.js';

const RAW = /\{%[-+]?\s*(?:end)?raw\s*[-+]?%\}/;
/** `{{ "text" }}`, the other way to keep text from Jinja. */
const LITERAL = /^\{\{ (".*") \}\}$/s;

/** Text whose value only dbt knows. */
export class Template {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

/** The document with its texts as Jinja would give them back, and a `Template` for each that it would compute. */
export function rendered(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(rendered);
  if (isMapping(value)) return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, rendered(each)]));
  if (typeof value !== 'string') return value;
  const pieces = value.split(RAW);
  const isComputed = pieces.some((piece, index) => index % 2 === 0 && /\{[{%#]/.test(piece));
  return isComputed ? (literalIn(value) ?? new Template(value)) : pieces.join('');
}

function literalIn(text: string): string | undefined {
  const quoted = LITERAL.exec(text)?.[1] ?? '';
  try {
    return String(JSON.parse(quoted.replace(/\\(.)/gs, (pair, letter) => (letter === 'x' ? '\\u00' : pair))));
  } catch {
    return undefined;
  }
}

export function holdsTemplate(value: unknown): boolean {
  if (value instanceof Template) return true;
  return (Array.isArray(value) || isMapping(value)) && Object.values(value).some(holdsTemplate);
}

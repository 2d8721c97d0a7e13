// What is wrong with one text or number, in words that follow its name.
import { fullFormats } from 'ajv-formats/dist/formats.js';
import { closest } from '../../diagnostics/closest.js';
import type { ShapeCode } from '../../diagnostics/finding.js';
import { withoutSecrets } from '../../model/secrets.js';
import { listed, shortened } from '../../model/wording.js';
import type { NumberShape, Shape, TextShape } from './shape.js';

export interface Complaint {
  /** `invalid-value` unless stated. */
  readonly code?: ShapeCode;
  readonly words: string;
  readonly suggestion?: string | undefined;
}

const patterns = new Map<string, RegExp>();

/** Variables, and the `{object}` of a path. */
const PLACEHOLDER = /\$\{[^{}]*\}|\{\{[^{}]*\}\}|\{\w+\}/g;
/** The formats' own patterns take time that grows with the square of a text's length. */
const MAX_FORMATTED_LENGTH = 8192;

function matches(value: string, pattern: string): boolean {
  const compiled = patterns.get(pattern) ?? new RegExp(pattern, 'u');
  patterns.set(pattern, compiled);
  return compiled.test(value);
}

function follows(value: string, name: NonNullable<TextShape['format']>): boolean {
  if (value.length > MAX_FORMATTED_LENGTH) return false;
  const filled =
    name === 'uri' ? value.replace(PLACEHOLDER, (token, at) => (at === 0 && token[0] === '$' ? 'a:0' : '0')) : value;
  const format = fullFormats[name];
  const test: unknown = typeof format === 'object' && 'validate' in format ? format.validate : format;
  return test instanceof RegExp ? test.test(filled) : typeof test === 'function' && test(filled) === true;
}

export function judgeText(value: string, shape: Shape & { is: 'text' | 'choice' }): Complaint | undefined {
  const shown = (): string => `not "${shortened(withoutSecrets(value.slice(0, 1000)), 60)}"`;
  if (shape.is === 'choice') {
    if (shape.values.includes(value)) return undefined;
    const choices = shape.values.length > 1 ? `one of ${listed(shape.values, 15)}` : shape.values[0];
    return { words: `must be ${choices}, ${shown()}.`, suggestion: closest(value, shape.values) };
  }
  const { pattern, format, meaning, examples = [] } = shape;
  if ((pattern === undefined || matches(value, pattern)) && (format === undefined || follows(value, format)))
    return undefined;
  const respelt = value
    .trim()
    .toLowerCase()
    .replace(/[\s_]+/g, '-');
  const fits = pattern !== undefined && format === undefined && matches(respelt, pattern);
  return { words: `must be ${meaning}, ${shown()}.`, suggestion: fits ? respelt : closest(value, examples) };
}

export function judgeNumber(value: number, { isWhole, min, max, above }: NumberShape): Complaint | undefined {
  const isInRange = value >= (min ?? -Infinity) && value <= (max ?? Infinity) && value > (above ?? -Infinity);
  if (isInRange && (isWhole ? Number.isInteger(value) : Number.isFinite(value))) return undefined;
  const lower = above === undefined ? `of at least ${min}` : `above ${above}`;
  const range = max === undefined ? lower : `from ${min} to ${max}`;
  return {
    words: `must be a ${isWhole ? 'whole ' : ''}number${(min ?? above) === undefined ? '' : ` ${range}`}, not ${value}.`,
  };
}

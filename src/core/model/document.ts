// A contract as it was written: mappings, lists, text, null, and numbers and booleans with their spelling.
import type { Finding, Remark } from '../diagnostics/finding.js';
import { formatPointer, type Pointer, type Position, type Span } from '../diagnostics/position.js';

/** An unquoted number or boolean with its spelling: `01234` and `1.10` may be meant as text. */
export class Spelled {
  readonly value: number | boolean;
  readonly spelling: string;

  constructor(value: number | boolean, spelling: string) {
    this.value = value;
    this.spelling = spelling;
  }
}

export type Mapping = Record<string, unknown>;

/**
 * The document and its file. An element's `at` points into it, which is how the keys that the model
 * does not interpret, the comments and the unresolved variables stay within reach.
 */
export interface ContractSource {
  readonly file: string;
  readonly text: string;
  readonly document: unknown;
  /** The files from which it inherits, the nearest first. */
  readonly settings?: readonly SettingsFile[] | undefined;
  /** Where an element starts: at its key, if it has one. */
  locate(pointer: Pointer): Position;
  /** An element's key, or its value where that is a single one. */
  span(pointer: Pointer, part: 'key' | 'value'): Span;
}

/** A `_system.yaml` or `_domain.yaml` above a LakeLogic contract. */
export interface SettingsFile {
  readonly file: string;
  /** From the contract's folder to this file's: `.`, `..` or such as `../..`. */
  readonly way: string;
  readonly text: string;
  /** Why it could not be read, in which case its text is empty. */
  readonly problem?: string;
}

/** A text of the contract, and where it stands. */
export interface Stated {
  readonly value: string;
  readonly at: Pointer;
}

export function isMapping(value: unknown): value is Mapping {
  return typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

export function valueAt(document: unknown, pointer: Pointer): unknown {
  return pointer.reduce((value, step) => {
    if (typeof step === 'number') return Array.isArray(value) ? value[step] : undefined;
    return isMapping(value) && Object.hasOwn(value, step) ? value[step] : undefined;
  }, document);
}

/** A single value as text; undefined for null, a list or a mapping. */
export function spellingOf(value: unknown): string | undefined {
  if (value instanceof Spelled) return value.spelling;
  return ['string', 'number', 'boolean'].includes(typeof value) ? String(value) : undefined;
}

/** The value as `JSON.parse` would give it. */
export function withoutSpellings(value: unknown): unknown {
  if (value instanceof Spelled) return value.value;
  if (Array.isArray(value)) return value.map(withoutSpellings);
  if (!isMapping(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, withoutSpellings(member)]));
}

/** Compact JSON with sorted keys, which is equal for equal values. Numbers keep their spelling. */
export function canonicalText(value: unknown): string {
  if (value instanceof Spelled) return value.spelling;
  if (Array.isArray(value)) return `[${value.map(canonicalText).join(',')}]`;
  if (!isMapping(value)) return JSON.stringify(value ?? null);
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  return `{${keys
    .sort()
    .map((key) => `${JSON.stringify(key)}:${canonicalText(value[key])}`)
    .join(',')}}`;
}

export function placeRemark(
  source: ContractSource,
  { code, severity, message, at, isAboutKey, suggestion }: Remark,
): Finding {
  const place = { ...source.span(at, isAboutKey ? 'key' : 'value'), path: formatPointer(at) };
  if (suggestion === undefined) return { code, severity, message, ...place };
  return { code, severity, message: `${message} Did you mean "${suggestion}"?`, ...place, suggestion };
}

import type { FindingSeverity, Remark, ShapeCode } from '../diagnostics/finding.js';
import { formatPointer, type Pointer } from '../diagnostics/position.js';
import { type Decimal, parseDecimal } from '../model/decimal.js';
import { isMapping, type Mapping, Spelled, type Stated } from '../model/document.js';
import { describeUnset, substitute, type Variables } from '../model/variable.js';

interface Reading {
  /** Without them, variables stay as they were written. */
  readonly variables?: Variables | undefined;
  /** Collects what is wrong, by place and message. Without it, what has the wrong shape is just absent. */
  readonly remarks?: Map<string, Remark> | undefined;
  /** Collects unset variables. Without it, they are errors of the contract. */
  readonly unset?: string[];
}

const AS_WRITTEN: Reading = {};

/**
 * A place in a contract's document, present or not. A getter gives undefined for what is absent, and
 * also records a finding for what has the wrong shape, so one reading reports every fault.
 */
export class Entry {
  readonly value: unknown;
  readonly #reading: Reading;
  /** The pointer or, until that is asked for, the entry that holds this one under `#step`. */
  #place: Pointer | Entry;
  readonly #step: string | number;

  constructor(value: unknown, place: Pointer | Entry, reading: Reading = AS_WRITTEN, step: string | number = '') {
    this.value = value;
    this.#place = place;
    this.#reading = reading;
    this.#step = step;
  }

  get at(): Pointer {
    if (this.#place instanceof Entry) this.#place = [...this.#place.at, this.#step];
    return this.#place;
  }

  /** As a message names it. */
  get label(): string {
    return formatPointer(this.at) || 'The contract';
  }

  get exists(): boolean {
    return this.value !== undefined && this.value !== null;
  }

  get isList(): boolean {
    return Array.isArray(this.value);
  }

  get isMapping(): boolean {
    return isMapping(this.value);
  }

  get isFlag(): boolean {
    return this.value instanceof Spelled && typeof this.value.value === 'boolean';
  }

  get(key: string): Entry {
    const value = this.#mapping();
    return new Entry(value && Object.hasOwn(value, key) ? value[key] : undefined, this, this.#reading, key);
  }

  /** The entry at the end of a path of keys. */
  dig(...keys: readonly string[]): Entry {
    return keys.reduce<Entry>((entry, key) => entry.get(key), this);
  }

  /** What the first of these keys that is there holds. */
  first(...keys: readonly string[]): Entry {
    return keys.map((key) => this.get(key)).find(({ exists }) => exists) ?? this.get(keys[0] ?? '');
  }

  /** A value that the document does not hold as it is, read in the same way as this entry. */
  holding(value: unknown, at: Pointer): Entry {
    return new Entry(value, at, this.#reading);
  }

  keys(): string[] {
    return Object.keys(this.#mapping() ?? {});
  }

  items(): Entry[] {
    if (!Array.isArray(this.value)) return this.#mismatch('a list') ?? [];
    return this.value.map((item, index) => new Entry(item, this, this.#reading, index));
  }

  /** The items of a list, or this entry alone. */
  oneOrMany(): Entry[] {
    if (this.isList) return this.items();
    return this.exists ? [this] : [];
  }

  /** Text with its variables resolved. A number or boolean gives its spelling. */
  text(): string | undefined {
    return this.#resolved(false);
  }

  sql(): string | undefined {
    return this.#resolved(true);
  }

  /** Text that is only shown, so its variables and their secrets stay unresolved. */
  prose(): string | undefined {
    return typeof this.value === 'string' ? this.value.trim() : undefined;
  }

  requiredText(): string {
    const text = this.text();
    if (!this.exists || text === '') this.report('missing-key', `${this.label} is missing.`);
    return text ?? '';
  }

  texts(): string[] {
    return this.oneOrMany().flatMap((item) => item.text() ?? []);
  }

  /** The text with its place. */
  stated(): Stated | undefined {
    const value = this.text();
    return value === undefined ? undefined : { value, at: this.at };
  }

  allStated(): Stated[] {
    return this.oneOrMany().flatMap((item) => item.stated() ?? []);
  }

  /** What `key` holds in each item of this list. */
  pluck(key: string): Stated[] {
    return this.items().flatMap((item) => item.get(key).allStated());
  }

  flag(): boolean | undefined {
    const text = this.text()?.toLowerCase();
    if (text === undefined) return undefined;
    return text === 'true' || text === 'false' ? text === 'true' : this.#mismatch('true or false');
  }

  decimal(): Decimal | undefined {
    const text = this.text();
    return text === undefined ? undefined : (parseDecimal(text) ?? this.#mismatch('a number'));
  }

  count(): number | undefined {
    const text = this.text();
    if (text === undefined) return undefined;
    return /^\d{1,15}(\.0*)?$/.test(text) ? Number(text) : this.#mismatch('a whole number, 0 or more');
  }

  /** This entry again, noting unset variables in `unset` so that they spoil only what uses them. */
  deferringUnset(unset: string[]): Entry {
    const { variables, remarks } = this.#reading;
    return new Entry(this.value, this.#place, { variables, remarks, unset }, this.#step);
  }

  /** This entry again, with its variables as they were written and with no remark on its shape. */
  asWritten(): Entry {
    return new Entry(this.value, this.#place, AS_WRITTEN, this.#step);
  }

  report(code: ShapeCode, message: string, severity: FindingSeverity = 'error'): void {
    const { remarks, unset } = this.#reading;
    if (unset?.length && code === 'invalid-value') return;
    remarks?.set(`${this.at} ${message}`, { code, severity, message, at: this.at, isAboutKey: code === 'unknown-key' });
  }

  #resolved(isSql: boolean): string | undefined {
    if (this.value instanceof Spelled) return this.value.spelling;
    if (typeof this.value !== 'string') return this.#mismatch('a single value');
    const { variables, unset } = this.#reading;
    if (variables === undefined) return this.value;
    const onUnset = (name: string): unknown => unset?.push(name) ?? this.report('invalid-value', describeUnset([name]));
    return substitute(this.value, { variables, onUnset, isSql });
  }

  #mapping(): Mapping | undefined {
    if (!isMapping(this.value)) return this.#mismatch('a mapping of keys to values');
    if (this.#reading.remarks && '$ref' in this.value)
      this.report('unsupported-reference', `${this.label} is a $ref. Write what it points at in its place.`);
    return this.value;
  }

  #mismatch(expected: string): undefined {
    if (this.exists && this.#reading.remarks) this.report('invalid-value', `${this.label} must be ${expected}.`);
    return undefined;
  }
}

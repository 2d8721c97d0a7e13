import type { Finding, FindingCode } from '../diagnostics/finding.js';
import type { Pointer } from '../diagnostics/position.js';
import type { ContractSource } from '../model/contract.js';
import { type Decimal, parseDecimal } from '../model/decimal.js';
import { Spelled } from './document.js';
import { describeUnset, substitute, type Variables } from './variables.js';

interface Reading {
  readonly source: ContractSource;
  readonly variables: Variables;
  readonly findings: Finding[];
  /** Collects unset variables. Without it, they are errors of the contract. */
  readonly unset?: string[];
}

/**
 * A place in a contract's document, present or not. A getter gives undefined for what is absent, and
 * also records a finding for what has the wrong shape, so one reading reports every fault.
 */
export class Entry {
  readonly at: Pointer;
  readonly #value: unknown;
  readonly #reading: Reading;

  constructor(value: unknown, at: Pointer, reading: Reading) {
    this.#value = value;
    this.at = at;
    this.#reading = reading;
  }

  get exists(): boolean {
    return this.#value !== undefined && this.#value !== null;
  }

  get isList(): boolean {
    return Array.isArray(this.#value);
  }

  get isMapping(): boolean {
    return isMapping(this.#value);
  }

  get isFlag(): boolean {
    return this.#value instanceof Spelled && typeof this.#value.value === 'boolean';
  }

  get(key: string): Entry {
    const value = this.#mapping();
    return new Entry(Object.hasOwn(value, key) ? value[key] : undefined, [...this.at, key], this.#reading);
  }

  keys(): string[] {
    return Object.keys(this.#mapping());
  }

  items(): Entry[] {
    if (!Array.isArray(this.#value)) return this.#mismatch('a list') ?? [];
    return this.#value.map((item, index) => new Entry(item, [...this.at, index], this.#reading));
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
    return typeof this.#value === 'string' ? this.#value.trim() : undefined;
  }

  requiredText(): string {
    const text = this.text();
    if (!this.exists || text === '') this.report('missing-key', `${this.#label()} is missing.`);
    return text ?? '';
  }

  texts(): string[] {
    return this.oneOrMany().flatMap((item) => item.text() ?? []);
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
    return new Entry(this.#value, this.at, { ...this.#reading, unset });
  }

  report(code: FindingCode, message: string, severity: Finding['severity'] = 'error'): void {
    const { findings, source, unset } = this.#reading;
    if (unset?.length && code === 'invalid-value') return;
    const position = source.locate(this.at);
    const isRepeat = findings.some(
      (known) => known.message === message && known.line === position.line && known.column === position.column,
    );
    if (!isRepeat) findings.push({ code, severity, message, ...position });
  }

  #resolved(isSql: boolean): string | undefined {
    if (this.#value instanceof Spelled) return this.#value.spelling;
    if (typeof this.#value !== 'string') return this.#mismatch('a single value');
    const { variables, unset } = this.#reading;
    const onUnset = (name: string): unknown => unset?.push(name) ?? this.report('invalid-value', describeUnset([name]));
    return substitute(this.#value, { variables, onUnset, isSql });
  }

  #mapping(): Record<string, unknown> {
    if (isMapping(this.#value) && '$ref' in this.#value) {
      this.report('unsupported-reference', `${this.#label()} is a $ref. Write what it points at in its place.`);
    }
    return isMapping(this.#value) ? this.#value : (this.#mismatch('a mapping of keys to values') ?? {});
  }

  #mismatch(expected: string): undefined {
    if (this.exists) this.report('invalid-value', `${this.#label()} must be ${expected}.`);
    return undefined;
  }

  #label(): string {
    const path = this.at.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`)).join('');
    return path.slice(1) || 'The contract';
  }
}

function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

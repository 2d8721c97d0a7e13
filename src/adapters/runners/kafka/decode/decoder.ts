// From the bytes of a key or a value to plain data. Each message shows its own format.
import { FluidError, isMapping, type SourceField, type Tools } from '../../../../api/index.js';
import type { Message } from '../cluster/records.js';
import { readingOfConnect } from './connect-schema.js';
import { parseExactly, Undecodable, Unusable } from './exact.js';
import { type RowReading, readNullable } from './logical.js';
import { type Registry, readingById, utf8 } from './registry.js';

const HEAD = '{"schema":';
const BETWEEN = ',"payload":';
const KEPT_SCHEMAS = 1000;

export type Row = Record<string, unknown>;

export interface Decoded {
  readonly value: unknown;
  /** Undefined where it came with no schema. */
  readonly schema: RowReading | undefined;
}

/** The registry's framing is a zero and then the id of a schema. No JSON begins so. */
function schemaIdOf(bytes: Buffer | null): number | undefined {
  return bytes && bytes.length >= 5 && bytes[0] === 0 ? bytes.readUInt32BE(1) : undefined;
}

export function fieldsOf(schema: RowReading | undefined): SourceField[] | undefined {
  return schema?.fields && [...schema.fields].map(([name, { type }]) => ({ name, type }));
}

export function rowIn(value: unknown): Row {
  if (isMapping(value)) return value;
  throw new Undecodable('it is not an object');
}

/** Undefined where other keys follow the value. */
function wholeValueIn(json: string): unknown {
  try {
    return parseExactly(json);
  } catch {
    return undefined;
  }
}

export class Decoder {
  readonly #registry: Registry | undefined;
  readonly #tools: Tools;
  readonly #advice: string;
  readonly #byId = new Map<number, RowReading | Undecodable>();
  readonly #byText = new Map<string, RowReading>();

  /** `registryKey` is the setting that names a registry. */
  constructor(registry: Registry | undefined, registryKey: string, tools: Tools) {
    this.#registry = registry;
    this.#tools = tools;
    this.#advice = `Name it as ${registryKey}.`;
  }

  /**
   * Fetches the schemas that these name: those of values, and those of tombstones' keys. Any bytes that begin with a zero
   * seem to name one, so with `isLenient` the lack of a registry is only a fault of those messages.
   */
  async prepare(messages: readonly Message[], { isLenient = false } = {}): Promise<void> {
    for (const { key, value } of messages) {
      const id = schemaIdOf(value ?? key);
      if (id === undefined || this.#byId.has(id)) continue;
      if (this.#registry === undefined && value && !isLenient)
        throw new FluidError('invalid-contract', `The messages have their schema in a registry. ${this.#advice}`);
      if (this.#registry === undefined) continue;
      const reading = await readingById(this.#registry, id, this.#tools).catch((error: unknown) =>
        error instanceof Undecodable ? error : Promise.reject(error),
      );
      this.#byId.set(id, reading);
    }
  }

  decode(bytes: Buffer): Decoded {
    const id = schemaIdOf(bytes);
    if (id === undefined) return this.#decodeJson(utf8(bytes));
    const schema = this.#byId.get(id) ?? new Unusable('it names a schema, and there is no registry');
    if (schema instanceof Undecodable) throw schema;
    return { value: schema.read(bytes.subarray(5)), schema };
  }

  /** A schema is several times as long as its payload, and the same in message after message, so it is parsed once. */
  #decodeJson(text: string): Decoded {
    const cut = text.startsWith(HEAD) && text.endsWith('}') ? text.indexOf(BETWEEN) : -1;
    const head = text.slice(0, Math.max(cut, 0));
    const known = this.#byText.get(head);
    const payload = known && wholeValueIn(text.slice(cut + BETWEEN.length, -1));
    if (known && payload !== undefined) return { value: readNullable(known, payload), schema: known };
    const whole = parseExactly(text);
    if (!isMapping(whole) || Object.keys(whole).sort().join() !== 'payload,schema')
      return { value: whole, schema: undefined };
    if (whole.schema === null) return { value: whole.payload, schema: undefined };
    if (!isMapping(whole.schema)) return { value: whole, schema: undefined };
    const schema = readingOfConnect(whole.schema);
    if (this.#byText.size >= KEPT_SCHEMAS) this.#byText.clear();
    if (cut > 0) this.#byText.set(head, schema);
    return { value: readNullable(schema, whole.payload), schema };
  }
}

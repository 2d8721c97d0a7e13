import {
  boolCoreTag,
  CORE_SCHEMA,
  constructFromEvents,
  EVENT_ID,
  type Event,
  floatCoreTag,
  intCoreTag,
  mapTag,
  mergeTag,
  NOT_RESOLVED,
  type ScalarTagDefinition,
  YAMLException,
} from 'js-yaml';
import { InvalidContractError } from '../../diagnostics/errors.js';
import type { Finding, ShapeCode } from '../../diagnostics/finding.js';
import { formatPointer, type Span } from '../../diagnostics/position.js';
import { type ContractSource, Spelled } from '../../model/document.js';
import { type Events, MAX_DEPTH, readEvents } from './events.js';
import { type Extent, type Outline, outlineOf } from './outline.js';
import { explainSyntax } from './syntax-errors.js';

const MAX_ALIAS_EXPANSION = 100_000;
const TOO_DEEP = `The document nests more than ${MAX_DEPTH} deep.`;

function keepingSpelling(tag: ScalarTagDefinition<number> | ScalarTagDefinition<boolean>): ScalarTagDefinition {
  return {
    ...tag,
    resolve(source, isExplicit, name) {
      const value = tag.resolve(source, isExplicit, name);
      return value === NOT_RESOLVED ? value : new Spelled(value, source);
    },
  };
}

const keyText = (key: unknown): unknown => (key instanceof Spelled ? key.spelling : key);

const SCHEMA = CORE_SCHEMA.withTags(mergeTag, [boolCoreTag, intCoreTag, floatCoreTag].map(keepingSpelling), {
  ...mapTag,
  addPair: (mapping, key, value) => mapTag.addPair(mapping, keyText(key), value),
  has: (mapping, key) => mapTag.has(mapping, keyText(key)),
});

export interface ParsedText {
  readonly source: ContractSource;
  /** Keys that are written twice. The document holds the later of each. */
  readonly duplicateKeys: readonly Finding[];
}

/** For those who edit the text. */
export interface ParsedEvents extends ParsedText {
  readonly events: Events;
}

/** Without a BOM, and with one kind of line end. */
export function plainText(written: string): string {
  return written.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');
}

/** Parses YAML 1.2, and so JSON. Throws an `InvalidContractError` where there is no document to be had. */
export function parseText(written: string, file: string): ParsedEvents {
  const plain = plainText(written);
  let parsed: Events | undefined;
  try {
    parsed = readEvents(plain);
    return build(parsed, written, file);
  } catch (error) {
    if (error instanceof InvalidContractError) throw error;
    const { reason, mark } = error instanceof YAMLException ? error : { reason: String(error), mark: undefined };
    const { text, shiftOf } = parsed ?? { text: plain, shiftOf: () => 0 };
    const { start, message } = explainSyntax(reason, mark?.position ?? 0, text);
    const span = spanFinder({ text, shiftOf }, file)({ start, end: start });
    throw new InvalidContractError([
      reason.includes('maxDepth') ? fault('limit-exceeded', span, TOO_DEEP) : fault('syntax', span, message),
    ]);
  }
}

function fault(code: ShapeCode, span: Span, message: string, path = ''): Finding {
  return { code, severity: 'error', message, ...span, path };
}

function build(parsed: Events, written: string, file: string): ParsedEvents {
  const { text, events, shiftOf } = parsed;
  const spanOf = spanFinder({ text, shiftOf }, file);
  const refuse = (code: ShapeCode, extent: Extent, message: string): never => {
    throw new InvalidContractError([fault(code, spanOf(extent), message)]);
  };

  const second = events.findIndex((event, index) => index > 0 && event.type === EVENT_ID.DOCUMENT);
  const start =
    second < 0
      ? undefined
      : events
          .slice(second)
          .map(startOf)
          .find((each) => each >= 0);
  if (start !== undefined)
    refuse('syntax', { start, end: start }, 'A second YAML document starts here. Keep one contract in a file.');

  let outline = events.some(({ type }) => type === EVENT_ID.ALIAS) ? outlineOf(text, events) : undefined;
  if (outline?.firstAlias && outline.expansion > MAX_ALIAS_EXPANSION)
    refuse(
      'limit-exceeded',
      outline.firstAlias,
      `Aliases stand for more than ${MAX_ALIAS_EXPANSION} values, or for themselves.`,
    );
  if (outline?.firstAlias && outline.depth > MAX_DEPTH) refuse('limit-exceeded', outline.firstAlias, TOO_DEEP);

  let document: unknown;
  const options = { source: text, schema: SCHEMA, maxTotalMergeKeys: -1 };
  try {
    [document] = constructFromEvents(events, options);
  } catch {
    // Either a key is repeated, which the outline places and `json` lets through, or this throws again.
    outline ??= outlineOf(text, events);
    [document] = constructFromEvents(events, { ...options, json: outline.duplicateKeys.length > 0 });
  }
  return {
    source: { file, text: written, document, ...locator(text, spanOf, outline) },
    events: parsed,
    duplicateKeys: (outline?.duplicateKeys ?? []).map(({ at, extent }) =>
      fault('duplicate-key', spanOf(extent), `The key "${at.at(-1)}" is written twice. Keep one.`, formatPointer(at)),
    ),
  };
}

/** Parses the text again when first asked, so that a tree of sound contracts keeps no events. */
function locator(
  text: string,
  spanOf: (extent: Extent) => Span,
  known: Outline | undefined,
): Pick<ContractSource, 'locate' | 'span'> {
  let outline = known;
  const span: ContractSource['span'] = (pointer, part) => {
    outline ??= outlineOf(text, readEvents(text).events);
    return spanOf(outline.find(pointer, part));
  };
  return {
    span,
    locate(pointer) {
      const { file, line, column } = span(pointer, 'key');
      return { file, line, column };
    },
  };
}

function spanFinder({ text, shiftOf }: Omit<Events, 'events'>, file: string): (extent: Extent) => Span {
  let lineStarts: number[] | undefined;
  return (extent) => {
    lineStarts ??= [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
    const start = Math.max(extent.start, 0);
    const line = countUpTo(lineStarts, start);
    const lineEnd = (lineStarts[line] ?? text.length + 1) - 1;
    const column = Math.max(start - (lineStarts[line - 1] ?? 0) - shiftOf(line), 0) + 1;
    return { file, line, column, endColumn: column + Math.max(Math.min(extent.end, lineEnd) - start, 1) };
  };
}

/** The document of a YAML or JSON file, in which a repeated key is an error. */
export function parseSource(text: string, file: string): ContractSource {
  const { source, duplicateKeys } = parseText(text, file);
  if (duplicateKeys.length > 0) throw new InvalidContractError(duplicateKeys);
  return source;
}

function startOf(event: Event): number {
  if ('valueStart' in event) return event.valueStart;
  return 'start' in event ? event.start : -1;
}

/** How many of the ascending numbers are at most `limit`. */
function countUpTo(ascending: readonly number[], limit: number): number {
  let [low, high] = [0, ascending.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((ascending[middle] ?? 0) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

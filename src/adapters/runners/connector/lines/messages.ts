// A connector's output: a message of JSON on each line, nearly all of which are records.
import { isMapping, type RunningProgram } from '../../../../api/index.js';
import { spanAt } from './json-text.js';
import type { Spool } from './spool.js';

export type Message = Readonly<Record<string, unknown>>;

export interface Listener {
  /** The keys that lead from a message of the type RECORD to its row. */
  readonly rowAt: readonly string[];
  /** Where a record's row goes, by its stream. Without a spool, it is dropped. */
  spoolFor(record: Message): Spool | undefined;
  /** Any other message. Take from `line` what must stay exact. */
  hear(message: Message, line: string): void;
}

const SPACE = '[ \\t]*';
const STRING = String.raw`"[^"\\\x00-\x1f]*(?:\\(?:["\\/bfnrt]|u[\da-fA-F]{4})[^"\\\x00-\x1f]*)*"`;
const SCALAR = String.raw`${STRING}|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|null|true|false`;
const listOf = (item: string, end: string): string => `(?:${item}${SPACE}(?:,${SPACE}(?!${end})|(?=${end})))*${end}`;
const objectOf = (value: string): string => `\\{${SPACE}${listOf(`${STRING}${SPACE}:${SPACE}(?:${value})`, '\\}')}`;
const nesting = (value: string): string => `${SCALAR}|${objectOf(value)}|\\[${SPACE}${listOf(`(?:${value})`, '\\]')}`;

/** A row of valid JSON, to the depth that most have. It finds a row's end in half the time that parsing takes. */
const ROW = new RegExp(objectOf(nesting(nesting(SCALAR))), 'y');
/** What may follow a row without changing what the message means. */
const STAMPS = `(?:${SPACE},${SPACE}"(?:time_extracted|version|emitted_at)"${SPACE}:${SPACE}(?:${SCALAR}))*${SPACE}\\}`;
/** A longer line could overflow the stack of the regular expression. */
const LONGEST_MATCHED = 1 << 16;
const REMEMBERED_HEADS = 16;
const QUOTED_CHARACTERS = 200;

function parse(line: string, running: RunningProgram): Message {
  try {
    const message: unknown = JSON.parse(line);
    if (isMapping(message) && typeof message.type === 'string') return message;
  } catch {
    // The parser's message quotes the text.
  }
  // What may be a row is not repeated, since it may hold personal data.
  const isQuoted = !line.includes('{') && line.length <= QUOTED_CHARACTERS;
  running.note(isQuoted ? line : `(${line.length} characters that are not shown)`);
  throw running.failure('printed a line that is no message of its protocol. Its logs belong on standard error.');
}

/** Reads to the end of the output. The spools hold the rows' own text, so no digit is lost. */
export async function readMessages(running: RunningProgram, { rowAt, spoolFor, hear }: Listener): Promise<void> {
  const tail = new RegExp(`(?:${STAMPS}){${rowAt.length}}[ \\t\\r]*\\n`, 'y');
  /** How the records that were seen lately began. One that begins so, and ends with stamps, is of the same stream. */
  const heads: { readonly text: string; readonly spool: Spool | undefined }[] = [];
  const spools = new Set<Spool>();

  function takeKnown(lines: string, start: number): boolean {
    for (const { text, spool } of heads) {
      if (!lines.startsWith(text, start)) continue;
      ROW.lastIndex = start + text.length;
      if (!ROW.test(lines)) return false;
      tail.lastIndex = ROW.lastIndex;
      if (!tail.test(lines)) return false;
      spool?.add(lines.slice(start + text.length, ROW.lastIndex));
      return true;
    }
    return false;
  }

  function take(line: string): void {
    if (line.trim() === '') return;
    const message = parse(line, running);
    if (String(message.type).toUpperCase() === 'RECORD') takeRecord(message, line);
    else hear(message, line);
  }

  function takeRecord(message: Message, line: string): void {
    const span = spanAt(line, rowAt);
    const row = span && line.slice(span.start, span.end).trim();
    if (span === undefined || !row?.startsWith('{')) throw running.failure('printed a record without a row.');
    const spool = spoolFor(message);
    // A carriage return is white space to JSON, and the end of a line to a reader of lines.
    spool?.add(row.replaceAll('\r', ''));
    if (spool) spools.add(spool);
    const text = line.slice(0, line.indexOf('{', span.start));
    tail.lastIndex = 0;
    if (tail.test(`${line.slice(span.end)}\n`) && !heads.some((head) => head.text === text))
      heads.splice(0, heads.length, { text, spool }, ...heads.slice(0, REMEMBERED_HEADS - 1));
  }

  for await (const lines of running.output) {
    for (let start = 0, end = 0; start < lines.length; start = end + 1) {
      end = lines.indexOf('\n', start);
      if (end - start > LONGEST_MATCHED || !takeKnown(lines, start)) take(lines.slice(start, end));
    }
    for (const spool of spools) if (spool.isFull) await spool.flush();
  }
}

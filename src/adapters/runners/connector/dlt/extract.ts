// Runs fluid_dlt, which leaves each stream's rows in a scratch folder.
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import {
  type ErrorCode,
  FluidError,
  type RunContext,
  type RunningProgram,
  type SourceField,
  suggest,
} from '../../../../api/index.js';
import { type Message, readMessages } from '../lines/messages.js';
import { silenceOf } from '../options.js';
import { pythonOf, remedyFor } from './python.js';
import type { DltSource, Told } from './source.js';

// The command's bundle has a path here, and the library's a URL. The build puts the folder beside both.
const HERE = import.meta.url.startsWith('file:') ? fileURLToPath(import.meta.url) : import.meta.url;

const MOST_WARNINGS = 20;

const ENV = {
  RUNTIME__DLTHUB_TELEMETRY: 'false',
  // A trace holds the settings that dlt has resolved.
  ENABLE_RUNTIME_TRACE: 'false',
  PYTHONUNBUFFERED: '1',
};

const CODES: readonly ErrorCode[] = [
  'usage',
  'invalid-contract',
  'unknown-name',
  'ambiguous-input',
  'file-not-found',
  'unsupported-source',
  'query-failed',
  'connection-failed',
  'access-denied',
];

/** What is said of a stream once all of it is extracted. */
export interface Extracted {
  readonly files: readonly { readonly path: string; readonly label: string }[];
  readonly bytes: number;
  readonly state: string;
  readonly fields?: readonly SourceField[];
  readonly areNew?: boolean;
  readonly deletedBy: string | null;
}

function failureOf(told: Message, running: RunningProgram, python: string, source: DltSource): FluidError {
  const { code, message, wanted, offered, module, stream } = told;
  if (code === 'missing-package') {
    const remedy = remedyFor(python, source, typeof module === 'string' ? module : undefined);
    return new FluidError(code, `${python} ${message} ${remedy}`);
  }
  const advice = Array.isArray(offered) && offered.length > 0 ? ` ${suggest(String(wanted), offered)}` : '';
  return running.failure(
    `failed${stream ? ` on ${stream}` : ''}. ${message}${advice}`,
    CODES.find((each) => each === code),
  );
}

export async function extract(context: RunContext, source: DltSource, job: Told): Promise<Extracted[]> {
  const python = await pythonOf(context);
  const program = {
    command: python,
    args: [join(dirname(HERE), 'fluid_dlt', '__main__.py')],
    label: 'dlt',
    remedy: `This build needs Python with dlt. ${remedyFor('python3', source)}`,
    env: ENV,
    input: JSON.stringify({ ...job, source: source.name }),
    silenceMilliseconds: silenceOf(context),
  };
  return context.runProgram(program, async (running) => {
    const extracted: Extracted[] = [];
    const warnings = new Set<string>();
    let last: Message | undefined;
    function hear(message: Message): void {
      const text = String(message.message);
      if (message.type === 'STREAM') extracted.push(message as unknown as Extracted);
      else if (message.type === 'UNENFORCED') context.report(String(message.key), text);
      else if (message.type === 'SECRETS') for (const value of [message.values].flat()) context.conceal(String(value));
      else if (message.type === 'END' || message.type === 'FAILURE') last = message;
      else if (message.type === 'WARNING' && warnings.size < MOST_WARNINGS && !warnings.has(text)) {
        warnings.add(text);
        context.log('warn', text);
      }
    }
    await readMessages(running, { rowAt: ['row'], spoolFor: () => undefined, hear });
    if (last?.type === 'FAILURE') throw failureOf(last, running, python, source);
    if (last === undefined || extracted.length !== context.streams.length)
      throw running.failure('ended before it had read every stream.');
    return extracted;
  });
}

import { FluidError, interrupted, QueryError } from '../../../core/diagnostics/errors.js';

/** DuckDB met a line that its strict readers refuse. Mending the file makes it readable. */
export class IrregularText extends FluidError {
  constructor(message: string) {
    super('unreadable-file', message);
  }
}

/** What a reader's view raises on a row of empty fields, which only the mender may skip. */
export const BLANK_ROW = '_fluid_blank_row';

const IRREGULAR = new RegExp(
  `CSV Error on Line|CSV Parser|Parallel CSV Reader|Malformed JSON in file|JSON array with format|maximum_object_size|${BLANK_ROW}`,
);

/** What follows these marks is our own SQL, or advice about DuckDB's settings. */
export function gistOf(message: string): string {
  const marks = /\n\s*(?:LINE \d+:|Possible (?:fixes|solutions?):)/i;
  return message.replace(/^Failed to extract statements: /, '').split(marks)[0] ?? '';
}

/** DuckDB's errors carry their kind only as the start of their text. */
export function translateError(error: unknown): unknown {
  if (!(error instanceof Error) || error instanceof FluidError) return error;
  const { message } = error;
  const gist = gistOf(message);
  const plain = gist
    .replace(/"?(?:\w+\.)?_fluid_\w+"?,? ?/g, '')
    .replace(/\s+/g, ' ')
    .replace(/,? ?Candidate bindings: ?$/, '')
    .trim();
  const options = { cause: error };

  if (/^INTERRUPT/i.test(message)) return interrupted(options);
  if (/^Out of Memory/.test(message)) {
    return new FluidError(
      'out-of-resources',
      `${plain} Raise --memory-limit, or free disk space in the temporary folder.`,
      options,
    );
  }
  if (/No space left|Too many open files|Disk quota|File too large/.test(message))
    return new FluidError('out-of-resources', plain, options);
  if (IRREGULAR.test(message)) return new IrregularText(gist.split('\n')[0] ?? '');
  if (/^(INTERNAL|FATAL)/.test(message)) return new FluidError('engine-unavailable', plain, options);
  if (/^Permission Error/.test(message)) {
    return new FluidError(
      'query-failed',
      "A contract's SQL can read only that contract's datasets, not other files.",
      options,
    );
  }
  if (/^(IO Error|Invalid Error)|Failed to read file|found in Parquet file/.test(message))
    return new FluidError('unreadable-file', plain, options);
  const discreetly = /^(Conversion|Invalid Input|Out of Range|Not implemented) Error/.exec(plain)?.[0];
  return new QueryError(plain, { ...options, discreetly });
}

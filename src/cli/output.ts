import type { Services } from '../app/services.js';
import { FluidError } from '../core/diagnostics/errors.js';
import type { Host } from './host.js';

export interface OutputFlags<Format> {
  readonly json?: boolean | undefined;
  readonly format?: Format | undefined;
  readonly output?: string | undefined;
}

interface Output<Format> {
  deliver(
    render: (format: Format | 'text' | 'json', colour: boolean) => string,
    host: Host,
    services: Services,
  ): Promise<void>;
}

/**
 * With a file, the chosen format goes there, and stdout still gets the text or, under `--json`, the JSON.
 * Without a format, `extensions` picks one by the file's name.
 */
export function planOutput<Format extends string>(
  { json, format, output }: OutputFlags<Format>,
  extensions: readonly (readonly [RegExp, Format])[],
): Output<Format> {
  const shown = json ? 'json' : 'text';
  if (json && output === undefined && (format ?? 'json') !== 'json')
    throw new FluidError(
      'usage',
      `--json and the format ${format} cannot both go to standard output. Write one of them to a file.`,
    );
  return {
    async deliver(render, { stdout, allowsColour }, { files }) {
      if (output !== undefined)
        await files.write(output, [
          render(format ?? extensions.find(([name]) => name.test(output))?.[1] ?? shown, false),
        ]);
      stdout.stream.write(
        render(output === undefined ? (format ?? shown) : shown, allowsColour && stdout.isInteractive),
      );
    },
  };
}

/** Refuses to write over a file that the command reads. */
export async function protectInputs(
  output: string | undefined,
  inputs: readonly string[],
  { files }: Services,
): Promise<void> {
  if (output === undefined || (await files.kindOf(output)) === undefined) return;
  for (const input of inputs) {
    if (await files.isSame(output, input))
      throw new FluidError(
        'usage',
        `${files.label(output)} is an input of this command, so it cannot be written. Choose another file.`,
      );
  }
}

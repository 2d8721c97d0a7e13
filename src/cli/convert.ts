// `export` and `import`, and the same under `odcs`.
import { type ExportOptions, exportContract, type Syntax } from '../app/export.js';
import { type ImportOptions, importContract } from '../app/import.js';
import type { Services } from '../app/services.js';
import type { Converted } from '../core/formats/conversion.js';
import { renderJson } from '../report/json.js';
import { printable } from '../report/summary.js';
import type { Host } from './host.js';
import { protectInputs } from './output.js';

interface Flags {
  readonly json?: boolean;
  readonly output?: string;
  readonly format?: Syntax;
}

export function runExport(
  path: string,
  flags: Flags & ExportOptions & { readonly dataset?: readonly string[] },
  host: Host,
): Promise<number> {
  return run(path, flags, host, (syntax, services) =>
    exportContract(path, { ...flags, syntax, datasets: flags.dataset }, services),
  );
}

export function runImport(path: string, flags: Flags & ImportOptions, host: Host): Promise<number> {
  const named = /(?:^|[\\/.])(fluid|odcs)\.\w+$/.exec(flags.output ?? '')?.[1];
  const as = flags.as ?? (['fluid', 'odcs'] as const).find((format) => format === named && format !== flags.from);
  return run(path, flags, host, (syntax, services) => importContract(path, { ...flags, as, syntax }, services));
}

async function run(
  path: string,
  { json, output, format }: Flags,
  host: Host,
  convert: (syntax: Syntax, services: Services) => Promise<Converted>,
): Promise<number> {
  const services = await host.services();
  const file = output === '-' ? undefined : output;
  await protectInputs(file, [path], services);
  const { text, losses } = await convert(format ?? (/\.json$/i.test(file ?? '') ? 'json' : 'yaml'), services);
  if (file !== undefined) await services.files.write(file, [text]);
  if (json) {
    host.stdout.stream.write(
      renderJson({ file: file === undefined ? null : services.files.label(file), text, losses }),
    );
    return 0;
  }
  host.stdout.stream.write(file === undefined ? text : `Wrote ${printable(services.files.label(file))}.\n`);
  host.stderr.stream.write(
    losses.map(({ kind, subject, message }) => `${printable(`${kind} ${subject}: ${message}`)}\n`).join(''),
  );
  return 0;
}

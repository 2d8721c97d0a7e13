// `validate`, `odcs validate` and `schema`.
import { editorSchema } from '../app/editor-schema.js';
import { FINDING_KINDS } from '../app/finding-kinds.js';
import { type ValidateOptions, validate } from '../app/validate/validate.js';
import { renderFindings, renderFindingsAsSarif, renderFindingsForGithub } from '../report/findings.js';
import { renderJson } from '../report/json.js';
import { printable } from '../report/summary.js';
import type { Host } from './host.js';
import { type OutputFlags, planOutput, protectInputs } from './output.js';

type Format = 'text' | 'json' | 'sarif' | 'github';

export interface ValidateFlags extends ValidateOptions, OutputFlags<Format> {
  readonly quiet?: boolean;
  readonly verbose?: boolean;
}

export async function runValidate(paths: readonly string[], flags: ValidateFlags, host: Host): Promise<number> {
  const output = planOutput<Format>(flags, [
    [/\.sarif(\.json)?$/i, 'sarif'],
    [/\.json$/i, 'json'],
  ]);
  const services = await host.services();
  const result = await validate(paths.length > 0 ? paths : ['.'], { ...flags, signal: host.signal }, services);
  await protectInputs(
    flags.output,
    result.contracts.map(({ file }) => file),
    services,
  );

  function render(format: Format, colour: boolean): string {
    switch (format) {
      case 'text':
        return renderFindings(result, {
          colour,
          detail: flags.verbose ? 'verbose' : flags.quiet ? 'quiet' : undefined,
        });
      case 'json':
        return renderJson(result);
      case 'sarif':
        return renderFindingsAsSarif(result, FINDING_KINDS, host.version);
      case 'github':
        return renderFindingsForGithub(result);
    }
  }

  await output.deliver(render, host, services);
  return result.valid ? 0 : 1;
}

export async function runSchema(
  format: Parameters<typeof editorSchema>[0],
  flags: { readonly schemaVersion?: string; readonly output?: string },
  host: Host,
): Promise<number> {
  const text = renderJson(editorSchema(format, flags.schemaVersion));
  if (flags.output === undefined) host.stdout.stream.write(text);
  else await (await host.services()).files.write(flags.output, [text]);
  return 0;
}

export async function runOdcsValidate(
  path: string,
  { json, report, roundtrip }: { json?: boolean; report?: string; roundtrip?: boolean },
  host: Host,
): Promise<number> {
  const services = await host.services();
  await protectInputs(report, [path], services);
  const { validateOdcs } = await import('../app/validate/validate-odcs.js');
  const result = await validateOdcs(path, roundtrip ?? false, services);
  const differences = (result.roundtrip?.differences ?? [])
    .map((place) => `The round trip changes ${printable(place)}.\n`)
    .join('');
  await planOutput<'json'>({ json, format: report === undefined ? undefined : 'json', output: report }, []).deliver(
    (format, colour) => (format === 'json' ? renderJson(result) : differences + renderFindings(result, { colour })),
    host,
    services,
  );
  return result.valid ? 0 : 1;
}

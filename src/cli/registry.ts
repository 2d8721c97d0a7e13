// `registry list`, `check` and `activate`, and `impact`.
import { FINDING_KINDS } from '../app/finding-kinds.js';
import { type ActivateOptions, activate } from '../app/registry/activate.js';
import { checkRegistry, type RegistryCheckOptions } from '../app/registry/check.js';
import { impact } from '../app/registry/impact.js';
import { type ListOptions, listRegistry } from '../app/registry/list.js';
import { FluidError } from '../core/diagnostics/errors.js';
import { renderFindingsAsSarif } from '../report/findings.js';
import { renderJson } from '../report/json.js';
import {
  renderActivation,
  renderImpact,
  renderList,
  renderRegistryCheck,
  renderRegistryCheckForGithub,
} from '../report/registry.js';
import type { Host } from './host.js';
import { type OutputFlags, planOutput } from './output.js';
import { printing } from './printing.js';

type Format = 'text' | 'json' | 'sarif' | 'github';

export const runList = printing(
  (_: undefined, options: ListOptions, services) => listRegistry(options, services),
  renderList,
);
export const runImpact = printing(impact, renderImpact);

export async function runRegistryCheck(flags: RegistryCheckOptions & OutputFlags<Format>, host: Host): Promise<number> {
  const output = planOutput<Format>(flags, [
    [/\.sarif(\.json)?$/i, 'sarif'],
    [/\.json$/i, 'json'],
  ]);
  if (/\.ya?ml$/i.test(flags.output ?? ''))
    throw new FluidError('usage', `${flags.output} is named as a contract or a registry is. Choose another file.`);
  const services = await host.services();
  const result = await checkRegistry({ ...flags, signal: host.signal }, services);

  function render(format: Format, colour: boolean): string {
    switch (format) {
      case 'text':
        return renderRegistryCheck(result, colour);
      case 'json':
        return renderJson(result);
      case 'sarif':
        return renderFindingsAsSarif(result, FINDING_KINDS, host.version);
      case 'github':
        return renderRegistryCheckForGithub(result);
    }
  }

  await output.deliver(render, host, services);
  return result.valid ? 0 : 1;
}

export function runActivate(
  table: string,
  given: string | undefined,
  flags: ActivateOptions & { readonly contractVersion?: string; readonly json?: boolean },
  host: Host,
): Promise<number> {
  const version = given ?? flags.contractVersion;
  if (version === undefined || version !== (flags.contractVersion ?? version))
    throw new FluidError('usage', `Name one version, as in: fluid registry activate ${table} v2`);
  return printing(
    (name: string, options: ActivateOptions, services) => activate(name, version, options, services),
    renderActivation,
    ({ exitCode }) => exitCode,
  )(table, flags, host);
}

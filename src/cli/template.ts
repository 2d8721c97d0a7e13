import { applyContractTemplate, type TemplateOptions } from '../app/template/apply-contract-template.js';
import { renderJson } from '../report/json.js';
import { renderTemplating } from '../report/template.js';
import type { Host } from './host.js';

export async function runTemplateApply(
  contracts: readonly string[],
  flags: TemplateOptions & { readonly json?: boolean },
  host: Host,
): Promise<number> {
  const { stdout, signal, allowsColour } = host;
  const result = await applyContractTemplate({ ...flags, contracts, signal }, await host.services());
  stdout.stream.write(
    flags.json
      ? renderJson(result)
      : renderTemplating(result, { colour: allowsColour && stdout.isInteractive, isTerminal: stdout.isInteractive }),
  );
  return result.exitCode;
}

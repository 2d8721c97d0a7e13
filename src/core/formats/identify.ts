// Which format and version a document is in.
import type { Remark } from '../diagnostics/finding.js';
import type { Contract } from '../model/contract.js';
import { isMapping, spellingOf, valueAt } from '../model/document.js';

export const FLUID_VERSIONS = ['0.5.7', '0.7.1', '0.7.2', '0.7.3', '0.7.4', '0.7.5', '0.7.6'] as const;
export const ODCS_VERSIONS = ['3.0.0', '3.0.1', '3.0.2', '3.1.0', '3.2.0'] as const;

export const LAKELOGIC_VERSIONS = ['1.0.0'] as const;

const fault = (code: string, key: string | undefined, message: string): Remark => ({
  code,
  severity: 'error',
  message,
  at: key === undefined ? [] : [key],
});

/** The format, or why there is none that can be read. */
export function identify(document: unknown): Contract['format'] | Remark {
  const text = (key: string): string | undefined => spellingOf(valueAt(document, [key]));
  const [fluidVersion, apiVersion] = [text('fluidVersion'), text('apiVersion')];
  if (fluidVersion !== undefined) {
    if (FLUID_VERSIONS.some((known) => known === fluidVersion)) return { name: 'fluid', version: fluidVersion };
    return fault(
      'unsupported-version',
      'fluidVersion',
      `FLUID ${fluidVersion} is not supported. Versions 0.5.7 and 0.7.1 to 0.7.6 are.`,
    );
  }
  const isOdcs = text('kind')?.toLowerCase() === 'datacontract';
  if (apiVersion !== undefined && /^v?3\.[0-2](\.\d+)?$/.test(apiVersion) && (isOdcs || apiVersion.length > 4))
    return { name: 'odcs', version: apiVersion.replace(/^v/, '') };
  if (isOdcs && apiVersion === undefined)
    return fault('missing-key', undefined, 'apiVersion is missing. The newest is v3.2.0.');
  if (isOdcs)
    return fault('unsupported-version', 'apiVersion', `ODCS ${apiVersion} is not supported. Versions 3.0 to 3.2 are.`);
  if (valueAt(document, ['exposes']) !== undefined)
    return fault('missing-key', undefined, 'fluidVersion is missing. The newest stable one is 0.7.5.');
  // Its `version` is the contract's own, and no key names the format.
  if (isMapping(valueAt(document, ['model'])) || valueAt(document, ['info', 'table_name']) !== undefined)
    return { name: 'lakelogic', version: LAKELOGIC_VERSIONS[0] };
  return fault(
    'unknown-format',
    undefined,
    'This is neither FLUID, which has "fluidVersion", nor ODCS, which has "kind: DataContract", nor LakeLogic, which has "info" and "model".',
  );
}

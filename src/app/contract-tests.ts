import { outlineDifferences } from '../core/compat/outlines.js';
import { FluidError } from '../core/diagnostics/errors.js';
import { readBaseline, writeBaseline } from '../core/formats/baseline.js';
import { outlineColumns } from '../core/model/schema-outline.js';
import { loadSoundContract } from './load-sound-contract.js';
import type { Services } from './services.js';

export interface ContractTestsOptions {
  readonly baseline?: string | undefined;
  readonly writeBaseline?: string | undefined;
  readonly env?: string | undefined;
}

export interface ContractTestsResult {
  readonly compatible: boolean;
  readonly reasons: readonly string[];
  readonly written: string | null;
}

/** Holds a contract's columns to a recorded baseline, or records one. A baseline that does not hold is not replaced. */
export async function contractTests(
  path: string,
  options: ContractTestsOptions,
  services: Services,
): Promise<ContractTestsResult> {
  const { files } = services;
  const { baseline, writeBaseline: target } = options;
  if ((baseline ?? target) === undefined)
    throw new FluidError(
      'usage',
      'There is nothing to test against. Record a baseline with --write-baseline FILE, and name it with --baseline FILE.',
    );
  const { datasets } = await loadSoundContract(path, options.env, services);
  const outline = datasets.map((dataset) => ({ name: dataset.name, columns: outlineColumns(dataset) }));
  const reasons =
    baseline === undefined
      ? []
      : [...outlineDifferences(readBaseline(await files.readText(baseline), files.label(baseline)), outline)];
  if (target === undefined || reasons.length > 0) return { compatible: reasons.length === 0, reasons, written: null };
  await files.write(target, [writeBaseline(outline)]);
  return { compatible: true, reasons, written: files.label(target) };
}

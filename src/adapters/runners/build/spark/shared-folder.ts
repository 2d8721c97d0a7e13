// Inputs and outputs pass to a cluster through a folder that all its machines have.
import { copyFile, cp, mkdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { FluidError, type RunContext } from '../../../../api/index.js';
import type { Handover, Named } from '../code/variables.js';

/** Runs work on copies of the inputs, and then brings what it wrote to the places that were asked for. */
export async function throughFolder<T>(
  context: RunContext,
  written: string,
  handover: Handover,
  work: (shared: Handover) => Promise<T>,
): Promise<T> {
  const own = join(await context.resolvePath(written), `fluid-${context.runId}`);
  const unusable = (cause: Error): never => {
    throw new FluidError('unwritable-file', `The shared_folder ${written} cannot be used: ${cause.message}`, { cause });
  };
  const moved = (kind: string, places: readonly Named[]) =>
    places.map(([name, here], index) => ({ name, here, there: join(own, `${kind}-${index}`) }));
  const inputs = moved('input', handover.inputs);
  const outputs = moved('output', context.writesInPlace ? [] : handover.outputs);
  await mkdir(own).catch(unusable);
  try {
    for (const { here, there } of inputs) await copyFile(here, there).catch(unusable);
    const result = await work({
      ...handover,
      inputs: inputs.map(({ name, there }) => [name, there]),
      outputs: context.writesInPlace ? handover.outputs : outputs.map(({ name, there }) => [name, there]),
    });
    for (const { here, there } of outputs)
      if (await stat(there).catch(() => false)) await cp(there, here, { recursive: true }).catch(unusable);
    return result;
  } finally {
    await rm(own, { recursive: true, force: true }).catch(() => context.log('warn', `${own} could not be removed.`));
  }
}

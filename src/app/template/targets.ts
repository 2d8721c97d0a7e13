// The contracts that a template is applied to.
import { layerFolderOf, parseFileName } from '../../core/catalog/naming.js';
import { suggest } from '../../core/diagnostics/closest.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import { formatPosition } from '../../core/diagnostics/position.js';
import type { ContractSource } from '../../core/model/document.js';
import { layering } from '../../core/model/product.js';
import { listed } from '../../core/model/wording.js';
import { findContracts } from '../find-contracts.js';
import { readLeniently } from '../index-tree.js';
import { createProjects } from '../project.js';
import { readRegistry } from '../registry/read-registry.js';
import type { Services } from '../services.js';

export interface TargetOptions {
  /** The template, a YAML or JSON file. */
  readonly baseTemplate: string;
  /** A registry file or several, whose enabled entries name the contracts. */
  readonly registry?: string | readonly string[] | undefined;
  /** Contracts, or folders to search for them, beside or in place of a registry. */
  readonly contracts?: readonly string[] | undefined;
  /** The one layer to apply it to, such as `silver`. */
  readonly stage?: string | undefined;
  readonly signal?: AbortSignal | undefined;
}

interface Target {
  readonly file: string;
  readonly text: string;
  readonly settings: ContractSource['settings'];
}

function layerOf({ file, text, settings }: Target): string | undefined {
  const byPlace = parseFileName(file).layer ?? layerFolderOf(file);
  const contract = byPlace === undefined ? readLeniently(text, file, settings) : undefined;
  return byPlace ?? (contract && layering(contract.product).layer?.toLowerCase());
}

/** Each file is given once, by whatever paths or links it is named. */
export async function findTargets(options: TargetOptions, services: Services): Promise<Target[]> {
  const { files } = services;
  const { contracts = [], signal } = options;
  const registries = [options.registry ?? []].flat();
  const stage = options.stage?.toLowerCase();
  if (registries.length === 0 && contracts.length === 0)
    throw new FluidError('usage', 'Name the contracts: with --registry, or as files or folders.');

  const layers = new Set<string>();
  const isOfStage = (layer: string | undefined): boolean => {
    if (layer !== undefined) layers.add(layer);
    return layer === stage;
  };
  const registered = new Map<string, string | undefined>();
  for (const registry of registries) {
    const { entries, source } = await readRegistry(registry, services);
    for (const { enabled, layer, file, at } of entries) {
      if (!enabled || (stage !== undefined && layer !== undefined && !isOfStage(layer))) continue;
      if (file === undefined) {
        const place = source ? formatPosition(source.locate(at)) : registry;
        throw new FluidError('file-not-found', `${place} No one file is this entry's. Give it a contract_path.`);
      }
      registered.set(file, layer);
    }
  }

  const seen = new Set([await files.realPath(options.baseTemplate)]);
  const targets: Target[] = [];
  for await (const found of findContracts(
    [...registered.keys(), ...contracts],
    createProjects(files),
    services,
    signal,
  )) {
    if ('error' in found) throw found.error;
    if (!('text' in found) || seen.size === seen.add(await files.realPath(found.file)).size) continue;
    if (stage === undefined || isOfStage(registered.get(found.file) ?? layerOf(found))) targets.push(found);
  }
  if (targets.length > 0) return targets;
  const places = listed([...registries, ...contracts].map(files.label));
  throw stage === undefined
    ? new FluidError('file-not-found', `There is no contract to apply the template to in ${places}.`)
    : new FluidError(
        'unknown-name',
        `No contract in ${places} is of the stage ${stage}. ${suggest(stage, [...layers])}`,
      );
}

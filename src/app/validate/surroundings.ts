// Looks up what a contract points at, for the lint rules. Only local files are read, and nothing of them is shown.

import type { ExtensionValidator } from '../../api/plugin.js';
import { FluidError, InvalidContractError } from '../../core/diagnostics/errors.js';
import { unfilledNames } from '../../core/formats/lakelogic/mentions.js';
import { readAgentPermissions } from '../../core/formats/offers/agent-permissions.js';
import { customPropertyFaults } from '../../core/formats/offers/read-offers.js';
import { readContract } from '../../core/formats/read-contract.js';
import { signatureOf, signedText } from '../../core/formats/signature.js';
import { parseSource } from '../../core/formats/yaml/parse.js';
import type { Hit, Sought, Surroundings } from '../../core/lint/rule.js';
import type { Config } from '../../core/model/config.js';
import type { Contract, Dataset } from '../../core/model/contract.js';
import { type Stated, valueAt, withoutSpellings } from '../../core/model/document.js';
import { targetOf } from '../../core/model/link.js';
import { hasVariable } from '../../core/model/variable.js';
import { keepingLookups } from '../check/soundness.js';
import { settingsFinder } from '../load-settings.js';
import type { Registrations } from '../plugins.js';
import type { Services } from '../services.js';

const EXPRESSION_MILLISECONDS = 2000;
const PLUGIN_SECONDS = 10;

export type Survey = (contract: Contract, config: Config, plugins: Registrations) => Promise<Surroundings>;

export function createSurvey(services: Services): Survey {
  const { files, withinTime } = services;
  const indexing = keepingLookups(services);
  const relativesByPath = new Map<string, Promise<Sought<Contract>>>();

  async function seek<T>(path: string, what: string, read: (text: string) => T | undefined): Promise<Sought<T>> {
    const misfit = { problem: `${files.label(path)} is not ${what}.` };
    try {
      // A device or a pipe might never end.
      if (!/\.(ya?ml|json)$/i.test(path)) return misfit;
      const found = read(await files.readText(path));
      return found === undefined ? misfit : { found };
    } catch (error) {
      if (!(error instanceof FluidError) || error.fault === 'environment') throw error;
      return error instanceof InvalidContractError ? misfit : { problem: error.message };
    }
  }

  async function relative({ source }: Contract, written: string): Promise<Sought<Contract>> {
    if (/^https?:/i.test(written) || hasVariable(written)) return { isRemote: true };
    const path = files.beside(source.file, written);
    const sought =
      relativesByPath.get(path) ?? seek(path, 'a contract that can be read', (text) => readContract(text, path));
    relativesByPath.set(path, sought);
    return sought;
  }

  async function named(contract: Contract, name: string): Promise<Sought<Contract> | undefined> {
    const { suppliersAround } = await import('../registry/suppliers.js');
    try {
      const file = (await suppliersAround(contract, indexing).only(name, {}))?.file;
      if (file === undefined) return undefined;
      const text = await files.readText(file);
      return { found: readContract(text, file, { settings: await settingsFinder(files)(file, text) }) };
    } catch (error) {
      if (!(error instanceof FluidError) || error.fault === 'environment') throw error;
      return { problem: error.message };
    }
  }

  async function openapiOf({ source }: Contract, written: string): Promise<Sought<unknown>> {
    const local = /^file:(?:\/\/)?([^#]*)/i.exec(written)?.[1];
    if (local === undefined || hasVariable(local)) return { isRemote: true };
    return seek(files.beside(source.file, local.replaceAll('%20', ' ')), 'an OpenAPI document', (text) => {
      const { document } = parseSource(text, local);
      return ['openapi', 'swagger'].some((key) => valueAt(document, [key]) !== undefined) ? document : undefined;
    });
  }

  return async (contract, config, plugins) => {
    const relatives = new Map<string, Sought<Contract>>();
    const openapi = new Map<Dataset, Sought<unknown>>();
    const signatures = new Map<Dataset, string>();
    const extensions = new Map<string, Hit[]>();
    for (const dataset of contract.datasets) {
      for (const to of dataset.rules.flatMap(({ demand }) => (demand.is === 'relationship' ? demand.to : []))) {
        const target = targetOf(contract, to);
        if (target.is === 'file') relatives.set(target.file, await relative(contract, target.file));
        for (const { name } of target.is === 'named' ? target.readings : []) {
          const sought = await named(contract, name);
          if (sought) relatives.set(name, sought);
        }
      }
      const described = dataset.terms.openapi && (await openapiOf(contract, dataset.terms.openapi.value));
      if (described) openapi.set(dataset, described);
      const signed =
        dataset.terms.signature && signedText(dataset, described && 'found' in described ? described.found : undefined);
      if (signed !== undefined) signatures.set(dataset, await signatureOf(signed));
    }
    for (const extension of contract.product.extensions) {
      const claim = plugins.extensions.get(extension.value);
      if (claim) extensions.set(extension.value, await askPlugin(claim.plugin, claim.validate, extension, contract));
    }
    return {
      config,
      relatives,
      openapi,
      signatures,
      extensions,
      accessFaults: customPropertyFaults(contract),
      permissionFaults: readAgentPermissions(contract).faults,
      unfilled: unfilledNames(contract),
      withinTime: (work) => withinTime(EXPRESSION_MILLISECONDS, work),
    };
  };
}

/** A validator that throws has not passed the extension. */
async function askPlugin(
  plugin: string,
  validate: ExtensionValidator,
  { at }: Stated,
  { source }: Contract,
): Promise<Hit[]> {
  const contract = withoutSpellings(source.document);
  let timer: ReturnType<typeof setTimeout> | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(reject, PLUGIN_SECONDS * 1000, `It gave no answer in ${PLUGIN_SECONDS} s.`);
  });
  try {
    return [...(await Promise.race([validate(valueAt(contract, at), { contract, file: source.file }), late]))].map(
      (problem) => ({
        at: [...at, ...(problem.path ?? [])],
        message: `${plugin}: ${problem.message ?? problem}`,
        severity: problem.severity === 'warning' ? 'warning' : undefined,
      }),
    );
  } catch (error) {
    return [{ at, message: `The plugin ${plugin} failed to validate this: ${String(error).split('\n')[0]}` }];
  } finally {
    clearTimeout(timer);
  }
}

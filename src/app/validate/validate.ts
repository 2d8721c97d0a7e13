import { createCatalog, type Listing, listingOf } from '../../core/catalog/catalog.js';
import { FluidError, unreadableFile } from '../../core/diagnostics/errors.js';
import type { Finding } from '../../core/diagnostics/finding.js';
import { type ExamineOptions, examine } from '../../core/formats/examine.js';
import { lintContract, lintTree } from '../../core/lint/lint.js';
import { type Config, NO_CONFIG } from '../../core/model/config.js';
import { type Contract, environmentsOf } from '../../core/model/contract.js';
import { placeRemark } from '../../core/model/document.js';
import { layering } from '../../core/model/product.js';
import type { ValidatedContract, ValidationResult } from '../../core/model/validation.js';
import { listed } from '../../core/model/wording.js';
import { findContracts } from '../find-contracts.js';
import { requireEnvironment } from '../load-sound-contract.js';
import { loadPlugins, NO_PLUGINS, type Registrations } from '../plugins.js';
import { createProjects, type Project } from '../project.js';
import type { Services } from '../services.js';
import { withFrames } from './frames.js';
import { lintLayout } from './lint-layout.js';
import { createSurvey } from './surroundings.js';

/** Each option has a flag of the same name on `fluid validate`. */
export interface ValidateOptions extends ExamineOptions {
  /** Makes a warning fail too. */
  readonly strict?: boolean | undefined;
  /** Loads and runs the plugins that `fluid.config.yaml` names. */
  readonly plugins?: boolean | undefined;
  /** A file to use in place of the nearest `fluid.config.yaml`. */
  readonly config?: string | undefined;
  /** Reports only on the contracts that differ from this Git revision, and those that depend on them. */
  readonly changedSince?: string | undefined;
  readonly signal?: AbortSignal | undefined;
}

/** These say more than the fault of shape that stands in the same place. */
const TOLD_ANYWAY = ['inline-secret', 'runtime-only-field'];

interface Judged {
  readonly summary: Omit<ValidatedContract, 'valid'>;
  readonly text: string;
  readonly findings: Finding[];
  readonly config: Config;
}

/** Validates contracts, alone and together. What is wrong with them is a result; only a request that cannot be met throws. */
export async function validate(
  paths: readonly string[],
  options: ValidateOptions,
  services: Services,
): Promise<ValidationResult> {
  const { files } = services;
  const started = services.now();
  const projects = createProjects(files, options.config);
  const survey = createSurvey(services);
  const plugins = new Map<Project, Registrations>();
  const environments = new Set<string>();
  const judged: Judged[] = [];
  const listings = new Map<Listing, Judged>();
  const skipped: string[] = [];

  for await (const found of findContracts(paths, projects, services, options.signal)) {
    const { file } = found;
    if ('isSkipped' in found) skipped.push(file);
    if ('error' in found)
      judged.push({
        summary: summarise(file),
        text: '',
        findings: [unreadableFile(file, found.error)],
        config: NO_CONFIG,
      });
    if (!('text' in found)) continue;

    const project = await projects.ofFile(file);
    if (options.plugins && !plugins.has(project)) plugins.set(project, await loadPlugins(project, services));
    const { contract, findings, isExplained } = examine(found.text, file, options, found.settings);
    const entry = {
      summary: summarise(file, contract),
      text: found.text,
      findings: [...findings],
      config: project.config,
    };
    judged.push(entry);
    if (contract === undefined) continue;

    for (const remark of lintContract(
      contract,
      await survey(contract, project.config, plugins.get(project) ?? NO_PLUGINS),
    )) {
      if (TOLD_ANYWAY.includes(remark.code) || !isExplained(remark.at))
        entry.findings.push(placeRemark(contract.source, remark));
    }
    for (const name of environmentsOf(contract)) environments.add(name);
    listings.set(
      listingOf(contract, (path) => files.label(files.beside(file, path))),
      entry,
    );
  }

  if (judged.length === 0)
    throw new FluidError(
      'file-not-found',
      `There is no FLUID, ODCS or LakeLogic contract in ${listed(paths.map(files.label))}.`,
    );
  if (listings.size > 0) requireEnvironment(options.env, [...environments]);
  const catalog = createCatalog([...listings.keys()]);
  for (const { listing, remark } of lintTree(catalog, (each) => listings.get(each)?.config ?? NO_CONFIG))
    listings.get(listing)?.findings.push(placeRemark(listing.source, remark));
  const byFile = new Map(judged.map((each) => [each.summary.file, each]));
  const configOf = (file: string): Config => byFile.get(file)?.config ?? NO_CONFIG;
  for (const { source, remark } of await lintLayout(catalog, configOf, projects, files))
    byFile.get(source.file)?.findings.push(placeRemark(source, remark));
  const isWanted =
    options.changedSince === undefined
      ? () => true
      : await (await import('../registry/changed.js')).changeTest(paths, options.changedSince, projects, services);
  return {
    ...assemble(
      judged.filter(({ summary }) => isWanted(summary.file)),
      options,
    ),
    validation_time: (services.now().getTime() - started.getTime()) / 1000,
    skipped,
  };
}

function summarise(file: string, contract?: Contract): Judged['summary'] {
  const { layer = null, productType = null } = contract ? layering(contract.product) : {};
  const { name = null, version = null } = contract?.format ?? {};
  return {
    file,
    id: contract?.id || null,
    version: contract?.version ?? null,
    format: name,
    schemaVersion: version,
    layer,
    productType,
  };
}

function assemble(
  judged: readonly Judged[],
  { strict }: ValidateOptions,
): Omit<ValidationResult, 'validation_time' | 'skipped'> {
  const fails = ({ severity }: Finding): boolean => severity === 'error' || (severity === 'warning' && strict === true);
  const contracts = judged.map(({ summary, findings }) => ({ ...summary, valid: !findings.some(fails) }));
  const findings = judged.flatMap((each) => withFrames(each.findings, each.text));
  const lines = (wanted: Finding['severity']): string[] =>
    findings
      .filter(({ severity }) => severity === wanted)
      .map(({ file, path, message }) => [judged.length > 1 && file, path, message].filter(Boolean).join(': '));
  const [version = null, ...otherVersions] = new Set(contracts.map(({ schemaVersion }) => schemaVersion));
  return {
    valid: contracts.every(({ valid }) => valid),
    schema_version: otherVersions.length === 0 ? version : null,
    errors: lines('error'),
    warnings: lines('warning'),
    findings,
    contracts,
  };
}

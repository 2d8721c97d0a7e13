import { asFinding, unreadableFile } from '../../core/diagnostics/errors.js';
import type { Finding } from '../../core/diagnostics/finding.js';
import { LAYOUT_RULES, lintRepository, REGISTRY_RULES } from '../../core/lint/lint.js';
import { type Config, NO_CONFIG } from '../../core/model/config.js';
import { placeRemark } from '../../core/model/document.js';
import { groupBy } from '../../core/model/group-by.js';
import type { RegistryCheck } from '../../core/model/tables.js';
import type { FramedFinding } from '../../core/model/validation.js';
import { createProjects } from '../project.js';
import type { Services } from '../services.js';
import { withFrames } from '../validate/frames.js';
import { validate } from '../validate/validate.js';
import type { RootOptions } from './layout.js';
import { openRepository } from './list.js';

/** Each option has a flag of the same name on `fluid registry check`. */
export interface RegistryCheckOptions extends RootOptions {
  /** Makes a warning fail too. */
  readonly strict?: boolean | undefined;
  /** A file to use in place of the nearest `fluid.config.yaml`. */
  readonly config?: string | undefined;
}

/** Whether the registries, the layout and the references between contracts hold together. */
export async function checkRegistry(options: RegistryCheckOptions, services: Services): Promise<RegistryCheck> {
  const { files } = services;
  const repository = await openRepository(options, services);
  const { registries, tables, unread, tableAt } = repository;
  const projects = createProjects(files, options.config);
  const configs = new Map<string, Config>();
  for (const { file } of [...registries, ...tables]) configs.set(file, (await projects.ofFile(file)).config);

  const remarks = lintRepository(
    repository,
    [...REGISTRY_RULES, ...LAYOUT_RULES],
    (file) => configs.get(file) ?? NO_CONFIG,
  );
  const texts = new Map(remarks.map(({ source }) => [source.file, source.text]));
  const found: Finding[] = [
    ...registries.flatMap(({ findings }) => findings),
    ...remarks.map(({ source, remark }) => placeRemark(source, remark)),
  ];
  const findings: FramedFinding[] = [];
  for (const [file, all] of groupBy(found, (finding) => finding.file))
    findings.push(...withFrames(all, texts.get(file) ?? (await files.readText(file).catch(() => ''))));
  for (const file of unread.filter(tableAt)) findings.push(...(await whyUnread(file, services)));

  const count = (wanted: Finding['severity']): number => findings.filter(({ severity }) => severity === wanted).length;
  const [errors, warnings] = [count('error'), count('warning')];
  return {
    valid: errors === 0 && !(options.strict && warnings > 0),
    summary: { contracts: tables.length, registries: registries.length, errors, warnings },
    findings,
  };
}

function whyUnread(file: string, services: Services): Promise<readonly FramedFinding[]> {
  return validate([file], {}, services).then(
    ({ findings }) => findings,
    (error: unknown) => withFrames([unreadableFile(file, asFinding(error))], ''),
  );
}

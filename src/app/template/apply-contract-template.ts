// Applies a template to many contracts, all or none.
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { suggest } from '../../core/diagnostics/closest.js';
import { FluidError, interrupted } from '../../core/diagnostics/errors.js';
import { type Applied, applyTemplate } from '../../core/formats/template/apply-template.js';
import { withoutBrackets } from '../../core/formats/template/merge.js';
import { listsIn, misfitsOf, readTemplate, type Template } from '../../core/formats/template/template.js';
import { groupBy } from '../../core/model/group-by.js';
import { LIST_MODES, type ListMode, type TemplateResult } from '../../core/model/template.js';
import type { FramedFinding } from '../../core/model/validation.js';
import { listed } from '../../core/model/wording.js';
import type { Services } from '../services.js';
import { withFrames } from '../validate/frames.js';
import { validate } from '../validate/validate.js';
import { findTargets, type TargetOptions } from './targets.js';

/** Each but `contracts` has a flag of the same name on `fluid template apply`. */
export interface TemplateOptions extends TargetOptions {
  /** The lists to merge, such as `quality.row_rules` or `exposes[].tags`. Without them, the lists of rules and steps. */
  readonly listMergeKeys?: readonly string[] | undefined;
  /** `append` unless given. */
  readonly listMode?: ListMode | undefined;
  /** Adds what each contract needs so that deleted rows are flagged, and not removed. */
  readonly softDelete?: boolean | undefined;
  /** Gives the diffs, and writes nothing. */
  readonly dryRun?: boolean | undefined;
}

type Outcome = Applied & { readonly file: string; readonly before: string };

const FILES_BETWEEN_PAUSES = 256;

async function errorsOf(
  outcomes: readonly Outcome[],
  template: Template,
  { signal }: TemplateOptions,
  services: Services,
): Promise<FramedFinding[]> {
  const misfits = [...groupBy(outcomes, ({ format }) => format)].flatMap(([format, own]) => {
    const names = own.map(({ file }) => file);
    return format === undefined ? [] : misfitsOf(template, format, listed(names, 3));
  });
  if (misfits.length > 0) return withFrames(misfits, template.source.text);

  const { files } = services;
  const texts = new Map(outcomes.map(({ file, text }) => [file, text]));
  const readText = async (path: string): Promise<string> =>
    texts.get(path) ?? texts.get(files.label(path)) ?? files.readText(path);
  const sources = new Map(outcomes.map(({ file, source }) => [file, source]));
  const { findings } = await validate(
    [...texts.keys()],
    { signal },
    { ...services, files: { ...files, readText } },
    sources,
  );
  return [
    ...outcomes.flatMap(({ refusal, before }) => (refusal ? withFrames([refusal], before) : [])),
    ...findings.filter(({ severity }) => severity === 'error'),
  ];
}

/** An invalid result is a result; only a request that cannot be met throws. */
export async function applyContractTemplate(options: TemplateOptions, services: Services): Promise<TemplateResult> {
  const { files } = services;
  const { baseTemplate, listMode = 'append', softDelete = false, dryRun = false, signal } = options;
  if (!LIST_MODES.includes(listMode))
    throw new FluidError('usage', `There is no list mode "${listMode}". ${suggest(listMode, LIST_MODES)}`);
  const listMergeKeys = options.listMergeKeys?.flatMap((keys) => keys.split(',').flatMap((key) => key.trim() || []));
  const template = readTemplate(await files.readText(baseTemplate), files.label(baseTemplate));
  const reading = {
    ...services,
    files: { ...files, readText: (path: string) => files.readText(path, { keepsBom: true }) },
  };

  const reaches = new Map<string, boolean>();
  const onReach = (path: string, isReached: boolean): unknown => reaches.set(path, reaches.get(path) || isReached);
  const outcomes: Outcome[] = [];
  for (const target of await findTargets(options, reading)) {
    // Nothing here waits, so a signal would otherwise not be heard.
    if (outcomes.length % FILES_BETWEEN_PAUSES === 0) await new Promise(setImmediate);
    if (signal?.aborted) throw interrupted();
    outcomes.push({
      file: target.file,
      before: target.text,
      ...applyTemplate(target, { template, listMergeKeys, listMode, softDelete, onReach }),
    });
  }

  const findings = await errorsOf(outcomes, template, options, services);
  const changes = findings.length > 0 || dryRun ? [] : outcomes.filter(({ text, before }) => text !== before);
  await files.replaceAll(changes.map(({ file, before, text }) => ({ path: file, before, after: text })));
  const lists = listsIn(template);
  // A diff quotes the lines around a change.
  const withSecrets = new Set(findings.flatMap(({ code, file }) => (code === 'inline-secret' ? file : [])));
  return {
    exitCode: findings.length > 0 ? 1 : 0,
    dryRun,
    written: changes.length,
    contracts: outcomes.map(({ file, before, text, notes }) => ({
      file,
      changed: text !== before,
      diff: dryRun && text !== before && !withSecrets.has(file) ? diffOf(file, before, text) : null,
      notes,
    })),
    findings,
    warnings: [
      ...(listMergeKeys ?? [])
        .filter((key) => !lists.includes(withoutBrackets(key)))
        .map((key) => `--list-merge-keys names ${key}, which is no list of the template.`),
      ...[...reaches].flatMap(([path, isReached]) => (isReached ? [] : `No contract has an item for ${path}.`)),
    ],
  };
}

function diffOf(file: string, before: string, after: string): string {
  const path = file.replaceAll('\\', '/').replace(/^\//, '');
  return createTwoFilesPatch(`a/${path}`, `b/${path}`, before, after, undefined, undefined, {
    context: 3,
    headerOptions: FILE_HEADERS_ONLY,
  });
}

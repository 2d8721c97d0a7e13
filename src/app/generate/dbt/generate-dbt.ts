// `generate dbt`.
import { asFinding, FluidError } from '../../../core/diagnostics/errors.js';
import type { Loss } from '../../../core/formats/conversion.js';
import { unmodelledKeys } from '../../../core/formats/unmodelled.js';
import { HEADLINE } from '../../../core/generate/dbt/jinja.js';
import type { Model } from '../../../core/generate/dbt/outline.js';
import { writeProject } from '../../../core/generate/dbt/write-project.js';
import type { Dataset } from '../../../core/model/contract.js';
import { valueAt } from '../../../core/model/document.js';
import { inOrder } from '../../../core/model/in-order.js';
import type { Recipe } from '../../../core/model/recipe.js';
import { describeUnset } from '../../../core/model/variable.js';
import { listed } from '../../../core/model/wording.js';
import { openJob } from '../../apply/job.js';
import { needsOf } from '../../apply/steps.js';
import type { Services } from '../../services.js';
import { readBuilds } from './builds.js';
import { modelsOf } from './models.js';
import { cannotCarry, type Generation } from './places.js';

/** Each has a flag of the same name. */
export interface DbtOptions {
  /** The project's folder. By default, `dbt_project` beside the contract. */
  readonly output?: string | undefined;
  /** Without it, only the first SQL build becomes models. */
  readonly allBuilds?: boolean | undefined;
  readonly overwrite?: boolean | undefined;
  readonly env?: string | undefined;
}

export interface GeneratedDbt {
  readonly folder: string;
  readonly files: readonly string[];
  /** The models and tests of an earlier generation that this one does not have. */
  readonly removed: readonly string[];
  readonly losses: readonly Loss[];
}

function whyLeftOut({ work }: Recipe, isChosen: boolean): string | undefined {
  if (work.is === 'unsupported') return work.reason;
  if (work.is !== 'sql') return 'It is no SQL build.';
  return isChosen ? undefined : 'Without --all-builds, only the first SQL build is written.';
}

/** A build that cannot be carried over is named, and what it writes is a source to the others. */
async function modelsOfBuilds(job: Generation, { allBuilds }: DbtOptions): Promise<Model[]> {
  const { contract, cookbook, losses } = job;
  const { recipes } = cookbook;
  const first = recipes.find(({ work }) => work.is === 'sql');
  const project = { ...job, made: new Map<Dataset, Model>(), sources: new Map() };
  const needs = (recipe: Recipe): string[] => needsOf(recipe, recipes).map(({ build }) => build);
  const all: Model[] = [];
  for (const recipe of inOrder(recipes, ({ id }) => id, needs)) {
    const { id: subject, work, unsetVariables, outputs, at } = recipe;
    const told = losses.length;
    try {
      const why = whyLeftOut(recipe, allBuilds || recipe === first);
      if (why !== undefined || work.is !== 'sql') cannotCarry(why ?? '');
      if (unsetVariables.length > 0) cannotCarry(describeUnset(unsetVariables));
      const taken = outputs.find((dataset) => project.made.has(dataset));
      if (taken) cannotCarry(`Another build writes ${taken.name} too.`);
      const models = await modelsOf(project, recipe, work.stages);
      for (const model of models) if (model.expose) project.made.set(model.expose.dataset, model);
      all.push(...models);
      if (valueAt(contract.source.document, [...at, 'execution']) !== undefined)
        losses.push({ kind: 'dropped', subject, message: 'Left out: its execution.' });
    } catch (error) {
      losses.splice(told, Infinity, {
        kind: 'dropped',
        subject,
        message: `The build is left out. ${asFinding(error).message}`,
      });
    }
  }
  return all;
}

function lossesBesides({ contract, cookbook }: Generation, models: readonly Model[]): Loss[] {
  const datasets = models.flatMap(({ expose }) => expose?.dataset ?? []);
  const keys = unmodelledKeys({ ...contract, datasets });
  const dropped = (subject: string, message: string): Loss => ({ kind: 'dropped', subject, message });
  return [
    ...contract.datasets
      .filter((each) => !datasets.includes(each))
      .map(({ name }) => dropped(name, 'No model makes it, so its columns and rules are left out.')),
    ...cookbook.consumes
      .filter(
        (need) =>
          (need.versionConstraint ?? need.maxAge ?? need.minCompleteness ?? need.requiredPolicies[0]) !== undefined,
      )
      .map(({ product, expose }) =>
        dropped(`${product}.${expose}`, 'dbt does not check the conditions on which it is consumed.'),
      ),
    ...(keys.length > 0 ? [dropped(contract.id, `Left out wherever they stand: ${listed(keys, keys.length)}.`)] : []),
  ];
}

async function save(
  texts: ReadonlyMap<string, string>,
  models: readonly Model[],
  { projectFile, services }: Generation,
  { overwrite }: DbtOptions,
): Promise<Omit<GeneratedDbt, 'losses'>> {
  const { files } = services;
  const pathOf = (way: string): string => files.beside(projectFile, way);
  const labelOf = (way: string): string => files.label(pathOf(way));
  if ((await files.kindOf(pathOf('.'))) === 'file')
    throw new FluidError('usage', `${labelOf('.')} is a file. Name a folder.`);
  for (const way of overwrite ? [] : texts.keys())
    if (await files.kindOf(pathOf(way)))
      throw new FluidError('usage', `${labelOf(way)} is there already. Add --overwrite, or choose another folder.`);

  const shelf = await services.openShelf(undefined, undefined);
  const stale: string[] = [];
  for (const folder of ['models', 'tests']) {
    for (const way of (await shelf.list(pathOf(folder))).map((name) => `${folder}/${name}`))
      if (!texts.has(way) && (await shelf.readText(pathOf(way)))?.startsWith(`{# ${HEADLINE} #}`)) stale.push(way);
  }
  const all = new Map(texts);
  // DuckDB makes no folder for a file that it writes.
  for (const { path } of models.flatMap(({ expose }) => expose?.place ?? [])) {
    const folder = files.beside(pathOf(path), '.');
    if (!(await files.kindOf(folder))) all.set(`${folder}/.gitkeep`, '');
  }
  await shelf.remove(stale.map(pathOf));
  for (const [way, text] of all) await files.write(pathOf(way), [text]);
  return { folder: labelOf('.'), files: [...all.keys()].map(labelOf), removed: stale.map(labelOf) };
}

/** Writes a project for dbt-duckdb from a contract's SQL builds. It runs none of their SQL. */
export async function generateDbt(path: string, options: DbtOptions, services: Services): Promise<GeneratedDbt> {
  const { files } = services;
  const opened = await openJob(path, { env: options.env }, false, services);
  const { contract } = opened;
  const { cookbook, variables } = readBuilds(opened);
  if (!cookbook.recipes.some(({ work }) => work.is === 'sql'))
    throw new FluidError(
      'usage',
      `${contract.source.file} has no SQL build to make models of. For its tables as a source of dbt, run fluid export --to dbt.`,
    );
  const projectFile = files.beside(
    options.output === undefined ? path : 'here',
    `${options.output ?? 'dbt_project'}/dbt_project.yml`,
  );
  const job: Generation = { ...opened, cookbook, projectFile, losses: [] };
  const models = await modelsOfBuilds(job, options);
  if (models.length === 0)
    throw new FluidError(
      'unsupported-source',
      ['No build can be carried over.', ...job.losses.map(({ subject, message }) => `${subject}: ${message}`)].join(
        '\n  ',
      ),
    );
  const project = writeProject(contract, { models, variables });
  const losses = [...job.losses, ...project.losses, ...lossesBesides(job, models)];
  return { ...(await save(project.files, models, job, options)), losses };
}

// Writes the files that `apply` would deploy, and applies nothing.
import { FluidError } from '../../core/diagnostics/errors.js';
import { filesOf, HEADING } from '../../core/generate/deployment/files.js';
import { idleOfMode, idleOfStack } from '../../core/generate/deployment/idle-keys.js';
import { mappingAt } from '../../core/generate/deployment/managed.js';
import { imagesOf, type Stack } from '../../core/generate/deployment/stack.js';
import type { GenerateDeploymentResult } from '../../core/model/deployment.js';
import type { Recipe } from '../../core/model/recipe.js';
import { describeUnset } from '../../core/model/variable.js';
import { acquiringOf, type Job, openJob } from '../apply/job.js';
import { isProduction, signatureDemanded } from '../apply/verify-image.js';
import { requireKnown } from '../operate/open-product.js';
import type { Services } from '../services.js';
import { withTools } from '../tools/tools.js';
import { stackFor, verifyStack, writeStack } from './prepare.js';

export interface GenerateDeploymentOptions {
  /** The folder to write to. Where several builds are managed, each gets one of its name within it. */
  readonly output: string;
  readonly env?: string | undefined;
  /** Only this build. */
  readonly build?: string | undefined;
  /** False leaves the images by their tags, and contacts no registry. */
  readonly verify?: boolean | undefined;
  readonly onWarning?: ((message: string) => void) | undefined;
  readonly signal?: AbortSignal | undefined;
}

async function prepare(job: Job, recipe: Recipe, { verify = true, onWarning, signal }: GenerateDeploymentOptions) {
  const { services, contract, cookbook } = job;
  if (recipe.unsetVariables.length > 0)
    throw new FluidError('unset-variable', `In "${recipe.id}", ${describeUnset(recipe.unsetVariables)}`);
  const options = acquiringOf(recipe)?.engineOptions ?? null;
  const stack = stackFor(job, recipe, options);
  const idle = [...idleOfMode('managed', options), ...idleOfStack(stack)];
  const report = (key: string, reason: string): void => void idle.push({ key, reason });
  if (!verify && (isProduction(job) || mappingAt(options, 'image_signature').publicKey || signatureDemanded(job, {})))
    report('image_signature', 'With --no-verify, the images are neither verified nor pinned by their digests.');
  const place = { folder: services.files.beside(contract.source.file, '.'), environment: recipe.environment, signal };
  const verified = verify
    ? await withTools(place, services, (tools) =>
        verifyStack(job, stack, options, { tools, report, warn: (message) => onWarning?.(message) }),
      )
    : { stack, images: imagesOf(stack) };
  const block = `builds[${cookbook.recipes.indexOf(recipe)}].properties.${recipe.engine}`;
  const unenforced = idle.map(({ key, reason }) => ({ key: `${block}.${key}`, reason }));
  return { ...verified, build: recipe.id, unenforced };
}

/** A chart's templates have no heading, and go by their Chart.yaml. */
async function requireOwnFiles(stack: Stack, folder: string, { files }: Services): Promise<void> {
  for (const [name, text] of filesOf(stack)) {
    const path = `${folder}/${name}`;
    if (!text.startsWith(HEADING) || (await files.kindOf(path)) !== 'file') continue;
    if (!(await files.readText(path)).startsWith(HEADING.trim()))
      throw new FluidError(
        'usage',
        `${files.label(path)} was not written by fluid. Move it, or choose another folder.`,
      );
  }
}

export async function generateDeployment(
  path: string,
  options: GenerateDeploymentOptions,
  services: Services,
): Promise<GenerateDeploymentResult> {
  const { output, env, signal, build } = options;
  if (!output) throw new FluidError('usage', 'Name the folder to write to, with -o.');
  const job = await openJob(path, { env, signal }, false, services);
  const managed = job.cookbook.recipes.filter(
    (recipe) => mappingAt(acquiringOf(recipe)?.engineOptions, 'deployment').mode === 'managed',
  );
  if (managed.length === 0)
    throw new FluidError('usage', `No build of ${job.key.product} has an engine whose deployment.mode is managed.`);
  requireKnown(
    'managed build',
    build,
    managed.map(({ id }) => id),
  );
  // Nothing is written until all have passed.
  const prepared: Awaited<ReturnType<typeof prepare>>[] = [];
  for (const recipe of managed.filter(({ id }) => id === (build ?? id)))
    prepared.push(await prepare(job, recipe, options));
  const folderOf = (id: string): string =>
    prepared.length > 1 ? `${output}/${encodeURIComponent(id).replace(/^\./, '%2E')}` : output;
  for (const each of prepared) await requireOwnFiles(each.stack, folderOf(each.build), services);
  const deployments = [];
  for (const { stack, ...rest } of prepared) {
    const paths = await writeStack(stack, folderOf(rest.build), services);
    const { name, target, secrets } = stack;
    deployments.push({ name, target, secrets, ...rest, files: paths.map(services.files.label) });
  }
  return { deployments };
}

import { TOKEN_LENGTH } from '../../core/checks/tokens.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import type { Dataset } from '../../core/model/contract.js';
import type { Recipe } from '../../core/model/recipe.js';
import type { PreLandHook } from '../../core/runs/hook.js';
import { dlpScan } from '../../core/runs/hooks/dlp-scan.js';
import { createTokenizer } from '../../core/runs/hooks/tokenize-pii.js';
import type { PreparedHook } from '../../core/runs/staging.js';
import { type Attempt, acquiringOf, type Job } from './job.js';

/** The names of the columns that a build lands as tokens. It throws if one cannot hold a token. */
export function tokenizedColumns({ cookbook }: Pick<Job, 'cookbook'>, recipe: Recipe, dataset: Dataset): string[] {
  const hooks = acquiringOf(recipe)?.hooks ?? [];
  if (!hooks.includes('tokenize_pii')) return [];
  const personal = dataset.columns.filter((column) => cookbook.personal.has(column));
  const unfit = personal.find(({ type }) => type.kind !== 'string' || (type.maxLength ?? TOKEN_LENGTH) < TOKEN_LENGTH);
  if (unfit)
    throw new FluidError(
      'invalid-contract',
      `${dataset.name}.${unfit.name} is personal, and its type ${unfit.typeName} cannot hold a token of ${TOKEN_LENGTH} characters. Declare it as string.`,
    );
  return personal.map(({ physicalName }) => physicalName);
}

/** The declared hooks that touch rows, in their order, and then the plugins'. The gates always run, on clear values. */
export async function prepareHooks(
  { recipe, plugins, services, bench, key }: Attempt,
  dataset: Dataset,
): Promise<PreparedHook[]> {
  const acquiring = acquiringOf(recipe);
  if (acquiring === undefined) return [];
  const builtIn: readonly PreLandHook[] = [dlpScan, createTokenizer(services.sha256)];
  const hooks = [
    ...[...new Set(acquiring.hooks)].flatMap((name) => builtIn.filter((hook) => hook.name === name)),
    ...plugins.hooks,
  ];
  const names = hooks.map(({ name }) => name);
  const prepared = [];
  for (const [index, hook] of hooks.entries()) {
    const place = {
      product: key.product,
      expose: dataset.name,
      before: names.slice(0, index),
      after: names.slice(index + 1),
    };
    prepared.push({
      name: hook.name,
      effect: await hook.prepare({ ...place, variables: services.variables, secret: bench.secret }),
    });
  }
  return prepared;
}

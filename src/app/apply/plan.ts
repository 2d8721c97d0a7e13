// The steps of `apply` as a value. Making it runs no SQL of the contract's, and writes nothing.
import type { RunContext } from '../../api/runner.js';
import type { Holding } from '../../api/sink.js';
import type { StateStore } from '../../api/state.js';
import type { Workbench } from '../../api/workbench.js';
import { asFinding } from '../../core/diagnostics/errors.js';
import type { Dataset } from '../../core/model/contract.js';
import { canonicalText, isMapping, withoutSpellings } from '../../core/model/document.js';
import {
  type BuildAction,
  type Obstacle,
  PLAN_FORMAT,
  type Plan,
  type ProvisionAction,
} from '../../core/model/plan.js';
import { isMerging, type Json, type Recipe } from '../../core/model/recipe.js';
import { isSecretKey, isSecretValue, withoutSecrets } from '../../core/model/secrets.js';
import { pathsIn } from '../../core/runs/build-sql.js';
import { isSameStorage, landedColumn } from '../../core/runs/landed-types.js';
import { duckdbType } from '../../core/sql/duckdb/types.js';
import type { Services } from '../services.js';
import { readState, stateAddress } from '../state.js';
import { unservedCatalogs } from './catalogs.js';
import { type Destination, destinationOf } from './destination.js';
import { acquiringOf, type Job, openJob, refuseLoad } from './job.js';
import { cursorAt, cursorColumn, windowOf } from './places.js';
import { preflight, runnerOf, streamsOf } from './preflight.js';
import { baseContext, streamOf } from './run-context.js';
import { sovereigntyObjections } from './sovereignty.js';
import { needsOf, type PlanOptions, type Steps, stepsOf } from './steps.js';

type Unnumbered<Action> = Omit<Action, 'step'>;

interface Survey {
  readonly job: Job;
  readonly steps: Steps;
  /** By expose; undefined where it is not known. */
  readonly holdings: Map<Dataset, Holding | undefined>;
  /** The result of some work or, where it fails as we expect, nothing but an obstacle. */
  unless<T>(action: string, work: () => Promise<T>): Promise<T | undefined>;
}

export function digestOf(
  { planDigest: _, generated_at: __, ...content }: Omit<Plan, 'planDigest'> & { planDigest?: string },
  services: Services,
): string {
  return `sha256:${services.sha256(canonicalText(content))}`;
}

function discreetly(value: unknown, key = ''): Json {
  if (Array.isArray(value)) return value.map((item) => discreetly(item, key));
  if (isMapping(value))
    return Object.fromEntries(Object.entries(value).map(([own, member]) => [own, discreetly(member, own)]));
  if (typeof value === 'boolean' || value === null || value === undefined) return value ?? null;
  if (isSecretKey(key, false) && isSecretValue(String(value))) return '********';
  return typeof value === 'number' && Number.isFinite(value) ? value : withoutSecrets(String(value));
}

/** A server is asked only with `live`. Otherwise the state's last word on it stands. */
async function holdingAt(
  { job, steps }: Survey,
  destination: Destination,
  bench: () => Promise<Workbench>,
  state: StateStore | undefined,
): Promise<Holding | undefined> {
  if (destination.isLocal || steps.settings.live) {
    const sink = await destination.connect(await bench(), job.options.signal);
    return sink.inspect().finally(() => sink.close());
  }
  const commit = await state?.lastCommit(job.key, destination.dataset.name);
  return commit && { exists: true, hasRows: true, commit };
}

function replaces({ intent }: Steps, recipe: Recipe): boolean {
  return intent.kind === 'full_refresh' || (acquiringOf(recipe)?.mode ?? 'full_refresh') === 'full_refresh';
}

async function provision(
  survey: Survey,
  dataset: Dataset,
  inspect: (destination: Destination) => Promise<Holding | undefined>,
): Promise<Unnumbered<ProvisionAction>> {
  const { job, steps } = survey;
  const action_id = `provision_${dataset.name}`;
  const recipe = job.cookbook.recipes.find(({ outputs }) => outputs.includes(dataset));
  const destination = await survey.unless(action_id, async () => destinationOf(job, dataset, recipe));
  const holding = destination && (await survey.unless(action_id, () => inspect(destination)));
  survey.holdings.set(dataset, holding);
  const held = holding?.commit?.columns ?? holding?.columns;
  const isRebuilt = recipe !== undefined && steps.builds.includes(recipe);
  // In a table that others made, a column keeps its type until a value does not fit, which only a run can tell.
  const isOurs = holding?.commit !== undefined;
  const stays = isOurs && holding.hasRows && isRebuilt && !replaces(steps, recipe);
  const heldAs = (name: string) => held?.find((column) => column.name.toLowerCase() === name.toLowerCase())?.storage;
  const columns =
    (await survey.unless(action_id, async () =>
      dataset.columns.map((column) =>
        landedColumn(column, heldAs(column.physicalName), stays ? heldAs(column.physicalName) : undefined),
      ),
    )) ?? [];
  const alterations = (held && isRebuilt ? columns : []).flatMap(({ name, storage }) => {
    const earlier = heldAs(name);
    if (earlier === undefined) return [`add ${name} ${duckdbType(storage)}`];
    return !isOurs || isSameStorage(earlier, storage)
      ? []
      : [`change ${name} from ${duckdbType(earlier)} to ${duckdbType(storage)}`];
  });
  const effect =
    holding === undefined ? 'unknown' : !holding.exists ? 'create' : alterations.length > 0 ? 'alter' : 'keep';
  const verb = { unknown: 'Create or alter, if need be,', create: 'Create', alter: 'Alter', keep: 'Keep' }[effect];
  return {
    action_id,
    action_type: 'provisionDataset',
    op: 'provisionDataset',
    provider: dataset.binding?.type ?? 'local',
    description: `${verb} ${destination?.label ?? dataset.name}`,
    depends_on: [],
    params: {
      exposeId: dataset.name,
      destination: destination?.label ?? null,
      effect,
      columns: columns.map(({ name, storage }) => ({ name, type: duckdbType(storage) })),
      alterations,
      base: holding?.commit?.id ?? null,
    },
  };
}

async function readsOf({ job, steps, holdings }: Survey, recipe: Recipe): Promise<BuildAction['params']['reads']> {
  const { work } = recipe;
  await preflight(job, recipe, steps.intent);
  for (const { message, isStrict } of sovereigntyObjections(job, recipe, job.contract))
    if (isStrict) refuseLoad(message);
  if (work.is !== 'acquisition') {
    const consumed = job.cookbook.consumes.map(({ product, expose }) => `${expose} of ${product}`);
    return (work.is === 'sql' ? work.stages : []).flatMap(({ name, written, inputs }, index) =>
      [
        ...(index === 0 ? consumed : []),
        ...inputs.map(({ server }) => server.address.path ?? ''),
        ...pathsIn(written),
      ].map((from) => ({ stream: name, from, since: null })),
    );
  }
  const streams = [...streamsOf(recipe)].flatMap(([dataset, names]) =>
    names.map((name) => {
      const cursor = cursorColumn({ recipe }, dataset);
      const place = holdings.get(dataset)?.commit?.streams[`${recipe.id}/${name}`];
      const { from, to } = cursor
        ? windowOf({ recipe, intent: steps.intent }, cursor, name, cursorAt(place, cursor))
        : { from: undefined, to: undefined };
      return streamOf(work, name, dataset, {
        window: cursor && { field: cursor.landed.name, kind: cursor.kind, from, to },
        checkpoint: undefined,
      });
    }),
  );
  const forbidden = (): never => refuseLoad('A runner may neither read nor land rows while it plans.');
  const base = baseContext(job, recipe, work, job.options.signal ?? new AbortController().signal, new Map());
  const context: RunContext = {
    ...base,
    source: { ...base.source, login: forbidden },
    runId: 'plan',
    streams,
    findFiles: forbidden,
    scratchPath: forbidden,
    fieldsOf: forbidden,
    land: forbidden,
    log: () => {},
  };
  const { reads } = await (await runnerOf(job, recipe, work)).plan(context);
  return reads.map(({ stream, from }) => ({
    stream,
    from: withoutSecrets(from),
    since: streams.find(({ name }) => name === stream)?.window?.from ?? null,
  }));
}

async function schedule(survey: Survey, recipe: Recipe): Promise<Unnumbered<BuildAction>> {
  const { job, steps } = survey;
  const action_id = `schedule_${recipe.id}`;
  const acquiring = acquiringOf(recipe);
  const how = replaces(steps, recipe) ? 'replace' : acquiring && isMerging(acquiring.mode) ? 'merge' : 'append';
  const needs = needsOf(recipe, job.cookbook.recipes).filter(({ build }) =>
    steps.builds.some(({ id }) => id === build),
  );
  return {
    action_id,
    action_type: 'scheduleTask',
    op: 'scheduleTask',
    provider: 'local',
    description: `Run ${recipe.id} with ${recipe.engine}`,
    depends_on: [
      ...recipe.outputs.map(({ name }) => `provision_${name}`),
      ...needs.map(({ build }) => `schedule_${build}`),
    ],
    params: {
      buildId: recipe.id,
      engine: recipe.engine,
      reads: (await survey.unless(action_id, () => readsOf(survey, recipe))) ?? [],
      writes: recipe.outputs.map(({ name }) => ({ exposeId: name, how })),
      hooks: acquiring?.hooks ?? [],
      maxAttempts: recipe.retries.maxAttempts,
      timeout: recipe.timeout?.text ?? null,
    },
  };
}

export async function planOf(job: Job, steps: Steps): Promise<Plan> {
  const { contract, services, options } = job;
  const obstacles: Obstacle[] = [];
  const survey: Survey = {
    job,
    steps,
    holdings: new Map(),
    unless: (action_id, work) =>
      work().catch((error: unknown) => {
        const { code, message } = asFinding(error);
        if (!obstacles.some((each) => each.message === message) || code !== 'unsupported-source')
          obstacles.push({ action_id, code, message });
        return undefined;
      }),
  };
  const unnumbered = [];
  let opening: Promise<Workbench> | undefined;
  const bench = (): Promise<Workbench> => (opening ??= services.openWorkbench({ signal: options.signal }));
  try {
    await readState(await stateAddress(contract.source.file, options, services), services, async (state) => {
      for (const dataset of new Set([...steps.builds.flatMap(({ outputs }) => outputs), ...steps.bare]))
        unnumbered.push(
          await provision(survey, dataset, (destination) => holdingAt(survey, destination, bench, state)),
        );
    });
  } finally {
    await opening?.then(
      (opened) => opened.close(),
      () => {},
    );
  }
  for (const recipe of steps.builds) unnumbered.push(await schedule(survey, recipe));

  const actions = unnumbered.map((action, index) => ({ step: index + 1, ...action }));
  const edges = actions.flatMap(({ action_id, depends_on }) => depends_on.map((need) => [need, action_id] as const));
  const content = {
    format_version: PLAN_FORMAT,
    generated_at: services.now().toISOString(),
    mode: steps.mode,
    bundleDigest: `sha256:${services.sha256(contract.source.text)}`,
    bindingMode: 'raw',
    contract_metadata: {
      id: contract.id,
      name: contract.product.name ?? null,
      version: contract.version ?? null,
      source_path: contract.source.file,
    },
    settings: steps.settings,
    total_actions: actions.length,
    has_dependencies: edges.length > 0,
    dependency_graph: { nodes: actions.map(({ action_id }) => action_id), edges },
    actions,
    obstacles,
    unenforced: steps.builds.flatMap((recipe) => [...recipe.unenforced, ...unservedCatalogs(job, recipe)]),
    contract: discreetly(withoutSpellings(contract.source.document)),
  } as const;
  return { planDigest: digestOf(content, services), ...content };
}

export async function plan(path: string, options: PlanOptions, services: Services): Promise<Plan> {
  const job = await openJob(path, options, options.plugins ?? false, services);
  return planOf(job, stepsOf(job, options));
}

// A runner on the real write path, with a contract, a sink and a state of its own in a temporary folder.
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Readable } from 'node:stream';
import type { Plugin } from '../api/plugin.js';
import type { Runner } from '../api/runner.js';
import { apply, build } from '../app/apply/apply.js';
import { openJob } from '../app/apply/job.js';
import { plan } from '../app/apply/plan.js';
import { runBuild, withProductState } from '../app/apply/run-build.js';
import { openUpstream } from '../app/apply/sql-inputs.js';
import { runsStatus } from '../app/runs/runs.js';
import type { Services } from '../app/services.js';
import { stateAddress } from '../app/state.js';
import type { LineageEvent } from '../core/model/lineage.js';
import type { Plan } from '../core/model/plan.js';
import type { Run } from '../core/model/run.js';
import { cast, join as joinSql, name, sql } from '../core/sql/sql.js';
import { createServices } from '../wiring.js';
import type { RunnerFixture } from './fixture.js';

const CONTRACT = 'conformance.fluid.json';
const OUTPUT = 'landed/rows.parquet';
const GUARANTEES = ['exactly_once', 'at_least_once', 'at_most_once'] as const;

/** Each step takes the methods that stand in for the runner's own, to watch them or to get in their way. */
export interface Trial {
  readonly events: readonly LineageEvent[];
  plan(instead?: Partial<Runner>): Promise<Plan>;
  apply(instead?: Partial<Runner>): Promise<Run>;
  replay(of: Run, instead?: Partial<Runner>): Promise<Run>;
  /** What `fluid runs status` would print. */
  status(): Promise<string>;
  /** Whether the engine writes the expose itself. */
  writesInPlace(): Promise<boolean>;
  /** As sorted lines of JSON, to be held against `expected`. */
  landed(): Promise<string[]>;
  readonly expected: readonly string[];
}

function contractFor(
  runner: Runner,
  { source = {}, schema, options, build: own, binding: bound }: RunnerFixture,
): unknown {
  const kind = source.kind ?? runner.name;
  const guarantee = GUARANTEES.find((each) => runner.declaredCapabilities.includes(each));
  const properties = {
    source: { ...source, kind },
    delivery: { guarantee },
    ...(options && { [runner.name]: options }),
  };
  const engine = kind === runner.name && !options ? 'custom' : runner.name;
  const binding = bound ?? { platform: 'local', format: 'parquet', location: { path: OUTPUT } };
  return {
    fluidVersion: '0.7.6',
    kind: 'DataProduct',
    id: 'conformance',
    name: 'Conformance',
    metadata: { owner: { team: 'conformance' } },
    builds: [{ id: 'load', pattern: 'acquisition', engine, properties, ...own }],
    exposes: [{ exposeId: 'rows', kind: 'table', binding, contract: { schema } }],
  };
}

function trialIn(cwd: string, runner: Runner, fixture: RunnerFixture): Trial {
  const events: LineageEvent[] = [];
  const columns = fixture.schema.map((column) => String(column.name));
  const spelled = (rows: readonly (readonly unknown[])[]): string[] =>
    rows
      .map((row) => JSON.stringify(row.map((value) => (value === null || value === undefined ? null : `${value}`))))
      .sort();

  function servicesWith(instead: Partial<Runner> = {}): Services {
    const watched: Runner = {
      name: runner.name,
      declaredCapabilities: runner.declaredCapabilities,
      declaredModes: runner.declaredModes,
      declaredOptions: runner.declaredOptions,
      runsCode: runner.runsCode,
      plan: (context) => runner.plan(context),
      run: (context) => runner.run(context),
      replay: (context, runId) => runner.replay(context, runId),
      fingerprint: (context) => runner.fingerprint(context),
      ...instead,
    };
    const emitter = { name: 'conformance', emit: (event: LineageEvent) => void events.push(event) };
    const plugin: Plugin = { name: 'conformance', runners: [watched], lineageEmitters: [emitter] };
    const surroundings = {
      cwd,
      variables: fixture.variables ?? {},
      stdin: () => Readable.from([]),
      now: () => new Date(),
    };
    return {
      ...createServices({ ...surroundings, importModule: (url) => import(url) }),
      loadModule: async () => ({ default: plugin }),
    };
  }

  return {
    events,
    expected: spelled(fixture.rows.map((row) => columns.map((column) => row[column]))),
    plan: (instead) => plan(CONTRACT, { plugins: true }, servicesWith(instead)),
    apply: (instead) => apply(CONTRACT, {}, servicesWith(instead)),
    async replay(of, instead) {
      const services = servicesWith(instead);
      const job = await openJob(CONTRACT, {}, true, services);
      const [recipe] = job.cookbook.recipes;
      if (recipe === undefined) throw new TypeError('The contract of the trial has no build.');
      return withProductState(job, await stateAddress(CONTRACT, {}, services), (stateful) =>
        runBuild(stateful, { recipe, intent: { kind: 'replay', of }, work: build }),
      );
    },
    status: async () => JSON.stringify(await runsStatus(CONTRACT, {}, servicesWith())),
    writesInPlace: async () =>
      (await openJob(CONTRACT, {}, true, servicesWith())).cookbook.recipes.some(({ writesInPlace }) => writesInPlace),
    async landed() {
      const services = servicesWith();
      const { contract, plugins } = await openJob(CONTRACT, {}, true, services);
      const [dataset] = contract.datasets;
      if (dataset === undefined || !(fixture.binding || (await services.files.kindOf(OUTPUT)))) return [];
      const bench = await services.openWorkbench({});
      try {
        const reader = {
          bench,
          services,
          plugins,
          signal: new AbortController().signal,
          journal: { inputs: new Map() },
        };
        const rows = await openUpstream(reader, { contract, dataset, env: undefined });
        const values = joinSql(columns.map((column) => cast(name(column), 'text')));
        return spelled(await bench.rows(sql`SELECT ${values} FROM ${rows}`));
      } finally {
        await bench.close();
      }
    },
  };
}

export async function withTrial<T>(
  runner: Runner,
  fixture: RunnerFixture,
  work: (trial: Trial) => Promise<T>,
): Promise<T> {
  const cwd = await mkdtemp(join(tmpdir(), 'fluid-conformance-'));
  const own = {
    [CONTRACT]: JSON.stringify(contractFor(runner, fixture)),
    'fluid.config.yaml': 'plugins: [conformance]\n',
  };
  try {
    for (const [path, content] of Object.entries({ ...fixture.files, ...own })) {
      await mkdir(dirname(join(cwd, path)), { recursive: true });
      await writeFile(join(cwd, path), content);
    }
    return await work(trialIn(cwd, runner, fixture));
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}

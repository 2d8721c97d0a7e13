import type { Usage } from '../../api/state.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import type { LineageInput, LineageOutput } from '../../core/generate/openlineage.js';
import type { Commit } from '../../core/model/commit.js';
import type { Profile } from '../../core/model/history.js';
import type { Recipe } from '../../core/model/recipe.js';
import type { RuleResult } from '../../core/model/results.js';
import type { Alert, Anomaly, Classification, LogEntry, Run, StreamRun } from '../../core/model/run.js';
import { withoutSecrets } from '../../core/model/secrets.js';
import { totalsOf } from '../../core/runs/tally.js';
import { sendAlert } from './alerts.js';
import { acquiringOf, type Intent, modeOf, type StatefulJob } from './job.js';

/** The kinds that `dlq.alertOn` picks among. */
const OPTIONAL_ALERTS = [
  'schema_violation',
  'quality_gate_failed',
  'pii_classification_failed',
  'destination_write_failed',
];

/** All that one run has done so far. */
export class Journal {
  readonly id: string;
  readonly inputs = new Map<string, LineageInput>();
  readonly outputs = new Map<string, LineageOutput>();
  /** Reasons, by key. */
  readonly unenforced: Map<string, string>;
  readonly destinations = new Set<string>();
  /** By expose, the figures of its last audited draft, which join its history if that is published. */
  readonly profiles = new Map<string, Profile>();
  attempts = 0;
  /** What a program had logged when the attempt was stopped, as the end of a message. */
  lastWords = '';
  catalogs: readonly string[] | undefined;
  /** What the build had used of its month before this run. */
  earlierUsage: Usage | undefined;
  readonly #job: StatefulJob;
  readonly #recipe: Recipe;
  readonly #intent: Intent;
  readonly #started: Date;
  readonly #streams = new Map<string, StreamRun>();
  readonly #rules = new Map<string, RuleResult>();
  readonly #anomalies = new Map<string, Anomaly>();
  readonly #classifications: Classification[] = [];
  readonly #warnings = new Set<string>();
  readonly #alerts: Alert[] = [];
  readonly #logs: LogEntry[] = [];
  #commits = 0;
  #unsent = 0;
  #end: Pick<Run, 'state' | 'error' | 'error_code' | 'finished_at'> | undefined;

  constructor(job: StatefulJob, recipe: Recipe, intent: Intent) {
    this.id = job.services.newId();
    this.unenforced = new Map(recipe.unenforced.map(({ key, reason }) => [key, reason]));
    this.#job = job;
    this.#recipe = recipe;
    this.#intent = intent;
    this.#started = job.services.now();
  }

  get seconds(): number {
    const end = this.#end?.finished_at ? new Date(this.#end.finished_at) : this.#job.services.now();
    return (end.getTime() - this.#started.getTime()) / 1000;
  }

  get run(): Run {
    const { key } = this.#job;
    const { id: build_id, engine } = this.#recipe;
    const acquiring = acquiringOf(this.#recipe);
    const end = this.#end ?? { state: 'running', error: null, error_code: null, finished_at: null };
    const streams = [...this.#streams.values()].map((stream) =>
      stream.state === 'running' ? { ...stream, state: end.state, error: end.error } : stream,
    );
    return {
      run_id: this.id,
      product_id: key.product,
      build_id,
      environment: key.environment,
      kind: this.#intent.kind,
      ...end,
      started_at: this.#started.toISOString(),
      duration_seconds: this.seconds,
      ...totalsOf(streams),
      attempts: this.attempts,
      streams,
      rules: [...this.#rules.values()],
      anomalies: [...this.#anomalies.values()],
      classifications: this.#classifications,
      warnings: [...this.#warnings],
      unenforced: [...this.unenforced].map(([at, reason]) => ({ key: at, reason })),
      facets: {
        engine,
        duration_seconds: this.seconds,
        landed: {
          mode: modeOf(this.#recipe),
          rows_from: acquiring?.source.type ?? (this.#recipe.work.is === 'program' ? engine : 'sql'),
          destinations: [...this.destinations],
        },
        chargeback: acquiring?.chargeback ?? {},
        ...(this.catalogs && { catalogs: this.catalogs }),
        ...(this.#intent.kind === 'replay' && {
          replay_of: this.#intent.of.run_id,
          range: this.#intent.of.facets.range,
        }),
        ...(this.#intent.kind === 'backfill' && { range: { from: this.#intent.from, to: this.#intent.to } }),
      },
    };
  }

  newCommitId(): string {
    return `${this.id}-${++this.#commits}`;
  }

  streamsOf(expose: string): StreamRun[] {
    return [...this.#streams.values()].filter((stream) => stream.expose === expose);
  }

  setStream(stream: StreamRun): void {
    this.#streams.set(`${stream.expose}/${stream.name}`, stream);
  }

  /** Only what a commit says is counted. */
  adopt({ tally }: Commit): void {
    for (const stream of tally) this.setStream(stream);
  }

  /** `adds` is for rules on a batch, whose violations add to those of earlier batches. */
  noteRules(results: readonly RuleResult[], { adds }: { adds: boolean }): void {
    for (const result of results) {
      const key = `${result.dataset}/${result.id}`;
      const earlier = adds ? this.#rules.get(key) : undefined;
      const violations = result.violations + (earlier?.violations ?? 0);
      const isNew = result.status !== 'passed' && earlier?.status !== 'failed';
      const summed = earlier?.status === 'failed' &&
        result.violations > 0 && { reason: `${violations} rows break it.` };
      this.#rules.set(key, { ...(isNew ? result : (earlier ?? result)), violations, ...summed });
    }
  }

  noteAnomaly(anomaly: Anomaly, index: number): void {
    this.#anomalies.set(`${anomaly.stream}/${index}`, anomaly);
  }

  noteClassification(found: Classification): void {
    const index = this.#classifications.findIndex(
      (each) => JSON.stringify({ ...each, rows: 0 }) === JSON.stringify({ ...found, rows: 0 }),
    );
    if (index < 0) this.#classifications.push(found);
    else this.#classifications[index] = { ...found, rows: found.rows + (this.#classifications[index]?.rows ?? 0) };
  }

  log(level: LogEntry['level'], message: string, component: LogEntry['component'] = 'build'): void {
    const timestamp = this.#job.services.now().toISOString();
    this.#logs.push({ timestamp, level, component, message: withoutSecrets(message), run_id: this.id });
  }

  warn(message: string, component?: LogEntry['component']): void {
    if (!this.#warnings.has(withoutSecrets(message))) this.log('warn', message, component);
    this.#warnings.add(withoutSecrets(message));
  }

  alertOf(kind: Alert['kind'], severity: Alert['severity'], message: string): Alert {
    const { key, services } = this.#job;
    const timestamp = services.now().toISOString();
    return { kind, severity, message, product_id: key.product, build_id: this.#recipe.id, run_id: this.id, timestamp };
  }

  /** The message must hold no value of the data. One that the run has already raised is not raised again. */
  alert(kind: Alert['kind'], severity: Alert['severity'], message: string): void {
    const wanted = acquiringOf(this.#recipe)?.dlq.alertOn;
    if (OPTIONAL_ALERTS.includes(kind) && wanted?.includes(kind) === false) return;
    if (this.#alerts.some((each) => each.kind === kind && each.message === message)) return;
    this.#alerts.push(this.alertOf(kind, severity, message));
    this.log(severity, `Alert ${kind}: ${message}`);
    this.#unsent += 1;
  }

  end(outcome: 'succeeded' | { readonly skipped: string } | { readonly error: unknown }): void {
    const finished_at = this.#job.services.now().toISOString();
    if (outcome === 'succeeded') this.#end = { state: outcome, error: null, error_code: null, finished_at };
    else if ('skipped' in outcome)
      this.#end = { state: 'skipped', error: outcome.skipped, error_code: null, finished_at };
    else {
      const { error } = outcome;
      const message = withoutSecrets(error instanceof Error ? error.message : String(error));
      this.#end = {
        state: 'failed',
        error: message,
        error_code: error instanceof FluidError ? error.code : 'internal',
        finished_at,
      };
    }
    this.log(
      this.#end.state === 'failed' ? 'error' : 'info',
      `The run ${this.#end.state}. ${this.#end.error ?? ''}`.trim(),
    );
  }

  async sendAlerts(): Promise<void> {
    const { cookbook, contract, services } = this.#job;
    const channels = this.#recipe.outputs.flatMap((dataset) => cookbook.channels.get(dataset) ?? []);
    const alerts = this.#alerts.slice(this.#alerts.length - this.#unsent);
    this.#unsent = 0;
    for (const alert of alerts) {
      if (channels.some(({ kind }) => kind === 'log')) this.#warnings.add(`Alert ${alert.kind}: ${alert.message}`);
      for (const warning of await sendAlert(alert, channels, contract.source.file, services))
        this.warn(warning, 'infra');
    }
  }

  async save(): Promise<void> {
    const { state, key } = this.#job;
    await state.saveRun(key, this.run);
    if (this.#logs.length > 0) await state.addLogs(key, this.#logs.splice(0));
  }
}

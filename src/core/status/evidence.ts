// What checks and loads show of a product's data, and which of it still stands.
import type { FluidError } from '../diagnostics/errors.js';
import type { Commit } from '../model/commit.js';
import type { Dataset } from '../model/contract.js';
import type { Evidence, Fact, Intake } from '../model/facts.js';
import { groupBy } from '../model/group-by.js';
import type { CheckResult, RuleResult } from '../model/results.js';
import type { Demand } from '../model/rule.js';
import type { Run } from '../model/run.js';
import { withoutSecrets } from '../model/secrets.js';

/** A load judges these on all the rows, old and new. */
const OF_ALL_ROWS: readonly Demand['is'][] = ['freshness', 'retention', 'metric', 'query', 'history'];

const isBlocking = ({ severity }: RuleResult): boolean => severity === 'blocking';
const rulesOf = (rules: readonly RuleResult[], name: string): RuleResult[] =>
  rules.filter(({ dataset }) => (dataset ?? name) === name);

function outcomeOf(rules: readonly RuleResult[]): Evidence['outcome'] {
  const blocking = rules.filter(isBlocking);
  if (blocking.some(({ status }) => status === 'failed')) return 'broken';
  return blocking.every(({ status }) => status === 'passed') ? 'sound' : 'doubtful';
}

export type Whereabouts = Pick<Evidence, 'region' | 'place' | 'isServed'>;

/** By the dataset's name. */
type Seen = ReadonlyMap<string, Whereabouts>;

/** The check must have been of the contract's own data, whole. */
export function factsOfCheck(result: CheckResult, revision: string, seen: Seen): Evidence[] {
  return result.datasets.map(({ name, rows, columns }) => {
    const rules = rulesOf(result.rules, name);
    const head = { is: 'evidence', revision, dataset: name, at: result.startedAt, run: null } as const;
    return { ...head, outcome: outcomeOf(rules), rules, rows, columns, failure: null, ...seen.get(name) };
  });
}

/** Data that is gone or unreadable is broken, and any other failure leaves doubt. */
export const meansGone = ({ code }: FluidError): boolean => code === 'file-not-found' || code === 'unreadable-file';

/** Of a check that could not start. */
export function factOfFailure(why: string, isGone: boolean, dataset: string, revision: string, at: string): Evidence {
  const unseen = { run: null, rules: [], rows: null, columns: null };
  const outcome = isGone ? 'broken' : 'doubtful';
  return { is: 'evidence', revision, dataset, outcome, at, ...unseen, failure: withoutSecrets(why) };
}

/** A replay of the DLQ reads only rows that were rejected before, so it is no sample of the source. */
function intakesOf({ state, kind, streams, build_id: build, run_id: run }: Run, at: string): Intake[] {
  if (state !== 'succeeded' || kind === 'dlq_replay') return [];
  return [...groupBy(streams, ({ expose }) => expose)].map(([dataset, own]) => ({
    is: 'intake',
    ...{ dataset, build, run, at },
    read: own.reduce((sum, each) => sum + each.records_read, 0),
    rejected: own.reduce((sum, each) => sum + each.records_rejected, 0),
  }));
}

/** `commits` are the last of each dataset that the build writes. */
export function factsOfRun(run: Run, commits: readonly Commit[], revision: string, seen: Seen): Fact[] {
  const { state, error_code, records_total, records_read, records_rejected } = run;
  const ending: Fact = {
    is: 'ending',
    build: run.build_id,
    run: run.run_id,
    startedAt: run.started_at,
    at: run.finished_at ?? run.started_at,
    ...{ state, error_code, records_total, records_read, records_rejected },
    found: [...new Set(run.classifications.map(({ kind }) => kind))],
  };
  const ofCommit = ({ expose: dataset, at, kind, columns, loadedAt, run: writer }: Commit): Fact[] => {
    const load: Fact[] = loadedAt === null ? [] : [{ is: 'load', dataset, at: loadedAt }];
    if (writer !== run.run_id || state !== 'succeeded') return load;
    // The rows that broke a blocking rule were kept out, so the rule holds of those that landed.
    const rules = rulesOf(run.rules, dataset).map(
      (rule): RuleResult =>
        isBlocking(rule) && rule.status === 'failed'
          ? { ...rule, status: 'passed', violations: 0, reason: null, samples: [] }
          : rule,
    );
    const landed = run.streams.filter(({ expose }) => expose === dataset).reduce((sum, each) => sum + each.records, 0);
    const found =
      kind === 'replace'
        ? { outcome: outcomeOf(rules), rows: landed, isServed: true }
        : ({ outcome: 'added', rows: null } as const);
    const shape = { columns: columns.map(({ name }) => name), ...seen.get(dataset) };
    return [...load, { is: 'evidence', revision, dataset, at, run: writer, rules, failure: null, ...shape, ...found }];
  };
  return [ending, ...intakesOf(run, ending.at), ...commits.flatMap(ofCommit)];
}

/** An engine's own tests of a dataset. If the engine failed, it may not have come to them all. */
export function factOfTests(
  tests: readonly RuleResult[],
  isComplete: boolean,
  head: Pick<Evidence, 'revision' | 'dataset' | 'at' | 'run' | 'testedBy'>,
): Evidence {
  const rules = rulesOf(tests, head.dataset);
  const outcome = outcomeOf(rules) === 'sound' && !isComplete ? 'doubtful' : outcomeOf(rules);
  return { is: 'evidence', ...head, outcome, rules, rows: null, columns: null, failure: null };
}

const isOfEngine = ({ testedBy }: Evidence): boolean => testedBy !== undefined;

/** What the contract's own rules have shown of one dataset, newest first. */
export function evidenceOf(facts: readonly Fact[], name: string): Evidence[] {
  return allEvidenceOf(facts, name).filter((each) => !isOfEngine(each));
}

/** Newest first. Of two at one moment, the worse counts as the later. */
function allEvidenceOf(facts: readonly Fact[], name: string): Evidence[] {
  return facts
    .filter((fact): fact is Evidence => fact.is === 'evidence' && fact.dataset === name)
    .toSorted((a, b) => b.at.localeCompare(a.at) || Number(b.outcome === 'broken') - Number(a.outcome === 'broken'));
}

/** Whether it saw other data than the block did. A new revision may well have moved the data. */
export function isElsewhere({ place, isServed, revision, dataset }: Evidence, block: Evidence): boolean {
  const isComparable = !isServed && revision === block.revision && dataset === block.dataset;
  return isComparable && place !== undefined && block.place !== undefined && place !== block.place;
}

/**
 * A block stands until all of its dataset passes or, if the revision has no such dataset, until every dataset has. One
 * by an engine's test takes a run to lift, as long as its build is there to be run.
 */
export function standingBlocks(
  facts: readonly Fact[],
  inherited: readonly Evidence[],
  datasets: readonly Pick<Dataset, 'name'>[],
  isBuilt: (build: string) => boolean = () => true,
): Evidence[] {
  const names = datasets.map(({ name }) => name);
  const answers = (pass: Evidence, { testedBy, dataset }: Evidence): boolean =>
    testedBy !== undefined && isBuilt(testedBy) && dataset === pass.dataset ? pass.run !== null : !isOfEngine(pass);
  const hasPassed = (name: string, block: Evidence): boolean =>
    allEvidenceOf(facts, name).some(
      (each) => each.outcome === 'sound' && each.at > block.at && answers(each, block) && !isElsewhere(each, block),
    );
  const all = [...facts, ...inherited];
  return [...new Set([...names, ...inherited.map(({ dataset }) => dataset)])].flatMap((name) => {
    const judges = names.includes(name) ? [name] : names;
    const stands = (block: Evidence): boolean =>
      block.outcome === 'broken' && !judges.every((each) => hasPassed(each, block));
    const standing = allEvidenceOf(all, name).filter(stands);
    return [standing.find((each) => !isOfEngine(each)) ?? [], standing.find(isOfEngine) ?? []].flat();
  });
}

export interface Judged {
  readonly result: RuleResult;
  readonly evidence: Evidence;
}

/** The last word on each rule of a dataset. New rows that keep a rule say nothing of the old ones that broke it. */
export function lastResults(facts: readonly Fact[], dataset: Dataset, carried: readonly Fact[]): Judged[] {
  const all = evidenceOf(facts, dataset.name).filter(({ failure }) => failure === null);
  const whole = all.find(({ outcome }) => outcome !== 'added');
  const added = all[0] === whole ? undefined : all[0];
  const judged = new Map<string, Judged>();
  const since = evidenceOf([...carried, ...(added ? [added] : [])], dataset.name).filter(
    (each) => each === added || each.at > (whole?.at ?? ''),
  );
  for (const evidence of [whole ?? [], since.toReversed()].flat()) {
    for (const result of evidence.rules) {
      const isOfAllRows = dataset.rules.some(({ id, demand }) => id === result.id && OF_ALL_ROWS.includes(demand.is));
      const isLastWord = evidence.outcome !== 'added' || isOfAllRows;
      if (isLastWord || judged.get(result.id)?.result.status !== 'failed') judged.set(result.id, { result, evidence });
    }
  }
  const tested = allEvidenceOf(facts, dataset.name).find(isOfEngine);
  return [...judged.values(), ...(tested ? tested.rules.map((result) => ({ result, evidence: tested })) : [])];
}

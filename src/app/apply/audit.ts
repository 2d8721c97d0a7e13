// The rules about a dataset as a whole, judged on what its readers would see.
import type { Draft } from '../../api/sink.js';
import type { Delivery } from '../../core/checks/frame.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import type { Dataset } from '../../core/model/contract.js';
import { OWN_DATA } from '../../core/model/history.js';
import type { Link } from '../../core/model/link.js';
import { outcome, standsInTheWay } from '../../core/model/outcome.js';
import type { RuleResult } from '../../core/model/results.js';
import { needsHistory, type Rule } from '../../core/model/rule.js';
import type { Table } from '../../core/runs/operations.js';
import { withCarriedKeys } from '../check/carry.js';
import { check } from '../check/check.js';
import type { CheckedDataset, Judgement } from '../check/check-dataset.js';
import { checkOnEngine } from '../check/check-on-engine.js';
import { judgeByHistory } from '../check/history.js';
import type { Location } from '../check/locate.js';
import { bareDataset } from '../check/locate-link.js';
import { reportUnread, toRuleResult } from '../check/results.js';
import { findSupport } from '../check/supporting.js';
import { isSameServer } from '../connect/same-server.js';
import { type Attempt, refuseLoad } from './job.js';

/** The expose's own dataset is `shaped` with its own columns and rules. No row is read unless a rule needs it. */
export async function audit(
  attempt: Attempt,
  shaped: Dataset,
  rules: readonly Rule[],
  draft: Pick<Draft, 'merged'>,
): Promise<RuleResult[]> {
  const { bench, services, options, signal } = attempt;
  const dataset = { ...shaped, rules };
  if (rules.every(({ demand }) => demand.is === 'unrunnable'))
    return [...reportUnread(attempt.contract, dataset, '').rules];

  const contract = {
    ...attempt.contract,
    datasets: [dataset, ...attempt.contract.datasets.filter(({ id }) => id !== dataset.id)],
  };
  const { engine, source, settings = {} } = await draft.merged();
  // A link that is open on the workbench has been checked and shaped, wherever its rows came from.
  const open = engine === bench ? attempt.links : new Map<Link, Table>();
  const deliveries: Delivery[] = [{ dataset, source, settings, dialect: engine.dialect }];
  const known = new Map<Link, Dataset>();
  for (const [link, { relation }] of open) {
    const bare = bareDataset(link, link.name, undefined);
    known.set(link, bare);
    deliveries.push({
      dataset: bare,
      source: await bench.sourceOf(relation, link.name, []),
      settings: {},
      dialect: bench.dialect,
      isShaped: true,
    });
  }
  const { env, allowNotRun, stateRoot, memoryLimit } = options;
  const reading = { env, signal, allowNotRun, stateRoot, memoryLimit };
  const support = await findSupport(contract, [dataset], reading, services, { check, known });
  for (const doubt of support.vetted.values()) if (doubt) attempt.journal.warn(doubt);
  const outOfReach = new Map<Dataset, string>();
  const away = new Map<Dataset, Location>();
  for (const location of support.locations) {
    const { dataset: other, address, request } = location;
    const isHere =
      address.engine === 'duckdb' ? engine === bench : engine !== bench && isSameServer(other.binding, shaped.binding);
    const [opened] = isHere ? await engine.open([request]) : [];
    if (opened === undefined) {
      away.set(other, location);
      outOfReach.set(other, 'It lives on another server, and no query reads two.');
    } else if ('missing' in opened) outOfReach.set(other, `The table ${opened.missing} does not exist.`);
    else deliveries.push({ dataset: other, source: opened, settings: request.settings, dialect: engine.dialect });
  }
  const parents = await withCarriedKeys(support.parents, (_, parent) => away.get(parent.dataset), reading, services);
  const work = { engine, contract, datasets: [dataset], deliveries, outOfReach, parents, links: support.links };
  const checked = await checkOnEngine({ ...work, where: undefined, now: services.now(), keepsRecord: false });
  return (await Promise.all(checked.map((each) => withHistory(attempt, each))))
    .flatMap(({ judgements }) => judgements)
    .filter(({ rule, status }) => rules.includes(rule) || status !== 'passed')
    .map((judgement) => toRuleResult(contract, dataset, judgement));
}

/** A run is not its own history, however many commits it makes. */
async function withHistory(attempt: Attempt, before: CheckedDataset): Promise<CheckedDataset> {
  const { contract, state, key, journal, options, services } = attempt;
  const { dataset } = before.scan.frame;
  const declared = contract.datasets.find(({ name }) => name === dataset.name);
  if (declared === undefined || !needsHistory(dataset)) return before;
  const recorded = await state.profiles(key, { dataset: dataset.name, origin: OWN_DATA });
  const past = { declared, profiles: recorded.filter(({ run }) => run !== journal.id), isRecorded: true };
  const { checked, profile } = await judgeByHistory(before, past, services);
  if (profile) journal.profiles.set(dataset.name, { ...profile, run: journal.id });
  const judgements = checked.judgements.map((each): Judgement => {
    if (each.rule.demand.is !== 'history' || each.status !== 'failed' || each.rule.severity !== 'blocking') return each;
    return options.acceptAnomalies
      ? { ...each, severity: 'degrading' }
      : { ...each, reason: `${each.reason} If that is right, land it with --accept-anomalies.` };
  });
  return { ...checked, judgements };
}

/** Refuses the load if a blocking rule failed, errored or did not run. */
export function requireKept(
  { journal, options }: Attempt,
  results: readonly RuleResult[],
  subject = `${results[0]?.dataset} was left as it was`,
): void {
  const { status, exitCode } = outcome(results, { strict: false, allowNotRun: options.allowNotRun ?? false });
  const culprits = results.filter((result) => standsInTheWay(result, false) && result.status === status);
  const why = culprits.map(({ id, reason }) => `${id}: ${reason}`).join(' ');
  for (const { id, dataset, severity } of results.filter(
    (result) => result.status === 'failed' && result.severity !== 'informational',
  ))
    journal.alert('quality_gate_failed', severity === 'blocking' ? 'error' : 'warn', `${dataset} breaks ${id}.`);
  if (status === 'failed') refuseLoad(`${subject}, since the rows break ${why}`);
  if (status === 'errored')
    throw new FluidError(
      exitCode === 3 ? 'engine-unavailable' : 'query-failed',
      `${subject}, since a rule errored. ${why}`,
    );
  if (status === 'not_run')
    throw new FluidError(
      'usage',
      `${subject}, since a rule could not run. ${why} --allow-not-run lands it all the same.`,
    );
}

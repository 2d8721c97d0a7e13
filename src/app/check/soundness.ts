// Rows that are looked up in bad data would be wrong with no sign of it, so a reference is checked first.
import { Unrunnable } from '../../core/checks/unrunnable.js';
import type { Contract, Dataset } from '../../core/model/contract.js';
import { outcome, standsInTheWay } from '../../core/model/outcome.js';
import type { CheckResult, RuleResult } from '../../core/model/results.js';
import { listed } from '../../core/model/wording.js';
import type { Services } from '../services.js';
import type { Upstream } from './locate-link.js';
import type { CheckOptions } from './request.js';

/** `check` itself, which is handed in because it is what asks. */
export type Check = (
  contract: Contract,
  options: Omit<CheckOptions, 'rejects'>,
  services: Services,
) => Promise<CheckResult>;

export interface Soundness {
  /** Why no rule may look into it. */
  readonly fault?: Unrunnable | undefined;
  /** What it breaks that does not block. */
  readonly doubt?: string | undefined;
  readonly isChecked: boolean;
}

/** Services under which no reference is checked twice, and no tree indexed twice for it. They suit one command. */
export function keepingLookups(services: Services): Services {
  return services.lookups ? services : { ...services, lookups: { indexes: new Map(), verdicts: new Map(), trail: [] } };
}

/** For when a contract's data has been written anew. */
export function forgetChecksOf(file: string, { lookups }: Services): void {
  for (const [place, entry] of lookups?.verdicts ?? []) if (entry.file === file) lookups?.verdicts.delete(place);
}

const keyOf = ({ source }: Contract, { name }: Dataset, { files }: Services): string =>
  JSON.stringify([files.beside(source.file, '.'), source.file.replace(/^.*[\\/]/, ''), name]);

/** A reference that is being checked further up is left to that check, so a cycle ends. */
export async function soundnessOf(
  called: string,
  { contract, dataset }: Omit<Upstream, 'env'>,
  asker: { readonly contract: Contract; readonly datasets: readonly Dataset[] },
  options: Omit<CheckOptions, 'rejects'>,
  check: Check,
  given: Services,
): Promise<Soundness> {
  const services = keepingLookups(given);
  const { lookups } = services;
  const key = keyOf(contract, dataset, services);
  const trail = [...(lookups?.trail ?? []), ...asker.datasets.map((each) => keyOf(asker.contract, each, services))];
  if (lookups === undefined || trail.includes(key)) return { isChecked: false };
  const place = JSON.stringify([key, options.env, options.server, options.engine, options.engineUrl, options.data]);
  let entry = lookups.verdicts.get(place);
  // Two checks that run side by side could each wait for the other's reference, so one that is waited for never waits.
  if (entry === undefined || (!entry.isOver && lookups.trail.length > 0)) {
    const nested = { ...services, lookups: { ...lookups, trail } };
    const result = check(contract, { ...options, datasets: [dataset.name] }, nested);
    entry = { file: contract.source.file, result, isOver: false };
    lookups.verdicts.set(place, entry);
  }
  const { rules, exitCode: ended } = await entry.result.catch((error: unknown) => {
    lookups.verdicts.delete(place);
    throw error;
  });
  entry.isOver = true;
  if (ended === 3) lookups.verdicts.delete(place);

  const ids = (some: readonly RuleResult[]): string =>
    listed(
      some.map(({ id }) => id),
      5,
    );
  const doubted = rules.filter(({ status, severity }) => status === 'failed' && severity === 'degrading');
  const doubt = doubted.length > 0 ? `The reference ${called} breaks ${ids(doubted)}.` : undefined;
  const { status, exitCode } = outcome(rules, { strict: false, allowNotRun: options.allowNotRun ?? false });
  if (status === 'passed') return { isChecked: true, doubt };
  const broken = rules.filter((rule) => standsInTheWay(rule, false) && rule.status === status);
  const how = status === 'failed' ? 'does not keep' : 'could not be held to';
  const why = status === 'failed' ? '' : ` ${broken[0]?.reason}`;
  const reason = `The reference ${called} ${how} its own contract, ${contract.source.file}: ${ids(broken)}.${why}`;
  // A failure is no `not_run`, which --allow-not-run would let through.
  const fault = new Unrunnable(
    status === 'not_run' ? status : 'errored',
    reason,
    exitCode === 3 ? 'environment' : 'request',
  );
  return { isChecked: true, fault };
}

// What a server does unasked: it checks the products that are due, and keeps incidents in step with status.
import { FluidError } from '../../core/diagnostics/errors.js';
import { readContract } from '../../core/formats/read-contract.js';
import { approximateLength, type Duration, parseDuration } from '../../core/model/duration.js';
import { isOpen, isTrouble } from '../../core/model/incident.js';
import type { CheckResult } from '../../core/model/results.js';
import { dueTest } from '../../core/status/cadence.js';
import { meansGone } from '../../core/status/evidence.js';
import type { Standing } from '../../core/status/standing.js';
import { check } from '../check/check.js';
import { bearsOnStatus } from '../check/failure.js';
import { locateAll } from '../check/locate.js';
import { fileOf } from '../serve/revisions.js';
import type { Snapshot } from '../status/board.js';
import { settleOn } from '../status/settle.js';
import type { Live } from './live.js';

const BEAT_MILLISECONDS = 1000;

export interface Watching {
  /** Undefined where this server checks nothing. */
  readonly every: Duration | undefined;
  readonly timeout: Duration;
  readonly signal: AbortSignal;
  /** The result is an error where the check could not be done. */
  onChecked(product: string, outcome: CheckResult['status'], result: CheckResult | Error): void;
  onNotice(line: string): void;
}

export function spanOf(flag: string, text: string): Duration {
  const span = parseDuration(text);
  if (span && approximateLength(span) >= BEAT_MILLISECONDS) return span;
  throw new FluidError('usage', `${flag} takes a span of a second or more, such as 15m or 6h, not "${text}".`);
}

async function checkNow(
  { promotion, datasets: all }: Standing,
  { options, services }: Live,
  watching: Watching,
): Promise<CheckResult> {
  const { files, variables } = services;
  const { env, engine, engineUrl, memoryLimit = '1GB' } = options;
  const file = fileOf(promotion, options, services);
  const contract = readContract(promotion.text, file, { variables, env });
  const datasets = all.filter(({ isRetired }) => !isRetired).map(({ dataset }) => dataset.name);
  const request = {
    datasets,
    env,
    engine,
    engineUrl,
    memoryLimit,
    signal: watching.signal,
    timeout: watching.timeout.text,
  };
  // Data that lies on another machine is not gone, so that must not be recorded.
  if ((await files.kindOf(files.beside(file, '.'))) !== 'folder')
    await locateAll(contract, request, services).catch((cause: unknown) => {
      if (!(cause instanceof FluidError) || cause.code !== 'file-not-found') return;
      throw new FluidError('usage', `The folder of ${file} is not on this machine. Name the repository in --checkout.`);
    });
  return check(contract, { ...request, record: true, asServed: true, settlesItself: true }, services);
}

/** `not_run` is only for a check that changed no status. */
function outcomeOf(result: CheckResult | Error): CheckResult['status'] {
  if (!(result instanceof Error)) return result.status === 'not_run' ? 'errored' : result.status;
  if (!bearsOnStatus(result)) return 'not_run';
  return meansGone(result) ? 'failed' : 'errored';
}

function checker(live: Live, watching: Watching, every: Duration): () => Promise<void> {
  const { board, services } = live;
  const tests = new WeakMap<Standing, (now: Date) => boolean>();
  function dueIn(snapshot: Snapshot, among: readonly Standing[] = snapshot.all()): Standing[] {
    const now = services.now();
    return among.filter((standing) => {
      const isDue = tests.get(standing) ?? dueTest(standing, every, undefined);
      tests.set(standing, isDue);
      return isDue(now);
    });
  }

  /** Another server may have ended its check just before this one took the lock. */
  async function checkIfDue({ promotion: { product, major } }: Standing): Promise<void> {
    const snapshot = await board.read();
    const same = snapshot.withId(product).filter(({ promotion }) => promotion.major === major);
    for (const standing of dueIn(snapshot, same)) {
      tests.set(standing, dueTest(standing, every, services.now()));
      const result = await checkNow(standing, live, watching).catch(asError);
      if (!watching.signal.aborted) watching.onChecked(product, outcomeOf(result), result);
    }
  }

  return async () => {
    for (const standing of dueIn(await board.read())) {
      if (watching.signal.aborted) return;
      const lock = await board.use(async (state) => state?.lockCheck(standing.promotion));
      if (lock) await checkIfDue(standing).finally(() => lock.release());
    }
  };
}

const asError = (error: unknown): Error => (error instanceof Error ? error : new Error(String(error)));

/** It runs until the signal aborts. No failure ends it, and one that lasts is told once. */
export async function watch(live: Live, watching: Watching): Promise<void> {
  const { board, services } = live;
  const { signal, every, onNotice } = watching;

  async function repeat(work: () => Promise<void>): Promise<void> {
    let told: string | undefined;
    while (!signal.aborted) {
      const failure = await work().then(() => undefined, asError);
      if (failure && failure.message !== told) onNotice(failure.message);
      told = failure?.message;
      await services.sleep(BEAT_MILLISECONDS, signal).catch(() => undefined);
    }
  }

  const unsettled = (snapshot: Snapshot, now: Date): Standing[] =>
    snapshot.all().filter((standing) => {
      const [last] = standing.incidents;
      const { current } = live.viewOf(standing, snapshot, now).status;
      const isTold = last && isOpen(last) ? last.changes.at(-1)?.status === current : !isTrouble(current);
      return !isTold || (last?.untold.length ?? 0) > 0;
    });
  async function settle(): Promise<void> {
    await board.read();
    for (const line of await settleOn(board, unsettled, services)) onNotice(line);
  }

  await Promise.all([repeat(settle), every && repeat(checker(live, watching, every))]);
}

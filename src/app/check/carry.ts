// No query reads two engines, so the keys of a small parent are brought to the child's.
import type { EngineOptions } from '../../api/engine.js';
import { distinctKeys, MAX_CARRIED_KEYS } from '../../core/checks/carried-keys.js';
import { createFrame } from '../../core/checks/frame.js';
import { Unrunnable } from '../../core/checks/unrunnable.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import { holdsSensitive } from '../../core/model/contract.js';
import type { Rule } from '../../core/model/rule.js';
import { BeyondDialect } from '../../core/sql/dialect.js';
import { siteKey, withSites } from '../connect/sites.js';
import type { Services } from '../services.js';
import { ask, withoutValues } from './attempt.js';
import { measureSizes } from './check-on-engine.js';
import { asLinked, withKeys } from './link-frames.js';
import type { Location } from './locate.js';
import type { Parent, Support } from './supporting.js';

async function carried(
  parent: Parent,
  location: Location,
  options: EngineOptions,
  services: Services,
): Promise<Parent> {
  const called = parent.link?.name ?? parent.dataset.name;
  const refuse = (reason: string): never => {
    throw new Unrunnable('not_run', `The data of ${called} is out of reach. ${reason}`);
  };
  if (parent.columns.some(holdsSensitive))
    refuse("It lives on another server, and its keys are sensitive, so they are not put into this one's SQL.");
  return withSites([location], [], options, services, async ([site]) => {
    const [delivery] = site?.deliveries ?? [];
    if (site === undefined || delivery === undefined) return refuse(site?.outOfReach.get(location.dataset) ?? '');
    const { engine } = site;
    const linked = parent.link ? await asLinked(engine, delivery, parent.link, []) : delivery;
    if (linked instanceof Unrunnable) throw linked;
    const frame = await withKeys(engine, createFrame(linked, await measureSizes(engine, [linked])), parent);
    const keys = await ask(engine, distinctKeys(frame, parent.columns));
    if (keys.length > MAX_CARRIED_KEYS)
      refuse(
        `It lives on another server, and has more than the ${MAX_CARRIED_KEYS.toLocaleString('en')} keys that are carried over.`,
      );
    return { ...parent, carried: keys };
  });
}

/** `awayFrom` gives the place of a rule's parent, if that is not on the rule's own engine. */
export async function withCarriedKeys(
  parents: Support['parents'],
  awayFrom: (rule: Rule, parent: Parent) => Location | undefined,
  options: EngineOptions,
  services: Services,
): Promise<Support['parents']> {
  const all = new Map(parents);
  for (const [rule, parent] of parents) {
    const location = parent instanceof Unrunnable ? undefined : awayFrom(rule, parent);
    if (location === undefined || parent instanceof Unrunnable) continue;
    const found = await carried(parent, location, options, services).catch((error: unknown) => {
      if (error instanceof Unrunnable) return error;
      if (!(error instanceof FluidError) || error.code === 'interrupted' || options.signal?.aborted) throw error;
      const reason = `The keys of ${parent.link?.name ?? parent.dataset.name} could not be read. ${withoutValues(error, [parent])}`;
      return new Unrunnable(error instanceof BeyondDialect ? 'not_run' : 'errored', reason, error.fault);
    });
    all.set(rule, found);
  }
  return all;
}

/** For datasets that are checked where they were located. */
export function awayAmong(checked: readonly Location[], supporting: readonly Location[]) {
  return (rule: Rule, parent: Parent): Location | undefined => {
    const home = checked.find(({ dataset }) => dataset.rules.includes(rule));
    const there = [...checked, ...supporting].find(({ dataset }) => dataset === parent.dataset);
    return home && there && siteKey(home) !== siteKey(there) ? there : undefined;
  };
}

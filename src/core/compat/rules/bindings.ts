import { withoutSecrets } from '../../model/secrets.js';
import { pathFor, type Server } from '../../model/server.js';
import { pairBy } from '../pairing.js';
import { BOTH, CONSUMER, type DatasetRule, type DatasetSide, NOBODY, wasAndIs } from '../rule.js';

export const bindings: DatasetRule = function* ({ before, after }) {
  const serversOf = ({ contract, dataset }: DatasetSide): readonly Server[] =>
    dataset.binding ? [dataset.binding] : contract.servers;
  const isOneFormat = before.contract.format.name === after.contract.format.name;
  const [old, current] = [serversOf(before), serversOf(after)];
  const isOnly = old.length === 1 && current.length === 1;
  const { pairs, removed, added } = pairBy(
    old,
    current,
    ({ name }) => name,
    ({ path }) => path,
    () => (isOnly || !isOneFormat ? 'any' : undefined),
  );
  for (const { name } of removed)
    yield {
      kind: 'server_removed',
      subject: `servers.${name}`,
      description: 'removed',
      before: name,
      breaks: CONSUMER,
    };
  for (const { name } of added)
    yield { kind: 'server_added', subject: `servers.${name}`, description: 'added', after: name, breaks: NOBODY };
  for (const pair of pairs) {
    const [was, is] = [factsOf(pair.before, before, isOneFormat), factsOf(pair.after, after, isOneFormat)];
    const keys = Object.keys({ ...was, ...is }).filter((key) => was[key] !== is[key]);
    // The formats have different keys for an address, so only those that both state compare.
    const changed = keys.filter((key) => isOneFormat || (was[key] !== undefined && is[key] !== undefined));
    if (changed.length === 0) continue;
    const shown = (facts: Facts): Facts =>
      Object.fromEntries(changed.map((key) => [key, facts[key] && withoutSecrets(facts[key])]));
    const [shownBefore, shownAfter] = [shown(was), shown(is)];
    // A region that is now written down has not moved.
    const isOnlyStated = changed.every((key) => was[key] === undefined && /^(region|zone|account)/.test(key));
    yield {
      kind: 'binding_changed',
      subject: after.dataset.binding ? 'binding' : `servers.${pair.after.name}`,
      description: changed.map((key) => `${key} ${wasAndIs(shownBefore[key], shownAfter[key])}`).join('; '),
      before: shownBefore,
      after: shownAfter,
      breaks: isOnlyStated ? NOBODY : BOTH,
    };
  }
};

type Facts = Record<string, string | undefined>;

function factsOf({ type, address, settings }: Server, { dataset }: DatasetSide, isOneFormat: boolean): Facts {
  const path = address.path && pathFor(address.path, dataset.physicalName).replace(/^\.\//, '');
  const spelled = Object.entries(settings).map(([key, value]) => [
    key,
    value === undefined ? undefined : String(value),
  ]);
  const platform = isOneFormat ? type : type === 'other' ? undefined : String(type === 'local' ? type : 'remote');
  return { platform, ...address, path, ...(isOneFormat && Object.fromEntries(spelled)) };
}

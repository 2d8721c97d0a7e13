import type { Loading } from '../../model/loading.js';
import { isSecretKey, isSecretValue, withoutSecrets } from '../../model/secrets.js';
import { shortened } from '../../model/wording.js';
import { pairBy } from '../pairing.js';
import { CONSUMER, type Difference, NOBODY, type Pair, wasAndIs } from '../rule.js';

const MOST_SHOWN = 120;

function changed(kind: string, subject: string, was: string | undefined, is: string | undefined): Difference {
  const isSecret = isSecretKey(subject.replace(/.*\./, ''), false);
  const [before, after] = [was, is].map(
    (value) => value && (isSecret && isSecretValue(value) ? '***' : withoutSecrets(value)),
  );
  const [shownBefore, shownAfter] = [before, after].map((value) => value && shortened(value, MOST_SHOWN));
  return { kind, subject, description: wasAndIs(shownBefore, shownAfter), before, after, breaks: NOBODY };
}

function differing(before: ReadonlyMap<string, string>, after: ReadonlyMap<string, string>): string[] {
  return [...new Set([...before.keys(), ...after.keys()])].filter((key) => before.get(key) !== after.get(key));
}

function* transformations(sides: Pair<Loading>): Iterable<Difference> {
  const numbered = (side: Loading) =>
    side.transformations.map((step, at) => ({ ...step, at, subject: `transformations[${at}].${step.kind}` }));
  const { pairs, removed, added } = pairBy(
    numbered(sides.before),
    numbered(sides.after),
    ({ definition }) => definition,
    ({ kind }) => kind,
  );
  for (const { subject, definition } of removed)
    yield { ...changed('transformation_removed', subject, definition, undefined), description: 'removed' };
  for (const { subject, definition } of added)
    yield { ...changed('transformation_added', subject, undefined, definition), description: 'added' };
  for (const { before, after } of pairs.filter((pair) => pair.before.definition !== pair.after.definition))
    yield changed('transformation_changed', after.subject, before.definition, after.definition);
  const order = pairs.toSorted((a, b) => a.before.at - b.before.at).map(({ after }) => after.at);
  if (order.some((at, index) => at < (order[index - 1] ?? 0)))
    yield {
      kind: 'transformations_reordered',
      subject: 'transformations',
      description: 'run in another order',
      breaks: NOBODY,
    };
}

/** The rows may differ, but keep their promises. Only another strategy changes what a row is. */
export function* loading({ before, after }: Pair<Loading>): Iterable<Difference> {
  yield* transformations({ before, after });
  for (const path of differing(before.settings, after.settings)) {
    const [block = ''] = path.split('.');
    const kind = { source: 'source', links: 'link', materialization: 'materialization' }[block] ?? 'load';
    const [was, is] = [before.settings.get(path), after.settings.get(path)];
    const breaks = path === 'materialization.strategy' && was && is ? CONSUMER : NOBODY;
    yield { ...changed(`${kind}_changed`, path, was, is), breaks };
  }
  for (const subject of differing(before.inherited, after.inherited))
    yield { kind: 'settings_changed', subject, description: 'changed' };
}

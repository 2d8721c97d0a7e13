// What the name of a dimension stands for, as seen from a measure's dataset.
import { suggest } from '../diagnostics/closest.js';
import { FluidError } from '../diagnostics/errors.js';
import type { View } from '../model/offer.js';
import { type Dimension, GRAINS, type Grain } from '../model/semantic-model.js';
import { listed } from '../model/wording.js';
import { quoted } from '../sql/tokens.js';
import { findNamed, isPermitted, type Reading, read, readPermitted, unlessRefused } from './reading.js';
import { detourOf, isOfOneContract, MAX_STEPS, type Route, routesFrom, spellRoute, stepsFrom } from './routes.js';

export const METRIC_TIME = 'metric_time';

type Axis = Pick<Dimension, 'name' | 'type' | 'expression' | 'grain'>;

interface Candidate {
  readonly view: View;
  readonly route: Route;
  readonly axis: Axis;
}

export interface Reached extends Reading {
  readonly route: Route;
  readonly name: string;
  /** The entity whose key it is, which means one thing in every dataset. */
  readonly entity: string | undefined;
  readonly isTime: boolean;
  readonly grain: Grain | undefined;
}

export interface Asked {
  readonly name: string;
  readonly grain: Grain | undefined;
}

/** Splits `day:month` or `day__month`, unless that is a name in itself. */
export function parseAsked(written: string, views: readonly View[]): Asked {
  const [, name, mark, ending = ''] = /^(.+)(:|__)([a-z]*)$/is.exec(written) ?? [];
  const grain = GRAINS.find((each) => each === ending.toLowerCase());
  const isOwnName = (wanted: string): boolean => views.some((view) => findNamed(axesOf(view), wanted));
  if (name === undefined || isOwnName(written) || (mark === '__' && (!grain || isOwnName(ending))))
    return { name: written, grain: undefined };
  if (grain) return { name, grain };
  throw new FluidError('unknown-name', `"${ending}" is not a grain of time. ${suggest(ending, GRAINS)}`);
}

/** Its dimensions, and then its entities and columns, which serve as dimensions too. */
function axesOf({ offer, sights }: View): Axis[] {
  const { dimensions, entities } = offer.semantics;
  return [
    ...dimensions,
    ...entities.flatMap(({ name, expressions: [expression, more] }): Axis[] =>
      expression && !more ? [{ name, type: 'categorical', expression }] : [],
    ),
    ...offer.columns
      .filter((column) => sights.get(column)?.is !== 'denied')
      .map(({ name, type: { kind } }): Axis => {
        const type = kind === 'date' || kind === 'timestamp' ? 'time' : 'categorical';
        return { name, type, expression: quoted(name) };
      }),
  ];
}

export function isGroupable(view: View, axis: Pick<Axis, 'name' | 'expression'>): boolean {
  return unlessRefused(() => !view.withheld.has(axis) && isPermitted(read(view, axis.expression, axis.name), 'group'));
}

export const isNamed = ({ offer }: View, wanted: string): boolean =>
  [offer.dataset.name, `${offer.contract.id}/${offer.dataset.name}`].includes(wanted);

function along(view: View, routes: readonly Route[], name: string): Candidate[] {
  const axis = findNamed(axesOf(view), name);
  return axis ? routes.map((route) => ({ view, route, axis })) : [];
}

/** Follows `customer__nation__name`. An entity that is the dataset's own key may also lead to that dataset. */
function throughEntities(view: View, route: Route, name: string, views: readonly View[]): Candidate[] {
  return view.offer.semantics.entities.flatMap((entity) => {
    const mark = ['__', '.'].find((each) => name.startsWith(entity.name + each));
    if (mark === undefined || route.length >= MAX_STEPS) return [];
    const rest = name.slice(entity.name.length + mark.length);
    const own = entity.type === 'foreign' ? [] : along(view, [route], rest);
    const steps = stepsFrom(view, views).filter((step) => step.entity === entity && step.key !== route.at(-1)?.entity);
    if (own.length > 0) return own;
    return steps.flatMap((step) => [
      ...along(step.to, [[...route, step]], rest),
      ...(route.at(-1)?.key === entity ? [] : throughEntities(step.to, [...route, step], rest, views)),
    ]);
  });
}

function candidatesFor(name: string, base: View, views: readonly View[]): Candidate[] {
  const own = along(base, [[]], name);
  if (own.length > 0) return own;
  const routes = [...routesFrom(base, views)];
  const dot = name.lastIndexOf('.');
  const ways = [
    routes.flatMap(([view, all]) => along(view, all, name)),
    routes.flatMap(([view, all]) => (isNamed(view, name.slice(0, dot)) ? along(view, all, name.slice(dot + 1)) : [])),
    throughEntities(base, [], name, views),
  ];
  const rank = ({ view, route, axis }: Candidate): number =>
    Number(!view.offer.semantics.dimensions.some((each) => each === axis)) * 100 +
    route.length * 2 +
    Number(!isOfOneContract(view, base));
  const found = ways.find((each) => each.length > 0) ?? [];
  const best = found.filter((each) => found.every((other) => rank(each) <= rank(other)));
  const [only] = best;
  const detour = only && best.length === 1 && found !== ways.at(-1) ? detourOf(only.route, views) : undefined;
  return only && detour ? [only, { ...only, route: detour }] : best;
}

function refuseUnknown(name: string, base: View, views: readonly View[]): never {
  const own = base.offer.dataset.name;
  const routes = routesFrom(base, views);
  const holder = views.find((view) => !routes.has(view) && candidatesFor(name, view, [view]).length > 0);
  if (holder) {
    const other = holder.offer.dataset.name;
    const why = routesFrom(holder, views).has(base)
      ? `A row of ${own} can have many rows of ${other}, and would be counted once for each. Ask for a metric of ${other} instead.`
      : `No entity leads from ${own} to a key of ${other}.`;
    throw new FluidError('unjoinable', `Metrics of ${own} cannot be split or filtered by "${name}". ${why}`);
  }
  const known = [...routes].flatMap(([view, [route = []]]) =>
    axesOf(view)
      .filter((axis) => isGroupable(view, axis))
      .map((axis) => {
        if (name.includes('.')) return `${view.offer.dataset.name}.${axis.name}`;
        return name.includes('__') ? spellRoute(route, axis.name) : axis.name;
      }),
  );
  const times = base.offer.semantics.defaultTimeDimension ? [METRIC_TIME] : [];
  throw new FluidError(
    'unknown-name',
    `${own} has no dimension "${name}". ${suggest(name, [...new Set([...known, ...times])])}`,
  );
}

export function reachDimension({ name, grain }: Asked, base: View, views: readonly View[]): Reached {
  const candidates = candidatesFor(name, base, views);
  const [{ view, route, axis } = refuseUnknown(name, base, views), rival] = candidates;
  if (rival) {
    const byRoute = new Set(candidates.map((each) => spellRoute(each.route, each.axis.name)));
    const byExpose = candidates.map((each) => `${each.view.offer.dataset.name}.${each.axis.name}`);
    throw new FluidError(
      'ambiguous-input',
      `"${name}" can be reached in more than one way. Ask for one of ${listed(byRoute.size > 1 ? [...byRoute] : byExpose)}.`,
    );
  }
  if (grain && axis.type !== 'time') throw new FluidError('usage', `"${name}" is not a time, so it takes no grain.`);
  const isTime = axis.type === 'time';
  const reading = readPermitted(view, axis, `The dimension "${name}"`, isTime ? 'compute' : 'group');
  const entity = view.offer.semantics.entities.find(({ expressions }) =>
    expressions.includes(axis.expression),
  )?.joinsTo;
  return { ...reading, name: axis.name, entity, route, isTime, grain: grain ?? axis.grain };
}

/**
 * Unrelated datasets may each have their own `day` or `country`. But where one reaches the other, a name that both have
 * could mean either, and two things would be set side by side as one.
 */
export function requireOneMeaning(asked: string, all: readonly Reached[], views: readonly View[]): void {
  for (const one of asked === METRIC_TIME ? [] : all) {
    const within = routesFrom(one.view, views);
    const other = all.find(
      ({ view, entity }) => view !== one.view && within.has(view) && (!entity || entity !== one.entity),
    );
    if (other === undefined) continue;
    const [own, shared] = [one, other].map(({ view }) => view.offer.dataset.name);
    throw new FluidError(
      'ambiguous-input',
      `${own} and ${shared} each have their own "${asked}". Ask for ${shared}.${other.name}${one.isTime ? ` or ${METRIC_TIME}` : ''}, or for their metrics apart.`,
    );
  }
}

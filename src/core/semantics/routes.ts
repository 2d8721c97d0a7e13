// The ways from a dataset's rows to those of others. Each step leads from a row to at most one.
import type { View } from '../model/offer.js';
import type { Entity } from '../model/semantic-model.js';

export interface Step {
  readonly from: View;
  readonly entity: Entity;
  readonly to: View;
  readonly key: Entity;
}

export type Route = readonly Step[];

export const MAX_STEPS = 4;

export const isOfOneContract = (view: View, other: View): boolean => view.offer.contract === other.offer.contract;

export function stepsFrom(from: View, views: readonly View[]): Step[] {
  return from.offer.semantics.entities.flatMap((entity) =>
    views.flatMap((to) => {
      const key = to.offer.semantics.entities.find(({ name, type }) => name === entity.joinsTo && type !== 'foreign');
      const isInScope = isOfOneContract(from, to) || !(entity.isLocal || key?.isLocal);
      const fits = key !== entity && key?.expressions.length === entity.expressions.length;
      return key && isInScope && fits ? [{ from, entity, to, key }] : [];
    }),
  );
}

/** The shortest routes to each dataset in reach, nearest first. Two are kept where there are more, which shows the doubt. */
export function routesFrom(start: View, views: readonly View[], avoided?: string): Map<View, Route[]> {
  const found = new Map<View, Route[]>([[start, [[]]]]);
  for (const [view, routes] of found) {
    const length = routes[0]?.length ?? MAX_STEPS;
    if (length >= MAX_STEPS) break;
    for (const step of stepsFrom(view, views).filter(({ entity }) => entity.name !== avoided)) {
      const known = found.get(step.to) ?? [];
      if (known.some((route) => route.length <= length)) continue;
      found.set(step.to, [...known, ...routes.map((route) => [...route, step])].slice(0, 2));
    }
  }
  return found;
}

/** A longer way to the end of a route, by other entities. A dataset's own key to that end leaves no doubt. */
export function detourOf(route: Route, views: readonly View[]): Route | undefined {
  const [first, last] = [route[0], route.at(-1)];
  if (!first || !last || first === last) return undefined;
  return route.flatMap(({ entity }) => routesFrom(first.from, views, entity.name).get(last.to) ?? [])[0];
}

/** How a request names a dimension at the end of a route. */
export const spellRoute = (route: Route, name: string): string =>
  [...route.map(({ entity }) => entity.name), name].join('__');

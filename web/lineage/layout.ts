// Where the boxes and arrows of a lineage go.
import { Graph, layout } from '@dagrejs/dagre';

export const BOX = { width: 200, height: 54 };
const GAP = 24;
const MARGIN = 16;

interface Point {
  readonly x: number;
  readonly y: number;
}

interface Link {
  readonly from: string;
  readonly to: string;
}

/** Products that are joined to each other and to no others. */
export interface Island {
  readonly width: number;
  readonly height: number;
  /** Each with its upper left corner, upstream first, which is the order of the Tab key. */
  readonly boxes: readonly (Point & { readonly ref: string })[];
  readonly arrows: readonly (Link & { readonly path: string })[];
}

function groupsOf(refs: readonly string[], links: readonly Link[]): string[][] {
  const near = new Map(refs.map((ref) => [ref, new Set<string>()]));
  for (const { from, to } of links) {
    near.get(from)?.add(to);
    near.get(to)?.add(from);
  }
  const left = new Set(refs);
  return refs.flatMap((ref) => {
    if (!left.has(ref)) return [];
    const group = new Set([ref]);
    for (const member of group) {
      left.delete(member);
      for (const other of near.get(member) ?? []) group.add(other);
    }
    return [[...group]];
  });
}

/** It leaves and enters each point level, so that it runs between the boxes as dagre meant it to. */
function curveThrough(points: readonly Point[]): string {
  return points
    .map(({ x, y }, index) => {
      const last = points[index - 1];
      return last ? `C${(last.x + x) / 2} ${last.y} ${(last.x + x) / 2} ${y} ${x} ${y}` : `M${x} ${y}`;
    })
    .join('');
}

function pathOf(from: Point, to: Point, route: readonly Point[]): string {
  const half = BOX.width / 2;
  if (from === to) return `M${from.x + half} ${from.y - 12}c22 0 22 24 2 24`;
  // An arrow that closes a cycle runs backwards, and lower, so that it does not hide the one that runs forth.
  const [way, drop] = to.x > from.x ? [1, 0] : [-1, 14];
  // Every second inner point passes a column of boxes.
  const passes = route
    .slice(1, -1)
    .filter((_, index) => index % 2 === 1)
    .flatMap(({ x, y }) => [-way, way].map((side) => ({ x: x + side * half, y })));
  const end = { x: to.x - way * (half + 2), y: to.y + drop };
  return `${curveThrough([{ x: from.x + way * half, y: from.y + drop }, ...passes, { ...end, x: end.x - way * 6 }])}H${end.x}`;
}

function islandOf(refs: readonly string[], links: readonly Link[]): Island {
  // Dagre keeps its nodes in plain objects, so they go by number, and no product's name can be a property's.
  const ids = new Map(refs.map((ref, index) => [ref, `n${index}`]));
  const idOf = (ref: string): string => ids.get(ref) ?? '';
  const own = links.filter(({ from }) => ids.has(from));
  const graph = new Graph().setGraph({ rankdir: 'LR', nodesep: 14, edgesep: 8, ranksep: 80 });
  for (const id of ids.values()) graph.setNode(id, { ...BOX });
  for (const { from, to } of own) if (from !== to) graph.setEdge(idOf(from), idOf(to), {});
  layout(graph);

  const centre = (ref: string): Point => graph.node(idOf(ref));
  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    boxes: refs
      .map((ref) => ({ ref, x: centre(ref).x - BOX.width / 2, y: centre(ref).y - BOX.height / 2 }))
      .sort((a, b) => a.x - b.x || a.y - b.y),
    arrows: own.map(({ from, to }) => {
      const route = graph.edge(idOf(from), idOf(to))?.points ?? [];
      return { from, to, path: pathOf(centre(from), centre(to), route) };
    }),
  };
}

/** The largest first. */
export function islandsOf(refs: readonly string[], links: readonly Link[]): Island[] {
  return groupsOf(refs, links)
    .map((group) => islandOf(group, links))
    .sort((a, b) => b.boxes.length - a.boxes.length);
}

/** Sets islands in rows, so that many lone products make a grid and not one tall column. */
export function shelved(islands: readonly Island[], room: number) {
  const limit = Math.max(room - 2 * MARGIN, ...islands.map(({ width }) => width));
  let [x, y, right, bottom] = [0, 0, 0, 0];
  const placed = islands.map((island) => {
    if (x > 0 && x + island.width > limit) [x, y] = [0, bottom + GAP];
    const at = { island, x: x + MARGIN, y: y + MARGIN };
    [right, bottom] = [Math.max(right, x + island.width), Math.max(bottom, y + island.height)];
    x += island.width + GAP;
    return at;
  });
  return { placed, width: right + 2 * MARGIN, height: bottom + 2 * MARGIN };
}

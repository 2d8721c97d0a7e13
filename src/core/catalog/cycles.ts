export interface Cycle<Edge> {
  /** The edge that closes it. */
  readonly edge: Edge;
  /** As a message shows it: `a → b → a`. */
  readonly route: string;
}

const MAX_SHOWN = 8;

/** One cycle for each edge that leads back to a node on the way to it. It does not recurse, so chains may be long. */
export function cyclesIn<Edge extends { readonly value: string }>(
  graph: ReadonlyMap<string, readonly Edge[]>,
  nameOf: (node: string) => string = (node) => node,
): Cycle<Edge>[] {
  const cycles: Cycle<Edge>[] = [];
  /** A node's place on the way, or -1 once it is left. */
  const depths = new Map<string, number>();
  const way: { node: string; next: number }[] = [];
  const enter = (node: string): unknown => depths.set(node, way.push({ node, next: 0 }) - 1);
  for (const start of graph.keys()) {
    if (!depths.has(start)) enter(start);
    for (let top = way.at(-1); top; top = way.at(-1)) {
      const edge = graph.get(top.node)?.[top.next++];
      const depth = edge && depths.get(edge.value);
      if (edge === undefined) {
        depths.set(top.node, -1);
        way.pop();
      } else if (depth === undefined) enter(edge.value);
      else if (depth >= 0) {
        const shown = way.slice(depth, depth + MAX_SHOWN).map(({ node }) => nameOf(node));
        cycles.push({
          edge,
          route: [...shown, ...(way.length > depth + MAX_SHOWN ? ['…'] : []), nameOf(edge.value)].join(' → '),
        });
      }
    }
  }
  return cycles;
}

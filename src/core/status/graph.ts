// The lineage around some products, walked from view to view.
import type { Lineage, LineageNode } from '../model/http-api.js';
import type { RuntimeView, ViewLink } from '../model/runtime-view.js';

export interface Extent {
  readonly depth: number;
  readonly limit: number;
  readonly direction: 'up' | 'down' | 'both';
}

interface Step {
  readonly ref: string;
  readonly way: 'upstreams' | 'downstreams';
  readonly depth: number;
}

/**
 * It goes on only in the direction in which it set out, the nearest products first. One that has no view for this reader
 * is an end, of which it says what its neighbour's view does.
 */
export function graphAround(
  starts: readonly string[],
  viewOf: (ref: string) => RuntimeView | undefined,
  { depth: deepest, limit, direction }: Extent,
): Lineage {
  const nodes = new Map<string, LineageNode>();
  const edges = new Map<string, Lineage['edges'][number]>();
  const steps = new Map<string, Step>();
  let isCut = false;

  function admit(ref: string, link?: ViewLink): boolean {
    if (nodes.has(ref)) return true;
    isCut ||= nodes.size >= limit;
    if (nodes.size >= limit) return false;
    const { product, status } = viewOf(ref) ?? {};
    nodes.set(ref, {
      ref,
      name: product?.name ?? null,
      domain: product?.domain.name ?? null,
      layer: product?.layer ?? null,
      status: status?.current ?? link?.product_status ?? null,
      reason: status?.reason ?? null,
    });
    return true;
  }
  function plan(step: Step): void {
    if (!steps.has(`${step.way} ${step.ref}`)) steps.set(`${step.way} ${step.ref}`, step);
  }

  for (const ref of starts.filter((start) => admit(start))) {
    if (direction !== 'down') plan({ ref, way: 'upstreams', depth: 0 });
    if (direction !== 'up') plan({ ref, way: 'downstreams', depth: 0 });
  }
  for (const { ref, way, depth } of steps.values()) {
    for (const link of viewOf(ref)?.lineage.effective[way] ?? []) {
      const isBeyond = depth >= deepest && !nodes.has(link.ref);
      isCut ||= isBeyond;
      if (isBeyond || !admit(link.ref, link)) continue;
      const [from, to] = way === 'upstreams' ? [link.ref, ref] : [ref, link.ref];
      // An agent's view names only its own product's assets, so the two ends may differ.
      const key = JSON.stringify([from, to]);
      if (!edges.get(key)?.assets.length) edges.set(key, { from, to, assets: link.assets ?? [] });
      plan({ ref: link.ref, way, depth: depth + 1 });
    }
  }
  return { nodes: [...nodes.values()], edges: [...edges.values()], is_cut: isCut };
}

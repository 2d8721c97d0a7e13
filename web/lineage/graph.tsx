import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Lineage } from '../../src/core/model/http-api.js';
import { toneOf } from '../parts/badge.js';
import { ScrollBox } from '../parts/table.js';
import { islandsOf, shelved } from './layout.js';
import { Node } from './node.js';

/** Zoomed out, it fits the width of its box within these scales. */
const ZOOM = { least: 0.3, most: 0.6 };

/** What it opens on: the focus, else the gravest trouble. */
const SIGHTS = ['[aria-current]', '.node[data-tone=bad]', '.node[data-tone=warn]', '.node'];

interface Props {
  readonly lineage: Lineage;
  readonly focus?: string | undefined;
  readonly isZoomedOut?: boolean;
}

export function LineageGraph({ lineage: { nodes, edges }, focus, isZoomedOut = false }: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const [room, setRoom] = useState(0);
  const [pointed, setPointed] = useState<string | null>(null);
  useLayoutEffect(() => {
    // A scroll bar may yet take its share.
    const measure = (): void => setRoom(Math.max(1, (frame.current?.clientWidth ?? 0) - 16));
    measure();
    addEventListener('resize', measure);
    return () => removeEventListener('resize', measure);
  }, []);

  // The API lists troubled products first. In a fixed order, a change of status moves no box.
  const refs = nodes.map(({ ref }) => ref).sort();
  const links = edges.toSorted((a, b) => a.from.localeCompare(b.from) || a.to.localeCompare(b.to));
  const shape = JSON.stringify([refs, links]);
  const islands = useMemo(() => islandsOf(refs, links), [shape]);
  const { placed, width, height } = shelved(islands, isZoomedOut ? room / ZOOM.most : room);
  const scale = isZoomedOut ? Math.min(ZOOM.most, Math.max(ZOOM.least, room / width)) : 1;
  const byRef = new Map(nodes.map((node) => [node.ref, node]));

  // It moves only for another question, and not when a refresh changes the graph.
  const aimedFor = useRef<string | null>(null);
  useLayoutEffect(() => {
    const box = frame.current?.firstElementChild;
    const node = SIGHTS.map((sight) => box?.querySelector(sight)).find(Boolean);
    if (!box || !node || room === 0 || aimedFor.current === location.search) return;
    aimedFor.current = location.search;
    const [inner, outer] = [node.getBoundingClientRect(), box.getBoundingClientRect()];
    if (inner.right > outer.right || inner.left < outer.left)
      box.scrollLeft += inner.x - outer.x - (outer.width - inner.width) / 2;
    if (inner.bottom > outer.bottom || inner.top < outer.top)
      box.scrollTop += inner.y - outer.y - (outer.height - inner.height) / 2;
  }, [islands, isZoomedOut, room > 0]);

  return (
    <div ref={frame}>
      <ScrollBox label="Lineage graph" kind="graph">
        {/* biome-ignore lint/a11y/noSvgWithoutTitle: its box is named, and a title would be a tooltip over all of it. */}
        <svg width={width * scale} height={height * scale} viewBox={`0 0 ${width} ${height}`}>
          <marker
            id="arrow"
            viewBox="0 0 8 8"
            refX="7"
            refY="4"
            markerWidth="8"
            markerHeight="8"
            markerUnits="userSpaceOnUse"
            orient="auto"
          >
            <path d="M0 0L8 4L0 8Z" />
          </marker>
          {placed.map(({ island: { boxes, arrows }, x, y }) => (
            <g key={boxes[0]?.ref} transform={`translate(${x} ${y})`}>
              {arrows.map(({ from, to, path }) => (
                <path
                  key={JSON.stringify([from, to])}
                  class={pointed === from || pointed === to ? 'edge lit' : 'edge'}
                  data-tone={toneOf(byRef.get(from)?.status ?? null)}
                  d={path}
                  marker-end="url(#arrow)"
                />
              ))}
              {boxes.map(({ ref, ...corner }) => {
                const node = byRef.get(ref);
                const reads = arrows.filter(({ to }) => to === ref).map(({ from }) => from);
                return (
                  node && (
                    <Node key={ref} {...corner} {...{ node, reads }} isFocus={ref === focus} onPoint={setPointed} />
                  )
                );
              })}
            </g>
          ))}
        </svg>
      </ScrollBox>
    </div>
  );
}

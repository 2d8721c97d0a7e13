import type { Lineage } from '../../src/core/model/http-api.js';
import { LineageGraph } from '../lineage/graph.js';
import type { Live } from '../live/use-live.js';
import { Empty, Loaded } from '../parts/loaded.js';
import { addressOf } from '../shell/place.js';
import { Section } from './section.js';

export function Neighbours({ product, live }: { readonly product: string; readonly live: Live<Lineage> }) {
  const note = (
    <>
      {live.value?.is_cut && 'Cut to the nearest products. '}
      <a href={addressOf('/lineage', { focus: product })}>Open in the full graph</a>
    </>
  );
  return (
    <Section id="lineage" note={note}>
      <Loaded live={live}>
        {(lineage) =>
          lineage.edges.length === 0 ? (
            <Empty>It reads no other product, and no promoted product reads it.</Empty>
          ) : (
            <LineageGraph lineage={lineage} focus={product} />
          )
        }
      </Loaded>
    </Section>
  );
}

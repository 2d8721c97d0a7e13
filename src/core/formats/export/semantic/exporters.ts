import type { Pointer } from '../../../diagnostics/position.js';
import type { Contract } from '../../../model/contract.js';
import type { Exporter } from '../../conversion.js';
import { readOffers } from '../../offers/read-offers.js';
import { writeMetricFlow } from './metricflow.js';
import { writeOsi } from './osi.js';
import { semanticExporter } from './outline.js';
import { writeSemanticView } from './snowflake.js';

/** The targets of `export --to` that take a contract's semantics, and refuse one that has none. */
export const SEMANTIC_EXPORTERS = {
  metricflow: semanticExporter(writeMetricFlow),
  'snowflake-semantic': semanticExporter(writeSemanticView),
  osi: semanticExporter(writeOsi),
} as const satisfies Record<string, Exporter>;

const OF_DIMENSIONS = ['semanticType', 'transformLogic', 'businessName', 'businessDefinition', 'synonyms'];

/** Whether these targets state a key that the model leaves in the document. */
export function statedBySemantics(contract: Contract): (key: string, at: Pointer) => boolean {
  const stated = new Map<string, readonly string[]>();
  for (const { dataset, semantics } of readOffers(contract)) {
    if (semantics.dimensions.length + semantics.measures.length > 0)
      stated.set(String(dataset.at), ['businessName', 'synonyms']);
    for (const { at } of semantics.dimensions) stated.set(String(at), OF_DIMENSIONS);
  }
  return (key, at) => stated.get(String(at))?.includes(key) ?? false;
}

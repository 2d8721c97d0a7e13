import { typeOfLayer } from '../../model/product.js';
import type { LintRule } from '../rule.js';

export const layerMismatch: LintRule = {
  id: 'layer-mismatch',
  severity: 'error',
  summary: '`layer` and `productType` agree: Bronze is SDP, Silver is ADP and Gold is CDP.',
  *check({ product: { layer, productType } }) {
    const implied = typeOfLayer(layer?.value);
    if (layer === undefined || productType === undefined || implied === productType.value) return;
    const message = `The layer ${layer.value} ${implied ? `goes with ${implied}` : 'is not Bronze, Silver or Gold'}, so it does not agree with ${productType.value}. Change one, or leave one out.`;
    yield { at: productType.at, message, suggest: implied };
  },
};

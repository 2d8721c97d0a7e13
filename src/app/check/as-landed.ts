import { asTokenized } from '../../core/checks/tokens.js';
import { readCookbook } from '../../core/formats/fluid/recipes/cookbook.js';
import type { Contract } from '../../core/model/contract.js';
import type { Services } from '../services.js';

/** The contract as its own bindings can keep it, where its builds tokenize personal columns. */
export function asLanded(contract: Contract, env: string | undefined, { variables }: Services): Contract {
  const { recipes, personal } = readCookbook(contract, variables, env);
  const tokenized = recipes.flatMap(({ work, outputs }) =>
    work.is === 'acquisition' && work.hooks.includes('tokenize_pii') ? outputs : [],
  );
  const datasets = contract.datasets.map((dataset) => {
    const columns = dataset.columns.filter((column) => personal.has(column));
    return tokenized.includes(dataset) ? asTokenized(dataset, columns) : dataset;
  });
  return { ...contract, datasets };
}

import { convert } from '../formats/convert/convert.js';
import { fromLakeLogic } from '../formats/convert/from-lakelogic.js';
import { EXPORTERS } from '../formats/export/exporters.js';
import { fluidTypeName } from '../formats/fluid/type-name.js';
import { printYaml } from '../formats/yaml/print.js';
import type { Contract, Dataset } from '../model/contract.js';
import type { CatalogExpose, CatalogPayload } from '../model/publication.js';
import type { Classification } from '../model/run.js';

function exposeOf({ name, description, binding, columns }: Dataset): CatalogExpose {
  return {
    id: name,
    description,
    platform: binding?.type,
    columns: columns.map((column) => ({
      name: column.physicalName,
      type: column.typeName ?? fluidTypeName(column),
      description: column.description,
      classification: column.classification,
      isSensitive: column.sensitive,
    })),
  };
}

/** `contract` has its variables as they were written. */
export function catalogPayload(contract: Contract, classifications: readonly Classification[]): CatalogPayload {
  const { id, version, product, format, source } = contract;
  const written = (name: 'fluid' | 'odcs'): string =>
    name === format.name
      ? source.text
      : printYaml((format.name === 'lakelogic' ? fromLakeLogic(contract, name, {}) : convert(contract, {})).document);
  return {
    productId: id,
    version,
    name: product.name,
    description: product.description,
    domain: product.domain,
    owner: product.owner,
    tags: product.tags,
    lifecycle: product.status,
    exposes: contract.datasets.map(exposeOf),
    upstream: [...new Set(product.inputs.map((input) => input.product.value))],
    classifications,
    specs: { fluid: written('fluid'), odcs: written('odcs'), odps: EXPORTERS.odps(contract).text },
  };
}

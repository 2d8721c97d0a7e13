// The Open Data Product Standard 1.0.0. It names a product's ports, and leaves columns and rules to their contracts.
import type { Contract, Dataset } from '../../model/contract.js';
import type { Mapping } from '../../model/document.js';
import { unlessEmpty } from '../odcs/write-constraint.js';
import { printYaml } from '../yaml/print.js';
import type { Ledger } from './ledger.js';

const UNSTATED_VERSION = '1.0.0';

export function writeOdps(contract: Contract, ledger: Ledger): string {
  const { name, description, domain, owner, status, tags, classification, layer, productType } = contract.product;
  const custom = [
    ['classification', classification],
    ['layer', layer?.value],
    ['productType', productType?.value],
  ] as const;
  for (const [fact] of custom) ledger.lose('approximated', contract, fact, 'became a custom property');
  if (status === undefined) ledger.assume(contract, 'ODPS demands a status, so it is draft.');
  ledger.keep(contract, 'id', 'version', 'name', 'description', 'domain', 'owner', 'status', 'tags');
  return printYaml({
    apiVersion: 'v1.0.0',
    kind: 'DataProduct',
    id: contract.id,
    name,
    version: contract.version,
    status: status ?? 'draft',
    domain,
    description: unlessEmpty({ purpose: description }),
    tags: unlessEmpty(tags),
    team: unlessEmpty({
      name: owner.team,
      members: owner.email === undefined ? undefined : [{ username: owner.email }],
    }),
    inputPorts: unlessEmpty(inputPorts(contract, ledger)),
    outputPorts: unlessEmpty(contract.datasets.map((dataset) => outputPort(dataset, contract, ledger))),
    customProperties: unlessEmpty(custom.flatMap(([property, value]) => (value ? [{ property, value }] : []))),
  });
}

function inputPorts(contract: Contract, ledger: Ledger): Mapping[] {
  const { inputs } = contract.product;
  if (inputs.some(({ columns }) => columns))
    ledger.lose('approximated', contract, 'inputs', 'have lost the columns that they read');
  ledger.keep(contract, 'inputs');
  const ports = inputs.map(({ product, dataset, contractId, versionConstraint }) => ({
    name: dataset ? `${product.value}.${dataset.value}` : product.value,
    version: versionConstraint?.value ?? '*',
    contractId: contractId ?? product.value,
  }));
  return [...new Map(ports.map((port) => [JSON.stringify(port), port])).values()];
}

function outputPort(dataset: Dataset, contract: Contract, ledger: Ledger): Mapping {
  const { name, physicalName, description, kind, tags, terms } = dataset;
  const nameFact = name === physicalName ? 'physicalName' : 'name';
  const version = dataset.version ?? contract.version;
  if (version === undefined) ledger.assume(dataset, `ODPS demands a version, so it is ${UNSTATED_VERSION}.`);
  ledger.keep(dataset, nameFact, 'description', 'kind', 'version', 'tags', 'contractId');
  return {
    name,
    description,
    type: kind,
    version: version ?? UNSTATED_VERSION,
    contractId: terms.contractId?.value ?? contract.id,
    tags: unlessEmpty(tags),
  };
}

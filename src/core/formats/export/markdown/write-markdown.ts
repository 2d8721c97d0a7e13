// The whole contract as a page for people.
import type { Contract } from '../../../model/contract.js';
import type { Ledger } from '../ledger.js';
import { escaped, heading, labelled, section, table } from './blocks.js';
import { admissionWords, datasetSection, ruleTable, serverWords } from './dataset-section.js';

export function writeMarkdown(contract: Contract, ledger: Ledger): string {
  const { id, version, product } = contract;
  const { name, description, owner, sovereignty, evolution } = product;
  ledger.keep(contract, 'id', 'version', 'name', 'description', 'domain', 'owner', 'status', 'tags', 'classification');
  ledger.keep(contract, 'layer', 'productType', 'inputs', 'serviceLevels', 'grants', 'sovereignty', 'evolution');
  ledger.keep(contract, 'schedules', 'environments');
  ledger.lose('approximated', contract, 'servers', 'are named, without their addresses and settings');
  const blocks = [
    heading(1, name ?? id),
    description && escaped(description),
    labelled({
      Id: id,
      Version: version,
      Status: product.status,
      Domain: product.domain,
      Owner: [owner.team, owner.email].filter((part) => part !== undefined),
      Classification: product.classification,
      Layer: product.layer?.value,
      'Product type': product.productType?.value,
      Tags: product.tags,
      Servers: contract.servers.map(serverWords),
      Environments: product.environments,
      Schedules: product.schedules.map(({ value, timezone }) => (timezone ? `${value} (${timezone.value})` : value)),
    }),
    ...contract.datasets.map((dataset) => datasetSection(dataset, ledger)),
    section(2, 'Rules of the product', ruleTable(contract.rules, ledger)),
    section(
      2,
      'Service levels',
      table(
        ['Level', 'Promise', 'Dataset'],
        product.serviceLevels.map((level) => [level.name, level.value, level.dataset]),
      ),
    ),
    section(
      2,
      'Inputs',
      table(
        ['Product', 'Dataset', 'Contract', 'Version', 'Columns'],
        product.inputs.map((input) => [
          input.product.value,
          input.dataset?.value,
          input.contractId,
          input.versionConstraint?.value,
          input.columns?.join(', '),
        ]),
      ),
    ),
    section(
      2,
      'Access',
      table(
        ['Principal', 'May', 'On'],
        product.grants.map(({ principal, permissions, resources }) => [
          principal,
          permissions.join(', '),
          resources.map(({ value }) => value).join(', '),
        ]),
      ),
    ),
    sovereignty &&
      section(
        2,
        'Sovereignty',
        labelled({
          Mode: sovereignty.mode,
          Jurisdiction: sovereignty.jurisdiction,
          Regions: admissionWords(sovereignty.regions),
          'Stays inside': sovereignty.staysInside !== undefined && (sovereignty.staysInside ? 'yes' : 'no'),
          'Transfer across borders': sovereignty.allowsTransfer ? 'allowed' : 'not allowed',
          'Transfer mechanisms': sovereignty.transferMechanisms,
          'Pinned to': sovereignty.pinnedTo,
          Prohibited: sovereignty.prohibited,
        }),
      ),
    section(
      2,
      'Changes',
      labelled({
        Strategy: evolution.strategy,
        Compatibility: evolution.compatibility?.value,
        'Days of notice': evolution.noticeDays?.toString(),
        Approval: evolution.needsApproval && 'needed',
        Approvers: evolution.approvers,
      }),
    ),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

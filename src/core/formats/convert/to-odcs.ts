import { allColumns, type Column, type Contract } from '../../model/contract.js';
import { type Mapping, spellingOf, valueAt } from '../../model/document.js';
import { inOneUnit, parseDuration } from '../../model/duration.js';
import type { Rule } from '../../model/rule.js';
import type { ServiceLevel } from '../../model/terms.js';
import type { Loss, Written } from '../conversion.js';
import { unlessEmpty } from '../odcs/write-constraint.js';
import { writeRules } from '../odcs/write-rules.js';
import { customProperties } from '../odcs/write-server.js';
import { exactNumber } from '../yaml/print.js';
import { isNowhere, SERVER_LABEL, serverOf } from './places.js';

export interface OdcsOptions {
  /** False leaves out the quality rules, or the service levels. */
  readonly quality?: boolean | undefined;
  readonly sla?: boolean | undefined;
}

const OF_SCHEMA = ['type', 'required', 'primaryKey'];

/** A FLUID contract in the keys of ODCS: 3.1.0, or 3.2.0 where it needs that. */
export function toOdcs(contract: Contract, { quality = true, sla = true }: OdcsOptions = {}): Written {
  const { product, datasets } = contract;
  const isKept = (rule: Rule): boolean => (rule.isServiceLevel ? sla : quality || OF_SCHEMA.includes(rule.kind));
  const objects = datasets.map((dataset) => ({
    dataset,
    ...writeRules(contract, dataset, dataset.rules.filter(isKept)),
  }));
  const rules = datasets.flatMap((dataset) => dataset.rules);
  const measured = new Set(rules.filter(({ demand }) => demand.is !== 'unrunnable').map(({ at }) => String(at)));
  const levels = sla ? product.serviceLevels.filter(({ at }) => !measured.has(String(at))) : [];
  const { team, email } = product.owner;

  const content = {
    id: contract.id,
    name: product.name,
    version: contract.version ?? '1.0.0',
    status: product.status === 'preview' ? 'draft' : (product.status ?? 'active'),
    domain: product.domain,
    description: unlessEmpty({ purpose: product.description }),
    tags: unlessEmpty(product.tags),
    team: unlessEmpty({ name: team, members: email === undefined ? undefined : [{ username: email, role: 'owner' }] }),
    servers: unlessEmpty(serversOf(contract)),
    schema: objects.map(({ dataset, property, keys }) => ({
      name: dataset.name,
      physicalName: dataset.physicalName === dataset.name ? undefined : dataset.physicalName,
      physicalType: dataset.kind,
      description: dataset.description,
      tags: unlessEmpty(dataset.tags),
      properties: unlessEmpty(dataset.columns.map((column) => property(column, describe))),
      ...keys,
    })),
    slaProperties: unlessEmpty([
      ...objects.flatMap(({ slaProperties }) => slaProperties),
      ...levels.map(unmeasuredLevel),
    ]),
  };
  const losses: Loss[] = [
    ...objects.flatMap((object) => object.losses),
    ...rules
      .filter((rule) => !isKept(rule))
      .map(({ id }) => ({ kind: 'dropped', subject: id, message: 'It is left out, as asked.' }) as const),
  ];
  if (contract.version === undefined)
    losses.push({ kind: 'approximated', subject: 'version', message: 'ODCS needs one, so it is 1.0.0.' });
  const isNewest = datasets.some(
    (dataset) =>
      allColumns(dataset.columns).some(({ type }) => type.kind === 'map') ||
      dataset.rules.some(
        ({ demand, kind, ownId }) =>
          (demand.is === 'enum' && ownId === undefined) || demand.is === 'relationship' || kind === 'dimensions',
      ),
  );
  return { document: { apiVersion: isNewest ? 'v3.2.0' : 'v3.1.0', kind: 'DataContract', ...content }, losses };
}

/** A server for each binding that says where its data lies. Exposes that share a path share a server. */
function serversOf({ datasets, source }: Contract): Mapping[] {
  const servers = new Map<unknown, Mapping>();
  for (const { name, binding } of datasets) {
    if (binding === undefined || isNowhere(binding)) continue;
    const label = spellingOf(valueAt(source.document, [...binding.at, 'labels', SERVER_LABEL]));
    const key = binding.isShared ? binding.path : binding;
    const object = datasets.length > 1 && !binding.isShared ? name : undefined;
    if (!servers.has(key)) servers.set(key, serverOf({ ...binding, name: label ?? name }, object));
  }
  return [...servers.values()];
}

function describe({ description, classification, sensitive, tags = [], deprecation, role }: Column): Mapping {
  // ODCS takes every classification but these for sensitive.
  const isOpen = classification === 'none' || classification === 'internal' || classification === 'public';
  const hidden =
    classification === undefined || isOpen ? (tags.includes('pii') ? undefined : 'confidential') : classification;
  return {
    description,
    classification: sensitive && role === 'field' ? hidden : isOpen ? classification : undefined,
    tags: unlessEmpty(tags.filter((tag) => tag !== 'primary-key')),
    customProperties: customProperties({ deprecatedSince: deprecation?.since }),
  };
}

/** Without an `element`, a check reports it and does not judge it. */
function unmeasuredLevel({ name, value }: ServiceLevel): Mapping {
  const duration = parseDuration(value);
  return { property: name, ...((duration && inOneUnit(duration)) ?? { value: exactNumber(value) ?? value }) };
}

import { suggest } from '../../diagnostics/closest.js';
import { FluidError } from '../../diagnostics/errors.js';
import type { Contract } from '../../model/contract.js';
import type { Server } from '../../model/server.js';
import type { Loss, Written } from '../conversion.js';
import { email, version } from '../fluid/schema/values.js';
import { unlessEmpty } from '../odcs/write-constraint.js';
import { identifierOf } from '../odcs/write-draft.js';
import { OWN_EXTENSION } from '../own-names.js';
import { fits } from '../schema/conform.js';
import { tagsFrom, writeExpose } from './expose.js';
import { bindingOf } from './places.js';

export interface FluidOptions {
  /** The server that becomes the binding, by its name or its environment. By default, the first. */
  readonly server?: string | undefined;
  readonly env?: string | undefined;
}

const STATES = new Map([
  ['proposed', 'preview'],
  ['draft', 'preview'],
  ['deprecated', 'deprecated'],
  ['retired', 'retired'],
]);

/** An ODCS contract in the keys of FLUID 0.7.4. The rules that FLUID has no key for go under `extensions.fluidContracts`. */
export function toFluid(contract: Contract, options: FluidOptions = {}): Written {
  const { product, datasets, servers } = contract;
  const server = chooseServer(servers, options);
  const id = identifierOf(contract.id);
  const taken = new Set<string>();
  const parts = datasets.map((dataset) => {
    let exposeId = identifierOf(dataset.name);
    for (let count = 2; taken.has(exposeId); count++) exposeId = `${identifierOf(dataset.name)}_${count}`;
    taken.add(exposeId);
    const binding = bindingOf(
      dataset.binding ?? server,
      dataset,
      exposeId,
      dataset.binding === undefined && datasets.length > 1,
    );
    const head = { exposeId, version: fits(contract.version, version) ? contract.version : undefined };
    return { exposeId, ...writeExpose(contract, dataset, head, binding) };
  });

  const losses: Loss[] = parts.flatMap((part) => part.losses);
  const approximate = (subject: string, message: string): unknown =>
    losses.push({ kind: 'approximated', subject, message });
  if (id !== contract.id) approximate('id', `FLUID cannot spell it, so it is ${id}.`);
  if (servers.length > 1)
    approximate('servers', `An expose has one binding, which is ${server?.name}. Choose another with --server.`);
  if (datasets.length === 0) approximate('schema', 'FLUID needs an expose, so there is one without columns.');
  const empty = {
    exposeId: id,
    kind: 'other',
    binding: { platform: 'other', format: 'other', location: {} },
    contract: { schema: [] },
  };
  const odcs = {
    exposes: unlessEmpty(Object.fromEntries(parts.map((part) => [part.exposeId, part.odcs]))),
    slaProperties: unlessEmpty(parts.flatMap((part) => part.slaProperties)),
  };
  const document = {
    fluidVersion: '0.7.4',
    kind: 'DataProduct',
    id,
    name: product.name || contract.id,
    description: product.description,
    domain: product.domain,
    tags: tagsFrom(product.tags),
    metadata: {
      owner: { team: product.owner.team, email: fits(product.owner.email, email) ? product.owner.email : undefined },
    },
    lifecycle: unlessEmpty({ state: STATES.get(product.status ?? '') }),
    exposes: unlessEmpty(parts.map(({ expose }) => expose)) ?? [empty],
    extensions: unlessEmpty({ [OWN_EXTENSION]: unlessEmpty(odcs) }),
  };
  return { document, losses };
}

function chooseServer(servers: readonly Server[], { server, env }: FluidOptions): Server | undefined {
  const chosen = servers.find(
    (each) => (server ?? each.name) === each.name && (env === undefined || env === (each.environment ?? each.name)),
  );
  if (chosen || (server ?? env) === undefined) return chosen;
  const known = servers.map(({ name, environment }) => (server === undefined ? (environment ?? name) : name));
  throw new FluidError(
    'unknown-name',
    `The contract has no server for "${server ?? env}". ${suggest(server ?? env ?? '', known)}`,
  );
}

// The dataset that a link stands for, and the contract that says where it lies.
import { FluidError } from '../../core/diagnostics/errors.js';
import { spellTable } from '../../core/model/address.js';
import type { Contract, Dataset } from '../../core/model/contract.js';
import { datasetCalled, hasNamesake, type Link, type LinkedTable } from '../../core/model/link.js';
import { findByName, goesBy } from '../../core/model/reference.js';
import type { Server } from '../../core/model/server.js';
import { plainTerms } from '../../core/model/terms.js';
import { describeUnset } from '../../core/model/variable.js';
import { listed } from '../../core/model/wording.js';
import { withOwnUrl } from '../connect/server-url.js';
import { loadInEnvironment } from '../load-contract.js';
import type { Candidate, Suppliers } from '../registry/suppliers.js';
import type { Services } from '../services.js';

/** A dataset that is read by name. */
export interface Upstream {
  readonly contract: Contract;
  readonly dataset: Dataset;
  /** The environment that its contract was read in. */
  readonly env: string | undefined;
}

/** A dataset of which no contract says anything. */
export function bareDataset({ name, at }: Link, physicalName: string, binding: Server | undefined): Dataset {
  return { name, physicalName, columns: [], rules: [], binding, terms: plainTerms(at), at };
}

export function linkedFiles(link: Link, server: Server): Dataset {
  if (server.unsetVariables.length > 0)
    throw new FluidError('unset-variable', `In the link ${link.name}, ${describeUnset(server.unsetVariables)}`);
  return bareDataset(link, link.name, server);
}

/** The server of another dataset, with this table in the place of that one's. */
export function tableBeside(server: Server, table: LinkedTable): Server {
  const own = withOwnUrl(server);
  const settings = new Map([
    ['table', spellTable(table)],
    // The URL has given its settings already.
    ...(own === server ? [] : ['url', 'uri']).map((key) => [key, undefined] as const),
  ]);
  return {
    ...own,
    isShared: false,
    setting: (key, how) => (settings.has(key) ? settings.get(key) : own.setting(key, how)),
  };
}

export function refuseTable({ name }: Link, { table, written }: LinkedTable): never {
  throw new FluidError(
    'unknown-name',
    `The link ${name} names ${written}. No contract of ${table} was found for it in this repository, and the data that looks into it lies in no database.`,
  );
}

/** Undefined for files, and for a table that no contract has. A link to the contract's own table gives that. */
export async function linkedDataset(
  link: Link,
  { contract, env }: Omit<Upstream, 'dataset'>,
  suppliers: Pick<Suppliers, 'only'>,
  services: Services,
): Promise<(Upstream & Pick<Candidate, 'standing'>) | undefined> {
  const { to } = link;
  if (to.is === 'files') return undefined;
  const name = to.is === 'table' ? to.table : to.contract;
  const scope = to.is === 'table' ? { schema: to.schema, hasNamesake: hasNamesake(to, contract.links ?? []) } : {};
  const isOwn = name === contract.id && scope.schema === undefined;
  const { file, standing = 'live' } =
    (isOwn ? { file: contract.source.file, standing: 'live' as const } : await suppliers.only(name, scope)) ?? {};
  if (file === undefined && to.is === 'table') return undefined;
  if (file === undefined)
    throw new FluidError(
      'unknown-name',
      `No contract of ${name}, which the link ${link.name} names, was found in this repository.`,
    );

  const found = (await services.files.isSame(file, contract.source.file))
    ? { contract, env }
    : await loadInEnvironment(file, env, services);
  // Each version of a table looks into its own rows, whichever is live.
  const isVersion =
    found.contract.id === contract.id && name === contract.id && scope.schema !== undefined && !scope.hasNamesake;
  const owner = isVersion ? { contract, env } : found;
  const { datasets } = owner.contract;
  const asked = to.is === 'contract' ? to.dataset : undefined;
  const dataset =
    asked === undefined ? datasetCalled(datasets, (each) => goesBy(each, name)) : findByName(datasets, asked);
  if (dataset) return { ...owner, dataset, standing };
  throw new FluidError(
    'unknown-name',
    `${file} has the datasets ${listed(datasets.map((each) => each.name))}. Pick one for the link ${link.name}, with contract and table.`,
  );
}

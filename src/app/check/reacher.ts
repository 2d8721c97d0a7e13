// Finds the data that rules look into, and holds what has a contract of its own to that contract.
import { readsTable } from '../../core/checks/own-sql.js';
import { Unrunnable } from '../../core/checks/unrunnable.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import { type EngineAddress, spellTable } from '../../core/model/address.js';
import type { Contract, Dataset } from '../../core/model/contract.js';
import { type Link, type LinkedTable, type Target, within } from '../../core/model/link.js';
import type { LinkScope } from '../../core/model/product.js';
import type { Reference } from '../../core/model/reference.js';
import type { Server } from '../../core/model/server.js';
import { databaseNamedBy, engineForFiles } from '../connect/engine-choice.js';
import { knownKindOf } from '../connect/server-kind.js';
import { loadInEnvironment } from '../load-contract.js';
import type { Candidate } from '../registry/suppliers.js';
import type { Services } from '../services.js';
import { candidateServers, type Location, locateAtUrl, locateOnServer, locateSupportInData } from './locate.js';
import { bareDataset, linkedDataset, linkedFiles, refuseTable, tableBeside, type Upstream } from './locate-link.js';
import type { CheckOptions } from './request.js';
import { type Check, keepingLookups, soundnessOf } from './soundness.js';
import type { Support } from './supporting.js';

/** A contract, and a reference as that contract would write it. */
type Reached = Omit<Upstream, 'dataset'> & { readonly reference: Reference };

export interface Means {
  /** Without it, references are only located. */
  readonly check?: Check;
  /** The links whose rows the caller has. */
  readonly known?: ReadonlyMap<Link, Dataset>;
}

type Reading = Omit<CheckOptions, 'rejects'>;

/** Spark, Trino and Athena reach several catalogs. A connection to any other engine has one, whatever it is called. */
function inCatalog(location: Location, { catalog, schema, table }: LinkedTable): Location {
  const { address, request } = location;
  if (catalog === undefined || address.engine === 'duckdb' || address.engine === 'postgres' || request.kind !== 'table')
    return location;
  if (address.engine === 'spark' && address.catalog === undefined)
    return { ...location, request: { ...request, candidates: [{ schema: `${catalog}.${schema}`, table }] } };
  return catalog.toLowerCase() === address.catalog?.toLowerCase()
    ? location
    : { ...location, address: { ...address, catalog } };
}

/** It lives for one check, in which each dataset is sought once. */
export class Reacher {
  readonly #own: Omit<Upstream, 'dataset'>;
  readonly #checked: readonly Dataset[];
  readonly #options: CheckOptions;
  readonly #services: Services;
  readonly #check: Check | undefined;
  readonly #contracts = new Map<string, Promise<Omit<Upstream, 'dataset'>>>();
  readonly #datasets = new Map<Dataset, Location | Unrunnable>();
  readonly #links: Map<Link, Dataset | Unrunnable>;
  readonly #vetted = new Map<Dataset, string | undefined>();

  constructor(
    contract: Contract,
    checked: readonly Dataset[],
    options: CheckOptions,
    services: Services,
    { check, known = new Map() }: Means,
  ) {
    this.#own = { contract, env: options.env };
    this.#checked = checked;
    this.#options = options;
    this.#services = keepingLookups(services);
    this.#check = check;
    this.#links = new Map(known);
  }

  found(): Omit<Support, 'parents'> {
    return {
      locations: [...this.#datasets.values()].flatMap((each) => (each instanceof Unrunnable ? [] : [each])),
      links: new Map([...this.#links].flatMap(([link, each]) => (each instanceof Unrunnable ? [] : [[link, each]]))),
      vetted: this.#vetted,
    };
  }

  /** Undefined where no contract bears the name. */
  contractOf(target: Exclude<Target, { is: 'link' }>, reference: Reference): Promise<Reached | Unrunnable | undefined> {
    return this.#orObstacle(reference.text, async () => {
      if (target.is === 'own') return { ...this.#own, reference };
      if (target.is === 'file') {
        if (/^https?:/.test(target.file))
          throw new FluidError('unsupported-source', 'Contracts are not fetched over the network.');
        return {
          ...(await this.#load(this.#services.files.beside(this.#own.contract.source.file, target.file))),
          reference,
        };
      }
      for (const reading of target.readings) {
        const file = (await this.#only(reading.name, {}))?.file;
        const owner = file === undefined ? undefined : await this.#load(file);
        if (owner) return { ...owner, reference: within(owner.contract, reading, reference.text) };
      }
      return undefined;
    });
  }

  /** Why rules cannot look into a dataset, if they cannot. */
  async dataset(upstream: Upstream, called = upstream.dataset.name): Promise<Unrunnable | undefined> {
    const { contract, dataset } = upstream;
    if (this.#checked.includes(dataset)) return undefined;
    const isOwn = contract === this.#own.contract;
    const found =
      this.#datasets.get(dataset) ??
      (await this.#orObstacle(`The data of ${called}`, () =>
        isOwn ? this.#sibling(dataset) : this.#reference(upstream, called),
      ));
    this.#datasets.set(dataset, found);
    return found instanceof Unrunnable ? found : undefined;
  }

  /** `asker` is the dataset on whose server a table without a contract lies. */
  async link(link: Link, asker: Dataset): Promise<Dataset | Unrunnable> {
    const found =
      this.#links.get(link) ?? (await this.#orObstacle(`The link ${link.name}`, () => this.#linked(link, asker)));
    this.#links.set(link, found);
    return found;
  }

  async #linked(link: Link, asker: Dataset): Promise<Dataset | Unrunnable> {
    const { to, filter = '', query = '' } = link;
    const { contract } = this.#own;
    const other = contract.links?.find(
      ({ name }) => name !== link.name && readsTable(`${filter}\n${query}`, { name, physicalName: name }),
    );
    if (other)
      return new Unrunnable('not_run', `The link ${link.name} reads the link ${other.name}, as only a load can.`);
    const only = (name: string, scope: LinkScope) => this.#only(name, scope);
    const upstream = await linkedDataset(link, this.#own, { only }, this.#services);
    if (upstream) {
      const owner = await this.#load(upstream.contract.source.file, upstream);
      const dataset = owner.contract.datasets[upstream.contract.datasets.indexOf(upstream.dataset)] ?? upstream.dataset;
      return (await this.dataset({ ...owner, dataset }, link.name)) ?? dataset;
    }
    const location =
      to.is === 'files'
        ? await this.#files(linkedFiles(link, to.server), to.server)
        : to.is === 'table' && (await this.#table(link, to, asker));
    if (!location) throw new TypeError(`The link ${link.name} has no contract.`);
    this.#datasets.set(location.dataset, location);
    return location.dataset;
  }

  async #files(dataset: Dataset, server: Server): Promise<Location> {
    const { engine, engineUrl, signal } = this.#options;
    const reading =
      knownKindOf(server) === 'files' && engineForFiles(this.#options).engine === 'spark' ? { engine, engineUrl } : {};
    const location = await locateOnServer(
      { ...this.#own.contract, servers: [] },
      dataset,
      { ...reading, signal },
      this.#services,
    );
    const { request } = location;
    return request.kind === 'files' ? { ...location, request: { ...request, discovers: true } } : location;
  }

  async #table(link: Link, to: LinkedTable, asker: Dataset): Promise<Location> {
    const [options, services, { contract }] = [this.#options, this.#services, this.#own];
    const [first, other] = candidateServers(contract, options);
    const home = (options.server === undefined ? asker.binding : undefined) ?? (other ? undefined : first);
    const isInDatabase = home !== undefined && (knownKindOf(home) ?? 'files') !== 'files';
    const dataset = bareDataset(link, spellTable(to), isInDatabase ? tableBeside(home, to) : undefined);
    const alone = { ...contract, datasets: [dataset], servers: [] };
    const { data, engine, engineUrl, signal } = options;
    const atUrl = await locateAtUrl(alone, dataset, { data, engine, engineUrl, signal }, services, {
      isChecked: false,
    });
    if (atUrl) return inCatalog(atUrl, to);
    const address: EngineAddress = engineForFiles(options);
    if (address.engine === 'spark' && !isInDatabase) {
      const request = { kind: 'table', names: [link.name], columns: [], settings: {}, candidates: [to] } as const;
      return inCatalog({ dataset, address, request, skipped: [] }, to);
    }
    if (!isInDatabase) refuseTable(link, to);
    const onCluster = knownKindOf(home) === 'spark' ? { engine, engineUrl } : {};
    const location = await locateOnServer(alone, dataset, { ...onCluster, signal }, services);
    // That folder is one table, whatever name is asked of it.
    if (location.request.kind === 'table' && location.request.holder?.kind === 'iceberg-files') refuseTable(link, to);
    return inCatalog(location, to);
  }

  /** Named data comes first. Flags about reading it do not apply to a server's files. */
  async #sibling(dataset: Dataset): Promise<Location> {
    const [options, services, { contract }] = [this.#options, this.#services, this.#own];
    const { server, env, engine, engineUrl, signal } = options;
    const inDatabase = locateAtUrl(contract, dataset, options, services, { isChecked: false });
    if (inDatabase) return inDatabase;
    if (!options.data?.length) return locateOnServer(contract, dataset, options, services);
    return (
      (await locateSupportInData(contract, dataset, options, services)) ??
      locateOnServer(contract, dataset, { engine, engineUrl, signal, server, env }, services)
    );
  }

  /** Another contract's dataset is checked in the very place where it is then read. */
  async #reference(upstream: Upstream, called: string): Promise<Location | Unrunnable> {
    const { contract, dataset } = upstream;
    const services = this.#services;
    const reading = this.#readingOf(upstream);
    const location = await (locateAtUrl(contract, dataset, { ...reading, datasets: [dataset.name] }, services, {
      isChecked: false,
    }) ?? locateOnServer(contract, dataset, reading, services));
    if (this.#check === undefined) return location;
    const asker = { contract: this.#own.contract, datasets: this.#checked };
    const { fault, doubt, isChecked } = await soundnessOf(called, upstream, asker, reading, this.#check, services);
    if (isChecked && !fault) this.#vetted.set(dataset, doubt);
    return fault ?? location;
  }

  /** A database that the options name stands in for every server, and a cluster reads all files. */
  #readingOf({ contract, dataset, env }: Upstream): Reading {
    const { data, engine, engineUrl, signal, allowNotRun, memoryLimit, stateRoot, ...asked } = this.#options;
    const servers = candidateServers(contract, { env });
    const server = dataset.binding ? undefined : servers.find(({ name }) => name === asked.server)?.name;
    const common = { env, server, signal, allowNotRun, memoryLimit, stateRoot };
    if (databaseNamedBy(this.#options)) return { ...common, data, engine, engineUrl };
    const home = dataset.binding ?? servers.find(({ name }) => name === (server ?? name));
    return home && ['files', 'spark'].includes(knownKindOf(home) ?? '') ? { ...common, engine, engineUrl } : common;
  }

  /** One model for each file, so that its datasets are opened once. */
  async #load(path: string, loaded?: Omit<Upstream, 'dataset'>): Promise<Omit<Upstream, 'dataset'>> {
    const { files } = this.#services;
    if (loaded?.contract === this.#own.contract || (await files.isSame(path, this.#own.contract.source.file)))
      return this.#own;
    const loading =
      this.#contracts.get(files.label(path)) ??
      (loaded ? Promise.resolve(loaded) : loadInEnvironment(path, this.#own.env, this.#services));
    this.#contracts.set(files.label(path), loading);
    return loading;
  }

  async #only(name: string, scope: LinkScope): Promise<Candidate | undefined> {
    const { suppliersAround } = await import('../registry/suppliers.js');
    return suppliersAround(this.#own.contract, this.#services).only(name, scope);
  }

  /** What is out of reach spoils only the rules that need it. */
  async #orObstacle<T>(subject: string, work: () => Promise<T>): Promise<T | Unrunnable> {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof FluidError) || error.code === 'interrupted' || this.#options.signal?.aborted) throw error;
      const reason = `${subject} is out of reach. ${error.message}`;

      if (error.fault === 'environment' || error.code === 'ambiguous-input')
        return new Unrunnable('errored', reason, error.fault);
      return new Unrunnable('not_run', reason);
    }
  }
}

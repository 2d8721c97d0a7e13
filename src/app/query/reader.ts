// Runs questions on governed rows: where they lie or, if they need masks or several engines, on a locked copy.
import type { Keyring } from '../../api/keyring.js';
import type { Sandbox } from '../../api/sandbox.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import type { Column } from '../../core/model/contract.js';
import type { Offer, View } from '../../core/model/offer.js';
import { type Location, locateAll } from '../check/locate.js';
import type { CheckOptions } from '../check/request.js';
import { siteKey } from '../connect/sites.js';
import type { Services } from '../services.js';
import { type CopiedTable, type CopyRequest, copyRows } from './copy-rows.js';
import { Pool } from './pool.js';
import { rowsOf, Session, type Table } from './session.js';
import { asSourceError } from './source-error.js';

const KEPT_SESSIONS = 4;
const KEPT_COPIES = 2;

/** The calls and keywords by which SQL gives another answer on the same data. A comment may stand before a bracket. */
const VOLATILE =
  /\b((now|today|age|ago|random|rand|uuid\w*|gen_random_uuid)["\s]*(\(|\/\*|--)|localtime(stamp)?\b|(get_)?current_\w+|\w+_timestamp\s*\(\s*\)|(using\s+|table)sample\b)/i;

export interface ReaderOptions
  extends Pick<CheckOptions, 'env' | 'server' | 'engine' | 'engineUrl' | 'data' | 'memoryLimit'> {
  readonly readablePaths?: readonly string[] | undefined;
  readonly maxSqlRows?: number | undefined;
}

export const isOnOneEngine = (tables: readonly Table[]): boolean =>
  new Set(tables.map(({ location }) => siteKey(location))).size === 1;

export const isVolatile = (source: string): boolean => VOLATILE.test(source);

/** Engines and copies stay open between questions for as long as their files are unchanged. */
export class Reader {
  readonly #options: ReaderOptions;
  readonly #services: Services;
  readonly #sessions = new Pool<Session>(KEPT_SESSIONS);
  readonly #copies = new Pool<Sandbox>(KEPT_COPIES);
  /** A contract that is read again makes new offers, and so new keys. */
  readonly #numbers = new WeakMap<Offer, number>();
  #count = 0;
  #keyring: Promise<Keyring> | undefined;

  constructor(options: ReaderOptions, services: Services) {
    this.#options = options;
    this.#services = services;
  }

  keyring(): Promise<Keyring> {
    this.#keyring ??= this.#services.openKeyring();
    return this.#keyring;
  }

  async locate(view: View, own: string, columns: readonly Column[], signal: AbortSignal | undefined): Promise<Table> {
    const { contract, dataset } = view.offer;
    const { env, server, engine, engineUrl, data } = this.#options;
    const options = { env, server, engine, engineUrl, data, signal, datasets: [dataset.name] };
    const [location] = await locateAll(contract, options, this.#services).catch((error: unknown) =>
      Promise.reject(asSourceError(error)),
    );
    if (location === undefined) throw new TypeError(`${dataset.name} was not located.`);
    await this.#requireReadable(location);
    return { view, name: own, columns, location };
  }

  /** Equal only while the tables show the same rows and values. Undefined where that cannot be known. */
  keyOf(tables: readonly Table[]): string | undefined {
    const files = this.#filesKey(tables);
    if (files === undefined || tables.some(({ view }) => view.rowFilters.some(isVolatile))) return undefined;
    const seen = tables.map(({ view, name: own, columns }) => [
      own,
      view.rowFilters,
      columns.map((column) => [column.name, view.sights.get(column)]),
      [...view.sights.values()],
    ]);
    return JSON.stringify([files, seen]);
  }

  /** The tables must be on one engine. */
  inSession<T>(
    tables: readonly Table[],
    signal: AbortSignal | undefined,
    work: (session: Session) => Promise<T>,
  ): Promise<T> {
    return this.#sessions.use(
      this.#filesKey(tables),
      () => Session.open(tables, this.#options.memoryLimit, signal, this.#services),
      (session) => session.until(signal, () => work(session)),
    );
  }

  /** A column that the data lacks is null here, unless a row filter needs it. */
  firstRows(table: Table, count: number, signal: AbortSignal): ReturnType<Session['rows']> {
    return this.inSession([table], signal, (session) => {
      session.requireColumns({ ...table, columns: [] });
      return session.rows(rowsOf(table, count));
    });
  }

  inCopy<T>(tables: readonly CopiedTable[], request: CopyRequest, work: (sandbox: Sandbox) => Promise<T>): Promise<T> {
    const key = this.keyOf(tables);
    const copy = async (): Promise<Sandbox> =>
      copyRows(tables, { ...this.#options, ...request, keyring: await this.keyring() }, this.#services);
    return this.#copies.use(
      key && JSON.stringify([key, request.needsAll, tables.map(({ aliases }) => aliases)]),
      copy,
      work,
    );
  }

  async close(): Promise<void> {
    await Promise.all([this.#sessions.close(), this.#copies.close()]);
  }

  #filesKey(tables: readonly Table[]): string | undefined {
    const parts = tables.map(({ view: { offer }, location: { address, request } }) => {
      if (address.engine !== 'duckdb' || request.kind !== 'files' || request.store) return undefined;
      if (!this.#numbers.has(offer)) this.#numbers.set(offer, ++this.#count);
      const versions = request.files.map(({ path }) => [path, this.#services.files.versionOf(path)]);
      return versions.every(([, version]) => version) ? [this.#numbers.get(offer), versions] : undefined;
    });
    return parts.includes(undefined) ? undefined : this.#services.sha256(JSON.stringify(parts));
  }

  async #requireReadable({ request, dataset }: Location): Promise<void> {
    const { readablePaths } = this.#options;
    if (!readablePaths?.length) return;
    const { files } = this.#services;
    const holder = request.kind === 'table' ? request.holder : undefined;
    const paths = [
      ...(request.kind === 'files' && !request.store ? request.files.map(({ path }) => path) : []),
      ...(holder?.kind === 'duckdb'
        ? [holder.path]
        : holder?.kind === 'iceberg-files' && !holder.store
          ? [holder.location]
          : []),
    ];
    const roots = await Promise.all(readablePaths.map((path) => files.realPath(path)));
    for (const path of await Promise.all(paths.map((each) => files.realPath(each)))) {
      if (roots.every((root) => /^\.\.(\/|$)|^[a-z]:/i.test(files.wayFrom(`${root}/any`, path))))
        throw new FluidError('access-denied', `The data of ${dataset.name} lies outside --readable-paths.`);
    }
  }
}

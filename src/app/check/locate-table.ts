import type { TableHolder, TableRequest } from '../../api/engine.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import { type EngineAddress, isOnS3, isRemoteUrl } from '../../core/model/address.js';
import type { Column, Contract, Dataset } from '../../core/model/contract.js';
import { hasPlaceholder, pathFor, type Server } from '../../core/model/server.js';
import { engineAddress, storeAddress } from '../connect/addresses.js';
import { engineForFiles } from '../connect/engine-choice.js';
import { loginFor } from '../connect/login.js';
import { pathOn, type TableKind } from '../connect/server-kind.js';
import { withOwnUrl } from '../connect/server-url.js';
import type { Services } from '../services.js';
import type { Location } from './locate.js';
import type { CheckOptions } from './request.js';

/**
 * A name with dots in it is a table's own, if there is such a table, and else a schema's and a table's. Before those
 * may stand `home`, the database or catalog that the server names.
 */
export function candidatesFor(table: string, schema: string | undefined, home?: string): TableRequest['candidates'] {
  const [, first, qualifier, bare] = /^(?:([^.]+)\.)?([^.]+)\.([^.]+)$/.exec(table) ?? [];
  const isHere = first === undefined || first.toLowerCase() === home?.toLowerCase();
  return [{ schema, table }, ...(bare !== undefined && isHere ? [{ schema: qualifier, table: bare }] : [])];
}

function isFlatList({ type, children: [item] }: Column): boolean {
  return type.kind === 'array' && item !== undefined && !['array', 'any', 'json'].includes(item.type.kind);
}

/** The path from the contract's folder or else, where the server allows it, from the working folder. */
async function localPath(written: string, contract: Contract, server: Server, { files }: Services): Promise<string> {
  const path = written.replace(/^file:\/\//, '');
  const beside = files.beside(contract.source.file, path);
  const isInWorkingFolder = server.searchesWorkingFolder && !(await files.kindOf(beside)) && (await files.kindOf(path));
  return isInWorkingFolder ? files.beside('.', path) : beside;
}

/** A dataset as a table of a database, of a DuckDB file or of Iceberg. */
export async function locateTable(
  contract: Contract,
  dataset: Dataset,
  server: Server,
  kind: TableKind,
  options: CheckOptions,
  services: Services,
): Promise<Location> {
  const { signal } = options;
  function refuseIfShared(advice: string): void {
    if (dataset.binding !== undefined || !server.isShared || contract.datasets.length === 1) return;
    throw new FluidError(
      'ambiguous-input',
      `"${server.name}" names one table, but the contract has several datasets. ${advice}`,
    );
  }
  const named = withOwnUrl(server).setting('table');
  if (named !== undefined) refuseIfShared("Name each one's table as its physicalName.");
  const table = named ?? dataset.physicalName;
  const cluster = engineForFiles(options);
  if (cluster.engine === 'spark' && kind !== 'spark')
    throw new FluidError('usage', `--engine spark checks files, but ${dataset.name} is a table of the type ${kind}.`);

  async function databaseFile(): Promise<TableHolder> {
    const path = await localPath(
      server.path ?? server.setting('database') ?? pathOn(server),
      contract,
      server,
      services,
    );
    const label = services.files.label(path);
    if ((await services.files.kindOf(path)) !== 'file')
      throw new FluidError('file-not-found', `There is no DuckDB database at ${label}.`);
    return { kind: 'duckdb', path, label };
  }

  async function iceberg(namespace: string | undefined): Promise<TableHolder> {
    const url = server.setting('catalogUrl') ?? server.setting('uri');
    const warehouse = server.setting('warehouse');
    if (url !== undefined && /^https?:/i.test(url)) {
      // The server's secret is the catalog's, so the store's keys come from the environment.
      const store = await storeAddress(server, signal, services, { usesSecret: false });
      return {
        kind: 'iceberg-catalog',
        url,
        warehouse,
        login: await loginFor(server, 'ICEBERG', signal, services),
        oauth: { url: server.setting('oauth2ServerUri'), scope: server.setting('scope') },
        store,
      };
    }
    const root = warehouse ?? url;
    const hasPath = server.path !== undefined || server.setting('location') !== undefined || root === undefined;
    if (hasPath && !hasPlaceholder(pathOn(server))) refuseIfShared('Write {object} in its path.');
    const written = hasPath
      ? pathFor(pathOn(server), table)
      : [root.replace(/\/$/, ''), ...(namespace?.split('.') ?? []), table].join('/');
    if (!isOnS3(written)) {
      if (isRemoteUrl(written))
        throw new FluidError(
          'unsupported-source',
          `An Iceberg table is read from this machine, S3 or a REST catalog, not from ${written.split(':')[0]}:// addresses.`,
        );
      const location = await localPath(written, contract, server, services);
      return { kind: 'iceberg-files', location, label: services.files.label(location) };
    }
    const store = await services.openStore(await storeAddress(server, signal, services), signal);
    return { kind: 'iceberg-files', location: written, label: written, store };
  }

  const located = (address: EngineAddress, schema: string | undefined, holder?: TableHolder): Location => ({
    dataset,
    address,
    request: {
      kind: 'table',
      names: [dataset.name, dataset.physicalName],
      columns: dataset.columns.map(({ physicalName }) => physicalName),
      settings: {},
      candidates: candidatesFor(
        table,
        schema,
        address.engine === 'postgres' ? address.database : server.setting('catalog'),
      ),
      flatLists: dataset.columns.filter(isFlatList).map(({ physicalName }) => physicalName),
      holder,
    },
    skipped: [],
  });
  if (kind === 'duckdb') return located({ engine: 'duckdb' }, server.setting('schema'), await databaseFile());
  if (kind === 'iceberg') {
    const namespace = server.setting('namespace') ?? server.setting('schema') ?? server.setting('database');
    return located({ engine: 'duckdb' }, namespace, await iceberg(namespace));
  }
  const address = await engineAddress(server, kind, options, services);
  return located(address, address.schema);
}

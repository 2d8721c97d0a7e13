// Where a LakeLogic contract's table, its source and its links lie.
import { formatOfPath } from '../../model/file-format.js';
import type { Link } from '../../model/link.js';
import type { ReadSettings, Server } from '../../model/server.js';
import type { Entry } from '../entry.js';
import { type Inheriting, tableNameIn } from './document.js';
import { placeholdersIn } from './settings.js';

/** A path's variables and placeholders that have no value spoil only what uses it. */
export function filesAt(contract: Inheriting, place: Entry, settings: ReadSettings, name = contract.id): Server {
  const unsetVariables: string[] = [];
  const written = contract.settings.fill(place.asWritten().text() ?? '');
  const path = contract.root.holding(written, place.at).deferringUnset(unsetVariables).text() ?? '';
  const unfilled = placeholdersIn(written).map((each) => `{${each}}`);
  return {
    name,
    type: /^s3[an]?:/.test(path) ? 's3' : 'local',
    path,
    address: { path: written },
    setting: (key, how) => (key === 'path' ? (how ? written : path) : undefined),
    searchesWorkingFolder: true,
    isShared: false,
    settings,
    unsetVariables: [...unsetVariables, ...unfilled],
    at: place.at,
  };
}

/** Undefined where the contract leaves the place of its table to us. */
export function statedPlace({ root, env }: Inheriting): Entry | undefined {
  return [
    root.dig('environments', env ?? '', 'path'),
    ...['target_path', 'location'].map((key) => root.dig('materialization', key)),
    root.dig('server', 'path'),
  ].find(({ exists }) => exists);
}

/** Each major version has a table of its own, so that two can be live. */
function usualPlace({ id, version, settings }: Inheriting): string {
  const major = Number(/^v?(\d+)/.exec(version ?? '')?.[1] ?? 1);
  const table = `${id.replace(/[\\/]/g, '_')}${major > 1 ? `_v${major}` : ''}/`;
  const hasRoot = placeholdersIn(settings.fill('{data_root}'))[0] !== 'data_root';
  return hasRoot ? `{data_root}/${table}` : `${settings.home === '.' ? '' : `${settings.home}/`}lakehouse/${table}`;
}

export function bindingOf(contract: Inheriting): Server {
  const { root, env } = contract;
  const place = statedPlace(contract) ?? root.holding(usualPlace(contract), []);
  const own = [
    root.dig('environments', env ?? '', 'format'),
    root.dig('materialization', 'format'),
    root.dig('server', 'format'),
  ];
  const format =
    own.find(({ exists }) => exists)?.text() ??
    formatOfPath(place.asWritten().text() ?? '') ??
    contract.inherited('materialization', 'format').text();
  return {
    ...filesAt(contract, place, { format: format?.toLowerCase() ?? 'parquet' }),
    isUsual: !statedPlace(contract),
  };
}

const WHOLE = { columns: undefined, filter: undefined, query: undefined, broadcasts: false };

export function tableLink(name: string, written: string, at: Entry['at']): Link {
  return {
    name,
    to: { is: 'table', contract: tableNameIn(written), written: written.replace(/^table:\s*/, '') },
    ...WHOLE,
    at,
  };
}

/** The table that a source or a link names, if it names one. */
export function tableOf({ settings }: Inheriting, holder: Entry): string | undefined {
  const [table, path, type] = ['table', 'path', 'type'].map((key) => holder.asWritten().get(key).text());
  const named = table ?? (type === 'table' || path?.startsWith('table:') ? path : undefined);
  return named && settings.fill(named);
}

function readLink(contract: Inheriting, link: Entry): Link {
  const name = link.get('name').requiredText();
  const [table, place, columns] = [tableOf(contract, link), link.get('path'), link.get('columns').texts()];
  if (table === undefined && !place.exists) link.report('missing-key', `The link ${name} needs a path or a table.`);
  const type = link.get('type').text();
  const format = formatOfPath(place.asWritten().text() ?? '') ?? (type === 'file' ? undefined : type);
  const server = filesAt(contract, place, { format }, name);
  return {
    ...tableLink(name, table ?? '', link.at),
    ...(table === undefined && { to: { is: 'files', path: server.path ?? '', server } }),
    columns: columns.length > 0 ? columns : undefined,
    filter: link.get('filter').sql(),
    query: link.get('query').sql(),
    broadcasts: link.get('broadcast').flag() ?? false,
  };
}

/** A rule or a lookup may name a contract's table without a link to it. */
export function readLinks(contract: Inheriting): Link[] {
  const { root } = contract;
  const stated = root
    .get('links')
    .items()
    .map((link) => readLink(contract, link));
  const users = [
    ...root
      .dig('quality', 'row_rules')
      .items()
      .flatMap((rule) => [rule.get('referential_integrity'), rule.get('lifecycle_window')]),
    ...root
      .get('transformations')
      .items()
      .flatMap((step) => [step.get('lookup'), step.get('join')]),
  ];
  const links = new Map(stated.map((link) => [link.name, link]));
  for (const user of users) {
    const name = referenceOf(contract, user);
    if (name !== undefined && !links.has(name)) links.set(name, tableLink(name, name, user.at));
  }
  return [...links.values()];
}

export function referenceOf({ settings }: Inheriting, user: Entry): string | undefined {
  const name = user.first('reference', 'contract', 'dim_table').text();
  return name && settings.fill(name);
}

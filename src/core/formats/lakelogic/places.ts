// Where a LakeLogic contract's table, its source and its links lie.
import { formatOfPath } from '../../model/file-format.js';
import type { Link } from '../../model/link.js';
import type { ReadSettings, Server } from '../../model/server.js';
import type { Entry } from '../entry.js';
import { namedTable, readLink, readTableName, serverAt } from '../read-links.js';
import type { Inheriting } from './document.js';
import { placeholdersIn } from './settings.js';

/** A path's variables and placeholders that have no value spoil only what uses it. */
export function filesAt(contract: Inheriting, place: Entry, settings: ReadSettings, name = contract.id): Server {
  const written = contract.settings.fill(place.asWritten().text() ?? '');
  const server = serverAt(name, contract.root.holding(written, place.at), settings);
  const unfilled = placeholdersIn(written).map((each) => `{${each}}`);
  return { ...server, unsetVariables: [...server.unsetVariables, ...unfilled] };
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
  return { name, to: readTableName(written), ...WHOLE, at };
}

export function tableOf({ settings }: Inheriting, holder: Entry): string | undefined {
  const named = namedTable(holder.asWritten());
  return named && settings.fill(named);
}

/** A rule or a lookup may name a contract's table without a link to it. */
export function readLinks(contract: Inheriting): Link[] {
  const { root } = contract;
  const stated = root
    .get('links')
    .items()
    .map((link) =>
      readLink(link, tableOf(contract, link), (name, place, settings) => filesAt(contract, place, settings, name)),
    );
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

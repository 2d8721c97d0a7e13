// `links`, which all formats state in LakeLogic's shape.
import type { Content } from '../model/contract.js';
import { formatOfPath } from '../model/file-format.js';
import { inputOf, type Link, type LinkedTable } from '../model/link.js';
import type { ReadSettings, Server } from '../model/server.js';
import type { Entry } from './entry.js';
import { reportDuplicates } from './rule-book.js';

const KEYS = ['name', 'contract', 'table', 'path', 'type', 'columns', 'filter', 'query', 'broadcast'];

/** `table:` + "`catalog`.schema.orders" in its parts. */
export function readTableName(reference: string): LinkedTable {
  const written = reference.replace(/^table:\s*/, '');
  const steps = (written.match(/`[^`]*`|"[^"]*"|[^.]+/g) ?? []).map((step) => step.replace(/^[`"]|[`"]$/g, ''));
  return { is: 'table', table: steps.at(-1) ?? '', schema: steps.at(-2), catalog: steps.at(-3), written };
}

/** The table that a source or a link names, if it names one. */
export function namedTable(holder: Entry): string | undefined {
  const [table, path, type] = ['table', 'path', 'type'].map((key) => holder.get(key).text());
  return table ?? (type === 'table' || path?.startsWith('table:') ? path : undefined);
}

/** A path's variables that have no value spoil only what uses it. */
export function serverAt(name: string, place: Entry, settings: ReadSettings): Server {
  const unsetVariables: string[] = [];
  const written = place.asWritten().text() ?? '';
  const path = place.deferringUnset(unsetVariables).text() ?? '';
  return {
    name,
    type: /^s3[an]?:/.test(path) ? 's3' : 'local',
    path,
    address: { path: written },
    setting: (key, how) => (key === 'path' ? (how ? written : path) : undefined),
    searchesWorkingFolder: true,
    isShared: false,
    settings,
    unsetVariables,
    at: place.at,
  };
}

/** `table` is the one that it names, and `filesAt` the format's way with a path. */
export function readLink(link: Entry, table: string | undefined, filesAt: typeof serverAt): Link {
  const name = link.get('name').requiredText();
  const [contract, place, columns] = [link.get('contract').text(), link.get('path'), link.get('columns').texts()];
  function target(): Link['to'] {
    if (contract !== undefined) {
      if (table === undefined && place.exists)
        place.report('invalid-value', `The link ${name} has a contract, which says where its data lies.`);
      return { is: 'contract', contract, dataset: table, written: contract };
    }
    if (table !== undefined) return readTableName(table);
    if (!place.exists) link.report('missing-key', `The link ${name} needs a contract, a path or a table.`);
    const type = link.get('type').text();
    const format = formatOfPath(place.asWritten().text() ?? '') ?? (type === 'file' ? undefined : type);
    const server = filesAt(name, place, { format });
    return { is: 'files', path: server.path ?? '', server };
  }
  return {
    name,
    to: target(),
    columns: columns.length > 0 ? columns : undefined,
    filter: link.get('filter').sql(),
    query: link.get('query').sql(),
    broadcasts: link.get('broadcast').flag() ?? false,
    at: link.at,
  };
}

/** Others may keep something else under this key, such as a list of web pages, and that is left alone. */
export function statesLinks(list: Entry): boolean {
  const leadsToData = (item: Entry): boolean =>
    item.isMapping && ['contract', 'table', 'path'].some((key) => item.get(key).exists);
  return list.isList && list.items().some(leadsToData);
}

/** A FLUID or ODCS contract with the links of a list, which count among its inputs. No schema knows their keys. */
export function withLinks(content: Content, list: Entry): Content {
  if (!statesLinks(list)) return content;
  reportDuplicates(list.items(), 'name');
  const links = list.items().map((entry) => {
    const link = readLink(entry, namedTable(entry.deferringUnset([])), serverAt);
    for (const key of entry.keys().filter((each) => !KEYS.includes(each)))
      entry.get(key).report('invalid-value', `A link has no "${key}". It has: ${KEYS.join(', ')}.`);
    const isTaken = content.datasets.some((dataset) =>
      [dataset.name, dataset.physicalName].some((each) => each.toLowerCase() === link.name.toLowerCase()),
    );
    if (isTaken) entry.get('name').report('invalid-value', `A dataset is called "${link.name}" too.`);
    return link;
  });
  const inputs = links.flatMap((link) => inputOf(link, links)).filter(({ product }) => product.value !== content.id);
  return { ...content, links, product: { ...content.product, inputs: [...content.product.inputs, ...inputs] } };
}

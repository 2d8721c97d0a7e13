// The tables that differ from a Git revision, and those that depend on them.
import type { Files } from '../../api/files.js';
import { consumersOf, reach } from '../../core/catalog/lineage.js';
import { baseOf, parseFileName } from '../../core/catalog/naming.js';
import type { Repository, Table } from '../../core/catalog/repository.js';
import { ENTRY_LISTS, isRegistryFile } from '../../core/formats/read-registry.js';
import { canonicalText, isMapping } from '../../core/model/document.js';
import type { Registry, RegistryEntry } from '../../core/model/registry.js';
import { indexTree, readLeniently } from '../index-tree.js';
import { CONFIG_NAME, createProjects, type Projects } from '../project.js';
import type { Services } from '../services.js';
import { examineRegistry } from './read-registry.js';

/** A change to one of these is a change to every contract beneath it. */
const SETTINGS = [CONFIG_NAME, '_domain.yaml', '_domain.yml'];

/** Git may store other line ends than the working tree has. */
const plain = (text: string | undefined): string | undefined => text?.replace(/^\ufeff/, '').replaceAll('\r\n', '\n');

const termsOf = ({ file, enabled, version, layer, entity, dependsOn }: RegistryEntry): string =>
  JSON.stringify([file, enabled, version?.value, layer, entity, dependsOn.map(({ value }) => value)]);

function settingsOf(registry: Registry | undefined): string {
  const document = registry?.source?.document;
  const pairs = Object.entries(isMapping(document) ? document : {});
  return canonicalText(Object.fromEntries(pairs.filter(([key]) => !ENTRY_LISTS.some((list) => list === key))));
}

/** The files of the contracts that are affected. What is not committed counts too. */
export async function changedFiles(
  repository: Repository,
  root: string,
  revision: string,
  { files, openGit }: Services,
): Promise<Set<string>> {
  const git = await openGit(root);
  // From the top, since settings and registries may lie above the root. Links may spell the way there otherwise.
  const top = files.beside(`${root}/.file`, files.wayFrom(`${await files.realPath(root)}/.file`, git.root));
  const then = new Map(
    (await git.documentsAt(revision, top)).map(({ path, text }) => [files.label(path), plain(text)]),
  );
  const now = new Set(await files.documentsIn(top));
  const { tables, registries, catalog, unread, needsOf, tableAt } = repository;
  const changed = new Set<string>();
  const changeAllBeside = (file: string): void => {
    for (const table of tables) if (!files.wayFrom(file, table.file).startsWith('../')) changed.add(table.file);
  };

  for (const { source } of catalog.listings) if (plain(source.text) !== then.get(source.file)) changed.add(source.file);
  for (const file of [
    ...unread,
    ...new Set([...then.keys(), ...now].filter((each) => SETTINGS.includes(baseOf(each)))),
  ]) {
    const text = await files.readText(file).catch(() => undefined);
    if (text !== undefined && plain(text) === then.get(file)) continue;
    if (SETTINGS.includes(baseOf(file))) changeAllBeside(file);
    else changed.add(file);
  }
  const touched = new Set<string | undefined>();
  for (const registry of registries.filter(({ file, source }) => plain(source?.text) !== then.get(file))) {
    const text = then.get(registry.file);
    const earlier = text === undefined ? undefined : await examineRegistry(text, registry.file, files);
    if (settingsOf(earlier) !== settingsOf(registry)) changeAllBeside(registry.file);
    const [before, after] = [earlier?.entries ?? [], registry.entries];
    const [was, is] = [new Set(before.map(termsOf)), new Set(after.map(termsOf))];
    for (const entry of [...before, ...after])
      if (was.has(termsOf(entry)) !== is.has(termsOf(entry))) touched.add(entry.file);
  }
  for (const file of touched) if (file !== undefined) changed.add(file);

  // A contract that is gone, or has another id, leaves its consumers with a name that means something else or nothing.
  const lostNames = new Set<string | undefined>();
  for (const [file, text] of then) {
    if (!now.has(file) && isRegistryFile(file)) changeAllBeside(file);
    if (text === undefined || (now.has(file) && !changed.has(file))) continue;
    const id = readLeniently(text, file)?.id;
    if (!now.has(file)) lostNames.add(file).add(parseFileName(file).table);
    if (id !== tableAt(file)?.listing?.id) lostNames.add(id);
  }
  const isChanged = (table: Table): boolean =>
    changed.has(table.file) ||
    (table.standing === 'live' && lostNames.has(table.name.table)) ||
    needsOf(table).some(({ name }) => lostNames.has(name.value));
  const affected = reach(tables.filter(isChanged), (table) => consumersOf(repository, table));
  return new Set([...changed, ...[...affected.keys()].map(({ file }) => file)]);
}

/** Whether a file under these paths is affected, by a change anywhere in its repository. */
export async function changeTest(
  paths: readonly string[],
  revision: string,
  projects: Projects,
  services: Services,
): Promise<(file: string) => boolean> {
  const { files } = services;
  const roots = new Set<string>();
  for (const path of paths) roots.add(await rootAround(path, files));
  const sets: Set<string>[] = [];
  for (const root of roots)
    sets.push(await changedFiles(await indexTree(root, projects, services), root, revision, services));
  return (file) => sets.some((set) => set.has(file));
}

/** The root of the repository that holds a file or folder. */
export async function rootAround(path: string, files: Files): Promise<string> {
  const inside = (await files.kindOf(path)) === 'folder' ? `${path}/.file` : path;
  return files.beside((await createProjects(files).ofFile(inside)).file ?? inside, '.');
}

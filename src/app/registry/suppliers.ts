// From a name in a contract to the contracts that it may mean: for `consumes`, links and relationships alike.
import { preferLive, type Table } from '../../core/catalog/repository.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import type { Contract } from '../../core/model/contract.js';
import type { LinkScope } from '../../core/model/product.js';
import { listed } from '../../core/model/wording.js';
import { indexTree } from '../index-tree.js';
import { createProjects } from '../project.js';
import type { Services } from '../services.js';

export type Candidate = Pick<Table, 'file' | 'standing'>;

export interface Suppliers {
  /** Every version. With a scope, the name is a link's, which a dataset may bear too. */
  called(name: string, scope?: LinkScope): Promise<readonly Candidate[]>;
  /** The live one, if there is any. */
  only(name: string, scope: LinkScope): Promise<Candidate | undefined>;
}

/**
 * The contracts of the repository and, outside one, those beside this one's folder. Nothing is indexed until a name is
 * sought. `elsewhere` gives the files of an id that the index lacks.
 */
export function suppliersAround(
  { source }: Pick<Contract, 'source'>,
  services: Services,
  elsewhere: (id: string) => Promise<readonly string[]> = async () => [],
): Suppliers {
  const { files, tree } = services;
  const indexes = tree?.indexes ?? services.lookups?.indexes ?? new Map();

  async function index(): ReturnType<typeof indexTree> {
    const projects = createProjects(files);
    const project = await projects.ofFile(source.file);
    const own = files.beside(source.file, '.');
    const isWithinWorkingFolder = files.label(own) !== own;
    const nearby = tree?.root ?? (isWithinWorkingFolder ? '.' : own);
    const root = project.file === undefined ? nearby : files.beside(project.file, '.');
    if (!indexes.has(files.label(root))) indexes.set(files.label(root), indexTree(root, projects, services));
    return indexes.get(files.label(root));
  }

  async function called(name: string, scope?: LinkScope): Promise<readonly Candidate[]> {
    const { catalog, referredTo, linkedTo } = await index();
    const isKnown = ({ listing, standing }: Table): boolean => listing !== undefined || standing === 'live';
    if ((scope ? linkedTo(name, {}) : referredTo(name)).some(isKnown))
      return (scope ? linkedTo(name, scope) : referredTo(name)).filter(isKnown);
    const unplaced = catalog.withId(name).map((listing) => listing.source.file);
    const others = unplaced.length > 0 ? unplaced : await elsewhere(name);
    return scope?.hasNamesake ? [] : [...new Set(others)].map((file) => ({ file, standing: 'live' }));
  }

  async function only(name: string, scope: LinkScope): Promise<Candidate | undefined> {
    const found = preferLive(await called(name, scope));
    if (found.length < 2) return found[0];
    throw new FluidError(
      'ambiguous-input',
      `"${name}" could mean any of ${listed(
        found.map(({ file }) => file),
        5,
      )}. Name one by its id, as DOMAIN.TABLE or as TABLE_vN.`,
    );
  }

  return { called, only };
}

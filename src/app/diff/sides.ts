// The contracts on either side of a diff.

import { pairBy } from '../../core/compat/pairing.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import { readSoundContract } from '../../core/formats/examine.js';
import { readContract } from '../../core/formats/read-contract.js';
import { looksLikeContract } from '../../core/formats/recognise.js';
import { type Contract, environmentsOf } from '../../core/model/contract.js';
import type { ContractSource } from '../../core/model/document.js';
import { findContracts } from '../find-contracts.js';
import { readLeniently } from '../index-tree.js';
import { settingsFinderAt } from '../load-settings.js';
import { requireEnvironment } from '../load-sound-contract.js';
import { isExcluded, type Projects } from '../project.js';
import type { Services } from '../services.js';
import { wholeText } from '../status/revision.js';

export interface SideOptions {
  /** The earlier contract, or the earlier folder. */
  readonly baseline?: string | undefined;
  /** The Git revision that holds it. */
  readonly against?: string | undefined;
  /** Compares this environment alone. By default, all are compared. */
  readonly env?: string | undefined;
  readonly signal?: AbortSignal | undefined;
}

interface Text {
  /** As reports name it. */
  readonly file: string;
  /** Its path within what is compared. */
  readonly place: string;
  readonly text: string;
  readonly settings: ContractSource['settings'];
}

export interface Side extends Text {
  readonly contract: Contract;
}

/** In a tree, a file whose text and settings are as they were is not read. */
export async function readSides(
  path: string,
  isTree: boolean,
  { baseline, against, env, signal }: SideOptions,
  projects: Projects,
  services: Services,
): Promise<{ current: Side[]; earlier: Side[]; unchanged: number; warnings: string[] }> {
  if ((baseline === undefined) === (against === undefined))
    throw new FluidError(
      'usage',
      'Say what to compare with: either --baseline FILE or --against GIT_REF. One contract without either is compared with its live data, where the gate is --exit-on-drift.',
    );
  if (
    baseline !== undefined &&
    ((await services.files.kindOf(baseline)) === 'folder') !== isTree &&
    (await services.files.kindOf(baseline))
  )
    throw new FluidError('usage', 'Compare a file with a file, or a folder with a folder.');
  const now = await textsAt(path, projects, services, signal);
  const single = isTree
    ? undefined
    : now.map(({ text, file, settings }) => readSoundContract(text, file, undefined, settings))[0];
  const then =
    baseline === undefined
      ? await textsAtRevision(path, against ?? '', now, projects, services)
      : await textsAt(baseline, projects, services, signal);
  if (now.length + then.length === 0)
    throw new FluidError(
      'file-not-found',
      `There is no FLUID, ODCS or LakeLogic contract in ${services.files.label(path)}.`,
    );
  if (single) requireEnvironment(env, environmentsOf(single));

  const warnings: string[] = [];
  const changed = pairBy(then, now, (each) => `${each.place}\0${wholeText(each)}`);
  const current = changed.added.map((each) => ({
    ...each,
    contract: single ?? readSoundContract(each.text, each.file, undefined, each.settings),
  }));
  const earlier = changed.removed.flatMap((each) => {
    // A baseline need not be valid, or no change could ever mend one.
    const contract =
      baseline === undefined || isTree
        ? readLeniently(each.text, each.file, each.settings)
        : readContract(each.text, each.file, { settings: each.settings });
    if (contract === undefined) warnings.push(`${each.file} cannot be read, so nothing was compared with it.`);
    return contract ? [{ ...each, contract }] : [];
  });
  return { current, earlier, unchanged: changed.pairs.length, warnings };
}

async function textsAt(path: string, projects: Projects, services: Services, signal?: AbortSignal): Promise<Text[]> {
  const isFolder = (await services.files.kindOf(path)) === 'folder';
  const texts: Text[] = [];
  for await (const found of findContracts([path], projects, services, signal)) {
    if ('error' in found) throw found.error;
    if ('text' in found)
      texts.push({ ...found, place: isFolder ? services.files.wayFrom(`${path}/.file`, found.file) : '' });
  }
  return texts;
}

/** What stood at a path at a Git revision. A contract of `now` that was not there is sought by its id, in case it has moved. */
async function textsAtRevision(
  path: string,
  revision: string,
  now: readonly Text[],
  projects: Projects,
  services: Services,
): Promise<Text[]> {
  const { files } = services;
  const isFolder = (await files.kindOf(path)) === 'folder';
  const folder = isFolder ? path : files.beside(path, '.');
  const git = await services.openGit(folder);
  const settingsOf = settingsFinderAt(git, revision, folder, files);
  const project = await (isFolder ? projects.ofFolder(path) : projects.ofFile(path));

  async function under(start: string, isNamed: boolean): Promise<(Text & { path: string })[]> {
    const texts = (await git.documentsAt(revision, start)).flatMap(({ path: each, text }) => {
      const file = `${revision}:${files.label(each)}`;
      if (text === undefined && isNamed) throw new FluidError('limit-exceeded', `${file} is too large for a contract.`);
      const isContract =
        text !== undefined && (isNamed || (looksLikeContract(each, text) && !isExcluded(each, project, files)));
      return isContract
        ? [{ file, path: each, place: isFolder ? files.wayFrom(`${path}/.file`, each) : '', text }]
        : [];
    });
    return Promise.all(texts.map(async (each) => ({ ...each, settings: await settingsOf(each.path, each.text) })));
  }

  const idOf = ({ text, file, settings }: Text): string | undefined => readLeniently(text, file, settings)?.id;
  const found = await under(path, !isFolder);
  const places = new Set(found.map(({ place }) => place));
  const newIds = new Set(now.filter(({ place }) => !places.has(place)).map(idOf));
  if (newIds.size === 0) return found;
  const known = new Set(found.map(({ file }) => file));
  for (const other of await under(git.root, false)) {
    const isGone = !known.has(other.file) && (await files.kindOf(other.path)) === undefined;
    if (isGone && newIds.has(idOf(other)) && (isFolder || found.length === 0)) found.push(other);
  }
  return found;
}

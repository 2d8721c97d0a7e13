// The contracts of a gateway, as their files are now.

import { asFinding, FluidError } from '../../core/diagnostics/errors.js';
import type { ContractSource } from '../../core/model/document.js';
import type { Offer } from '../../core/model/offer.js';
import { createTurns } from '../../core/model/turns.js';
import { findContracts } from '../find-contracts.js';
import { settingsFinder } from '../load-settings.js';
import { createProjects } from '../project.js';
import { loadOffers } from '../query/load-offers.js';
import type { Services } from '../services.js';
import { wholeText } from '../status/revision.js';
import type { GatewayOptions } from './gateway-types.js';

const FOLDER_MILLISECONDS = 1000;

export interface Loaded {
  readonly file: string;
  readonly version: string | undefined;
  readonly text: string | undefined;
  readonly settings?: ContractSource['settings'];
  /** None while the contract is invalid. */
  readonly offers: readonly Offer[];
  readonly error?: FluidError;
}

/** Gives a function that reads again what has changed. While nothing has, it gives the same array. */
export function watchContracts(
  paths: readonly string[],
  options: GatewayOptions,
  services: Services,
): () => Promise<readonly Loaded[]> {
  const { files } = services;
  let current: readonly Loaded[] = [];
  let listing: { readonly files: readonly string[]; readonly at: number } | undefined;

  async function list(): Promise<readonly string[]> {
    const now = services.now().getTime();
    if (listing && Math.abs(now - listing.at) < FOLDER_MILLISECONDS) return listing.files;
    const found = new Set<string>();
    for (const path of paths) {
      if ((await files.kindOf(path)) !== 'folder') found.add(files.label(path));
      else
        for await (const each of findContracts([path], createProjects(files), services))
          if (!('isSkipped' in each)) found.add(each.file);
    }
    listing = { files: [...found], at: now };
    return listing.files;
  }

  async function load(file: string, known: Loaded | undefined): Promise<Loaded> {
    const inherited = known?.settings?.map((each) => ` ${files.versionOf(each.file)}`) ?? [];
    const version = files.versionOf(file)?.concat(...inherited);
    if (known && version !== undefined && version === known.version) return known;
    let text: string | undefined;
    let settings: Loaded['settings'];
    try {
      text = await files.readText(file);
      settings = await settingsFinder(files)(file, text);
      if (known?.text === text && wholeText({ text, settings: known.settings }) === wholeText({ text, settings }))
        return version === known.version ? known : { ...known, version };
      const offers = await loadOffers(file, text, options.env, services);
      const { exposeId } = options;
      return {
        file,
        version,
        text,
        settings,
        offers: offers.filter(({ dataset }) => (exposeId ?? dataset.name) === dataset.name),
      };
    } catch (caught) {
      const error = asFinding(caught);
      if (known && error.message !== known.error?.message)
        options.onNotice?.(`${file} is not served. ${error.message}`);
      return { file, version, text, settings, offers: [], error };
    }
  }

  async function refresh(): Promise<readonly Loaded[]> {
    const known = new Map(current.map((each) => [each.file, each]));
    const loaded: Loaded[] = [];
    for (const file of await list()) loaded.push(await load(file, known.get(file)));
    if (loaded.length !== current.length || loaded.some((each, index) => each !== current[index])) current = loaded;
    return current;
  }

  const inTurn = createTurns();
  return () => inTurn(refresh);
}

/** The contracts at the start. One that a path names must be valid, and one in a folder is passed over with a notice. */
export function requireSound(
  loaded: readonly Loaded[],
  paths: readonly string[],
  options: GatewayOptions,
  { files }: Services,
): Offer[] {
  for (const { file, error } of loaded) {
    if (error && paths.some((path) => files.label(path) === file)) throw error;
    if (error) options.onNotice?.(`${file} is not served. ${error.message}`);
  }
  const offers = loaded.flatMap((each) => each.offers);
  if (offers.length > 0) return offers;
  const wanted = options.exposeId === undefined ? 'expose' : `expose "${options.exposeId}"`;
  throw new FluidError(
    'unknown-name',
    `There is no ${wanted} in ${paths.map(files.label).join(', ') || 'a promoted product'}.`,
  );
}

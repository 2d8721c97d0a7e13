// From a table's name to its contract. A name that could mean two things is refused with both.
import { closest } from '../diagnostics/closest.js';
import { FluidError } from '../diagnostics/errors.js';
import { formatPosition } from '../diagnostics/position.js';
import { grouped } from './catalog.js';
import { areAtOdds, ofVersion } from './naming.js';
import { distinctPlaces, type Place } from './places.js';

const withLayer = ({ layer, entity }: Place): string[] => (layer ? [`${layer}_${entity}`, `${layer}.${entity}`] : []);

/** The ways to name a table, from the surest on. */
const NAMINGS: readonly ((place: Place) => readonly string[])[] = [
  ({ entry, name }) => (entry ? [name.table] : []),
  (place) => (place.entry ? withLayer(place) : []),
  ({ name }) => [name.table],
  withLayer,
  ({ entry, entity }) => (entry ? [entity] : []),
  ({ entity }) => [entity],
];

/** Gives every version of the tables that a name fits best. */
export function indexNames<T extends Place>(places: readonly T[]): (name: string) => T[] {
  const inFamily = grouped(places.map((place) => [place.family, place]));
  const indexes: ((name: string) => readonly T[])[] = [];
  return (name) => {
    for (const [rank, namesOf] of NAMINGS.entries()) {
      indexes[rank] ??= grouped(places.flatMap((place) => namesOf(place).map((each) => [each.toLowerCase(), place])));
      const families = new Set(indexes[rank](name.toLowerCase()).map(({ family }) => family));
      if (families.size > 0) return [...families].flatMap(inFamily);
    }
    return [];
  };
}

export interface Narrowing {
  /** Only tables of this domain. */
  readonly domain?: string | undefined;
  /** Only tables of this layer. */
  readonly layer?: string | undefined;
}

export function isWithin({ domains, layer }: Place, wanted: Narrowing): boolean {
  const domain = wanted.domain?.toLowerCase();
  return (
    (domain === undefined || domains.some((each) => each.toLowerCase() === domain)) &&
    (wanted.layer === undefined || wanted.layer.toLowerCase() === layer)
  );
}

const lines = (places: readonly Place[]): string =>
  places
    .map(({ file, version, standing }) => `\n  ${file} (${[version, standing].filter(Boolean).join(', ')})`)
    .join('');

export function refuseUnknown(name: string, places: readonly Place[], where: string): never {
  const near = closest(name, [...new Set(places.map((place) => place.name.table))]);
  const advice = near === undefined ? 'See the tables with: fluid registry list' : `Did you mean "${near}"?`;
  throw new FluidError('unknown-name', `No table ${where} is called "${name}". ${advice}`);
}

export function refuseAmbiguous(name: string, candidates: readonly Place[], advice: string): never {
  throw new FluidError('ambiguous-input', `"${name}" could mean any of these. ${advice}${lines(candidates)}`);
}

export const BY_FULL_NAME = "Give the table's full name, or --domain or --layer.";

/** The one of a name's places that is meant. A version that is not live must be asked for, and a disabled one is refused. */
export function pickPlace<T extends Place>(name: string, places: readonly T[], version: string | undefined): T {
  const asked = distinctPlaces(version === undefined ? places : ofVersion(places, version, (place) => place.version));
  if (asked.length === 0)
    throw new FluidError('unknown-name', `${name} has no version ${version}. It has:${lines(places)}`);
  const isAlive = ({ family }: Place): boolean =>
    places.some((each) => each.family === family && each.standing === 'live');
  const live = asked.filter(({ standing }) => standing === 'live');
  const dormant = asked.filter((place) => version !== undefined && place.standing === 'inactive' && isAlive(place));
  const candidates = live.length > 0 ? live : dormant;
  const [only, other] = candidates;
  if (only === undefined) {
    const { registry, entry } = [...asked, ...places].find(({ standing }) => standing === 'disabled') ?? {};
    const position = entry && registry?.source?.locate([...entry.at, 'enabled']);
    throw new FluidError(
      'unknown-name',
      position ? `${name} is disabled at ${formatPosition(position)}.` : `${name} is not live:${lines(asked)}`,
    );
  }
  if (other) {
    const isOneTable = candidates.every(({ family }) => family === only.family);
    const areApart = new Set(candidates.map((each) => each.version)).size > 1;
    const advice = areApart ? 'Pick one with --contract-version.' : 'Keep one of them.';
    refuseAmbiguous(name, candidates, isOneTable ? advice : BY_FULL_NAME);
  }
  requireAgreement(only);
  return only;
}

/** Either of the two could be the one that was meant. */
export function requireAgreement({ file, name, entry, registry }: Place): void {
  if (!areAtOdds(entry?.version?.value, name.version)) return;
  const version = entry?.version?.value;
  throw new FluidError(
    'invalid-config',
    `${registry?.file} says that ${version} of ${name.table} is active, but leads to ${file}. Settle it with: fluid registry activate ${name.table} ${version}`,
  );
}

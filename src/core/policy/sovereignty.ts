// Whether data may be in a region.
import type { Sovereignty } from '../model/product.js';
import type { Server } from '../model/server.js';
import { isJurisdiction, liesIn, type Region, regionName } from './regions.js';

export interface Objection {
  /** `unknown` is where the answer depends on a country that we do not know. */
  readonly kind: 'forbidden' | 'unknown';
  /** As it reads after the region's name. */
  readonly words: string;
}

export function statedRegion(server: Server, how?: 'as-written'): string | undefined {
  return ['regionName', 'region', 'zone'].map((key) => server.setting(key, how)).find(Boolean);
}

/** The jurisdiction that binds the data, if it is a single one. */
function boundJurisdiction({ jurisdiction }: Sovereignty): string | undefined {
  return jurisdiction !== undefined && isJurisdiction(jurisdiction) ? jurisdiction : undefined;
}

/** Whether the contract limits where data may be at all. */
export function limitsPlace(sovereignty: Sovereignty): boolean {
  const { regions, pinnedTo, prohibited } = sovereignty;
  return (
    (boundJurisdiction(sovereignty) ?? pinnedTo ?? regions.allowed ?? regions.denied[0] ?? prohibited[0]) !== undefined
  );
}

export function objectionTo(region: Region, sovereignty: Sovereignty): Objection | undefined {
  const { regions, pinnedTo, prohibited } = sovereignty;
  const { country } = region;
  const forbidden = (words: string): Objection => ({ kind: 'forbidden', words });
  const covers = (place: string): boolean =>
    regionName(place) === region.name || (country !== undefined && isJurisdiction(place) && liesIn(country, place));
  const isNamed = ({ value }: { value: string }): boolean => regionName(value) === region.name;

  if (regions.denied.some(({ value }) => covers(value))) return forbidden('is among deniedRegions');
  const barred = prohibited.find(covers);
  if (barred !== undefined) return forbidden(`is ruled out by prohibitTransferTo: ${barred}`);
  // `EU` among allowed regions is BigQuery's multi-region, and allows no other.
  if (regions.allowed?.some(isNamed) === false) return forbidden('is not among allowedRegions');
  const jurisdiction = boundJurisdiction(sovereignty);
  if (country === undefined) {
    const needsCountry = [jurisdiction, pinnedTo, ...prohibited].some(
      (place) => place !== undefined && isJurisdiction(place),
    );
    const isListed = regions.allowed !== undefined || (pinnedTo !== undefined && covers(pinnedTo));
    if (needsCountry || !isListed) return { kind: 'unknown', words: 'is not a region that we know' };
  }
  if (pinnedTo !== undefined && !covers(pinnedTo))
    return forbidden(`is not ${pinnedTo}, to which dataResidency pins the data`);
  if (jurisdiction === undefined || covers(jurisdiction)) return undefined;

  const outside = `lies in ${country}, outside the jurisdiction ${jurisdiction}`;
  if (sovereignty.staysInside) return forbidden(`${outside}, and dataResidency keeps the data inside`);
  if (!sovereignty.allowsTransfer) return forbidden(`${outside}, and crossBorderTransfer is not true`);
  return sovereignty.transferMechanisms.length > 0
    ? undefined
    : forbidden(`${outside}, and no transferMechanisms are named`);
}

// The exposes that have opted in, and what callers may call them.
import type { Offer } from '../../core/model/offer.js';

export interface Roster {
  readonly offers: readonly Offer[];
  called(name: string): readonly Offer[];
  /** The shortest name that tells it from the others. */
  nameOf(offer: Offer): string;
}

const namesOf = ({ contract, dataset }: Offer): string[] => [
  dataset.name,
  `${contract.id}/${dataset.name}`,
  `${contract.id}@${contract.version ?? dataset.version}/${dataset.name}`,
];

export function createRoster(all: readonly Offer[]): Roster {
  const offers = all.filter(({ access }) => access.isServed);
  const byName = new Map<string, Offer[]>();
  for (const offer of offers)
    for (const name of namesOf(offer)) byName.get(name)?.push(offer) ?? byName.set(name, [offer]);
  const called = (name: string): Offer[] => byName.get(name) ?? [];
  return {
    offers,
    called,
    nameOf: (offer) => namesOf(offer).find((name) => called(name).length === 1) ?? offer.dataset.name,
  };
}

// Seeded changes to documents, for tests that hold a reader against an oracle or look for crashes.
import fc from 'fast-check';

const SEED = Number(process.env.PROPERTY_SEED ?? 20_261);
export const runs = (usual) => Number(process.env.PROPERTY_RUNS ?? usual);

export function chance(seed = SEED) {
  let pool = [];
  let round = 0;
  const below = (limit) => {
    if (pool.length === 0) pool = fc.sample(fc.noBias(fc.nat()), { seed: seed + 7919 * round++, numRuns: 10_000 });
    return pool.pop() % limit;
  };
  return { below, pick: (choices) => choices[below(choices.length)] };
}

/** Every mapping and list in a value, with each of its keys. */
export function placesIn(value) {
  if (typeof value !== 'object' || value === null) return [];
  return Object.keys(value).flatMap((key) => [[value, key], ...placesIn(value[key])]);
}

const ODD_VALUES = [
  null,
  true,
  false,
  0,
  -1,
  1,
  2,
  1.5,
  101,
  1e6,
  '',
  ' ',
  'a',
  'A b',
  'x.y',
  'P',
  'PT1H',
  [],
  [[]],
  ['a'],
  ['a', 'a'],
  [1, 2],
  {},
  [{}],
  { a: 1 },
];

/** A copy with one thing changed. `keys` and `words` are what it may bring in. */
export function mutate(document, { below, pick }, { keys = ['surplus'], words = ['word'], kept = [] } = {}) {
  const copy = structuredClone(document);
  const places = placesIn(copy).filter(([holder, key]) => holder !== copy || !kept.includes(key));
  if (places.length === 0) return copy;
  const [holder, key] = pick(places);
  const some = () =>
    structuredClone(pick([() => pick(ODD_VALUES), () => pick(words), () => Reflect.get(...pick(places))])());
  const isList = Array.isArray(holder);
  pick([
    () => (isList ? holder.splice(Number(key), 1) : delete holder[key]),
    () => Reflect.set(holder, key, some()),
    () => Reflect.set(holder, key, pick(words)),
    () =>
      isList
        ? holder.push(structuredClone(holder[key]))
        : Reflect.set(holder, pick(keys.filter((each) => !kept.includes(each))), some()),
    () => {
      const text = String(holder[key]);
      const at = below(text.length + 1);
      holder[key] =
        text.slice(0, at) + pick(['', ' ', '-', '.', '_', 'Z', '0', '/', '%', '\n']) + text.slice(at + below(2));
    },
  ])();
  return copy;
}

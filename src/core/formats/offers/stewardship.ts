import type { Contract } from '../../model/contract.js';
import type { Stewardship } from '../../model/stewardship.js';
import { Entry } from '../entry.js';
import { ownKey } from './own-keys.js';

export function readStewardship({ source, format, product }: Contract): Stewardship {
  const root = new Entry(source.document, []);
  const { noticeDays } = product.evolution;
  const addresses = (pairs: readonly (readonly [string, Entry])[]): Record<string, string> =>
    Object.fromEntries(pairs.flatMap(([kind, entry]) => entry.texts().map((address) => [kind, address])));
  if (format.name !== 'fluid') {
    const definitions = root.get('authoritativeDefinitions').items();
    return {
      replacement: ownKey(format.name, 'replacement', root).text(),
      noticePeriod: ownKey(format.name, 'noticePeriod', root).text(),
      retention: product.serviceLevels.find(({ name }) => name === 'retention')?.value,
      monitoring: { isEnabled: true, windows: [], schedules: product.schedules.map(({ value }) => value) },
      docs: addresses(definitions.map((each) => [each.get('type').text() ?? 'other', each.get('url')])),
    };
  }
  const exposes = root.get('exposes').items();
  const monitored = exposes
    .map((expose) => expose.dig('contract', 'dq', 'monitoring'))
    .filter((monitoring) => monitoring.get('enabled').flag() !== false);
  const lifecycles = [root, ...exposes].map((each) => each.get('lifecycle'));
  const first = (...keys: readonly string[]): string | undefined =>
    lifecycles.flatMap((each) => each.dig(...keys).text() ?? [])[0];
  return {
    replacement: first('deprecationPolicy', 'replacement'),
    noticePeriod:
      first('deprecationPolicy', 'noticePeriod') ?? (noticeDays === undefined ? undefined : `P${noticeDays}D`),
    retention: first('retention'),
    monitoring: {
      isEnabled: monitored.length > 0,
      windows: monitored.flatMap((monitoring) => monitoring.get('window').text() ?? []),
      schedules: [],
    },
    docs: addresses(['homepage', 'runbook', 'dictionary', 'changeLog'].map((key) => [key, root.dig('docs', key)])),
  };
}

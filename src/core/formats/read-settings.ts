import type { ReadSettings } from '../model/server.js';
import type { Entry } from './entry.js';

/** The file settings of a server or binding. `setting` finds one wherever the format keeps it. */
export function readSettings(setting: (key: keyof ReadSettings) => Entry): ReadSettings {
  return {
    format: setting('format').text(),
    encoding: setting('encoding').text(),
    delimiter: setting('delimiter').text(),
    decimalSeparator: setting('decimalSeparator').text(),
    thousandsSeparator: setting('thousandsSeparator').text(),
    nullValues: setting('nullValues').exists ? setting('nullValues').texts() : undefined,
    trim: setting('trim').flag(),
    sheet: setting('sheet').text(),
  };
}

/** The single values of a mapping, as they were written. */
export function readAddress(location: Entry, ignored: readonly string[] = []): Record<string, string> {
  const written = location.asWritten();
  const keys = written.keys().filter((key) => !ignored.includes(key));
  return Object.fromEntries(
    keys.flatMap((key) =>
      written
        .get(key)
        .allStated()
        .slice(0, 1)
        .map(({ value }) => [key, value]),
    ),
  );
}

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

// What the alerts of runs and of status share on their way to a contract's channels.
import { FluidError } from '../core/diagnostics/errors.js';
import { isRemoteUrl } from '../core/model/address.js';
import type { Services } from './services.js';

/** Of one alert. */
export interface Outbox {
  /** True only the first time that a place is named, since several exposes may name one. */
  isNew(...place: readonly (string | undefined)[]): boolean;
  /** Adds the alert as a line of JSON to a file, by its path from the contract. */
  append(path: string): Promise<void>;
}

export function createOutbox(alert: object, contractFile: string, { files, appendLine }: Services): Outbox {
  const reached = new Set<string>();
  return {
    isNew(...place) {
      const name = JSON.stringify(place);
      if (reached.has(name)) return false;
      reached.add(name);
      return true;
    },
    async append(path) {
      if (isRemoteUrl(path)) throw new FluidError('usage', 'Its file must be a path on this machine.');
      await appendLine(files.beside(contractFile, path), JSON.stringify(alert));
    },
  };
}

import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { beforeEach } from 'vitest';

/** Public contracts, data and official schemas. They belong to others, so they lie beside the checkout. */
export const SHARED = resolve('../shared');

/** Skips a file's tests where that folder is missing, except under CI=true, where they fail. */
export function needsShared() {
  beforeEach(({ skip }) => {
    if (existsSync(SHARED)) return;
    if (process.env.CI === 'true') throw new Error(`${SHARED} is missing.`);
    skip(`${SHARED} is missing.`);
  });
}

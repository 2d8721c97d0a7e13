import type { PreLandHook } from '../hook.js';
import { holds, PERSONAL_KINDS } from './personal-data.js';

/** Counts the personal data in each text. After `tokenize_pii`, what it still finds would land in clear, and is rejected. */
export const dlpScan: PreLandHook = {
  name: 'dlp_scan',
  prepare: ({ before }) => ({
    marks: ({ holdsText }, text) =>
      (holdsText ? PERSONAL_KINDS : []).map((each) => ({
        kind: each.kind,
        when: holds(text, each),
        rejects: before.includes('tokenize_pii'),
        problem: `holds ${each.noun}`,
      })),
  }),
};

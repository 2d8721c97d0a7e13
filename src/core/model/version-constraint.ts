import satisfies from 'semver/functions/satisfies.js';

/** Anything meets no constraint, and what has no version meets none. Commas part a range as spaces do. */
export const meetsConstraint = (version: string | undefined, range: string | undefined): boolean =>
  range === undefined || (version !== undefined && satisfies(version, range.replaceAll(',', ' ')));

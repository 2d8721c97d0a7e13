// The names under which a contract holds what only we read. The FLUID reference CLI uses `odcs` and `fluid` for its own.

/** The key of a FLUID contract's `extensions`. */
export const OWN_EXTENSION = 'fluidContracts';

/** The `engine` of an ODCS custom rule. */
export const OWN_ENGINE = 'fluid-contracts';

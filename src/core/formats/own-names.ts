// The names under which a contract holds what only we read. The FLUID reference CLI uses `odcs` and `fluid` for its own.

/** The key of a FLUID contract's `extensions`. */
export const OWN_EXTENSION = 'fluidContracts';

/** The key of a LakeLogic contract's `extensions`, whose keys must have a separator. */
export const OWN_NAMESPACE = 'fluid-contracts';

/** The `engine` of an ODCS custom rule. */
export const OWN_ENGINE = 'fluid-contracts';

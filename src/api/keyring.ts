import type { KeyedMask } from '../core/model/offer.js';

/** The keys of masks. They never leave this process, so no engine sees one. */
export interface Keyring {
  /** What stands for each value of a column. Throws where the variable holds no usable key. */
  maskOf(mask: KeyedMask, column: string): (value: string) => string;
}

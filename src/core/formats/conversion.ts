// What every conversion has in common. None of them does I/O.
import type { Contract } from '../model/contract.js';
import type { Mapping } from '../model/document.js';
import type { Draft } from '../model/draft.js';

/** Something of the source that the result does not say, or does not say in the same way. */
export interface Loss {
  /** `carried` is kept where only `fluid` reads it. */
  readonly kind: 'dropped' | 'approximated' | 'carried';
  /** What it is about: `orders`, `orders.total`, or a key of the source. */
  readonly subject: string;
  /** A sentence. */
  readonly message: string;
}

/** A contract that is yet to be printed. */
export interface Written {
  readonly document: Mapping;
  readonly losses: readonly Loss[];
}

export interface Converted {
  readonly text: string;
  readonly losses: readonly Loss[];
}

/** `contract` has its variables as they were written. A request that cannot be met throws a `FluidError`. */
export type Exporter = (contract: Contract) => Converted;

export interface Imported {
  readonly draft: Draft;
  readonly losses: readonly Loss[];
}

/** `file` is for messages. Text that is not in the format throws a `FluidError` that names the line. */
export type Importer = (text: string, file: string) => Imported;

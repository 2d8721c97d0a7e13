// Names that a target accepts, and that stay apart once they are made so.
import type { Column, Contract, Dataset } from '../../model/contract.js';
import type { Ledger } from './ledger.js';

export interface Naming {
  /** Without it, every name is legal. */
  readonly legal?: (name: string) => string;
  readonly ignoresCase?: boolean;
  /** In UTF-8. */
  readonly mostBytes?: number;
  readonly reserved?: readonly string[];
}

/** Gives out legal names, each once: `a_b`, then `a_b_2`. */
export function nameGiver({ legal, ignoresCase, mostBytes, reserved = [] }: Naming): (wanted: string) => string {
  const fold = (name: string): string => (ignoresCase ? name.toLowerCase() : name);
  const uses = new Map(reserved.map((name) => [fold(name), 1]));
  return (wanted) => {
    const stem = legal?.(wanted) ?? wanted;
    const first = cut(stem, mostBytes);
    let name = first;
    let use = uses.get(fold(first)) ?? 1;
    while (uses.has(fold(name))) {
      use += 1;
      name = `${cut(stem, mostBytes && mostBytes - `_${use}`.length)}_${use}`;
    }
    uses.set(fold(name), 1).set(fold(first), use);
    return name;
  };
}

function cut(name: string, mostBytes: number | undefined): string {
  if (mostBytes === undefined) return name;
  return name.slice(0, new TextEncoder().encodeInto(name, new Uint8Array(mostBytes)).read);
}

/** Each element with its name in the target, in order. Names that are legal as they stand are served first. */
export function physicalNames<T extends Column | Dataset>(
  elements: readonly T[],
  naming: Naming,
  ledger: Ledger,
  give = nameGiver(naming),
): [T, string][] {
  const isSame = (a: string, b: string): boolean =>
    naming.ignoresCase ? a.toLowerCase() === b.toLowerCase() : a === b;
  const legal = elements.filter(({ physicalName }) =>
    isSame(naming.legal?.(physicalName) ?? physicalName, physicalName),
  );
  const served = new Map(legal.map((element) => [element, give(element.physicalName)]));
  return elements.map((element) => {
    const name = served.get(element) ?? give(element.physicalName);
    if (isSame(name, element.physicalName)) ledger.keep(element, 'physicalName');
    else ledger.lose('approximated', element, 'physicalName', `became ${JSON.stringify(name)}`);
    return [element, name];
  });
}

export function isPlainName(name: string): boolean {
  return /^[A-Za-z_]\w*$/.test(name);
}

/** ASCII letters, digits and underscores, with no digit first. Accents come off their letters. */
export function plainName(name: string): string {
  const bare = name.normalize('NFD').replace(/\p{M}/gu, '');
  return bare.replace(/\W/gu, '_').replace(/^(?=\d|$)/, '_');
}

/** Where a file comes from, in characters that end no language's line comment. */
export function provenance(contract: Contract, ledger: Ledger): string {
  ledger.keep(contract, 'id', 'version');
  const source = [contract.id, contract.version].filter(Boolean).join(' ');
  return `Exported from the contract ${source.replace(/[^\p{L}\p{N} .:/+-]/gu, '_')}.`;
}

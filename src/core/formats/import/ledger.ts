// What an import has lost so far, and how much work it may still do.
import { FluidError } from '../../diagnostics/errors.js';
import { formatPosition } from '../../diagnostics/position.js';
import type { ContractSource } from '../../model/document.js';
import type { Loss } from '../conversion.js';
import type { Entry } from '../entry.js';

/** Named types can hold each other twice over, so a short file may stand for billions of columns. */
const MAX_ELEMENTS = 200_000;
/** The ODCS reader takes no more. */
const MAX_NESTING = 32;

export interface Ledger {
  readonly file: string;
  drop(subject: string, message: string): void;
  approximate(subject: string, message: string): void;
  /** Gathers names into one loss, which reads `lead: a, b.` */
  list(kind: Loss['kind'], subject: string, lead: string, name: string): void;
  /** Counts elements that lie `depth` columns deep, and refuses the file past the limits. */
  spend(elements: number, depth?: number): void;
  losses(): Loss[];
}

export function createLedger(file: string): Ledger {
  const entries = new Map<string, Loss & { readonly names: Set<string> }>();
  let spent = 0;
  const note = (kind: Loss['kind'], subject: string, message: string): Set<string> => {
    const key = `${subject}\n${message}`;
    const entry = entries.get(key) ?? { kind, subject, message, names: new Set<string>() };
    entries.set(key, entry);
    return entry.names;
  };
  return {
    file,
    drop: (subject, message) => void note('dropped', subject, message),
    approximate: (subject, message) => void note('approximated', subject, message),
    list: (kind, subject, lead, name) => void note(kind, subject, lead).add(name),
    spend(elements, depth = 0) {
      spent += elements;
      if (depth > MAX_NESTING) throw tooLarge(file, `nests columns more than ${MAX_NESTING} deep`);
      if (spent > MAX_ELEMENTS) throw tooLarge(file, `stands for more than ${MAX_ELEMENTS} columns, values and rules`);
    },
    losses: () =>
      [...entries.values()].map(({ names, message, ...loss }) => ({
        ...loss,
        message: names.size > 0 ? `${message}: ${[...names].join(', ')}.` : message,
      })),
  };
}

export function tooLarge(where: string, how: string): FluidError {
  return new FluidError('limit-exceeded', `${where} ${how}. Import a smaller part of the schema.`);
}

export function unreadable(where: string, message: string): FluidError {
  return new FluidError('unreadable-file', `${where} ${message}`);
}

export function unreadableAt(source: ContractSource, entry: Entry, message: string): FluidError {
  return unreadable(formatPosition(source.locate(entry.at)), message);
}

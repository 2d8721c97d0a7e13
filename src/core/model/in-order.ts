import { FluidError } from '../diagnostics/errors.js';
import { listed } from './wording.js';

/** The steps, each after those that it needs and otherwise as they were written. A need that names none is passed over. */
export function inOrder<Step>(
  steps: readonly Step[],
  nameOf: (step: Step) => string,
  needsOf: (step: Step) => readonly string[],
): Step[] {
  const waiting = [...steps];
  const ordered: Step[] = [];
  while (waiting.length > 0) {
    const names = waiting.map(nameOf);
    const ready = waiting.findIndex((step) => !needsOf(step).some((need) => names.includes(need)));
    if (ready < 0) throw new FluidError('invalid-contract', `${listed(names)} wait for each other.`);
    ordered.push(...waiting.splice(ready, 1));
  }
  return ordered;
}

import type { Reference } from '../../model/reference.js';

const SHORTHAND_STEP = /^[A-Za-z_][\w-]*$/;
const QUALIFIED_STEP = /^[^\s.#/\\@!%&^]+$/;

/** A reference in a form that ODCS 3.2 has; undefined where a name holds what neither form can. */
export function writeReference({ file, steps }: Pick<Reference, 'file' | 'steps'>): string | undefined {
  if (file === undefined && steps.length > 1 && steps.every((step) => SHORTHAND_STEP.test(step)))
    return steps.join('.');
  if (!steps.every((step) => QUALIFIED_STEP.test(step))) return undefined;
  return `${file === undefined ? '' : `${file}#/`}schema/${steps.join('/properties/')}`;
}

/** One reference stands alone, and several in a list. */
export function oneOrList(references: readonly (string | undefined)[]): unknown {
  if (references.includes(undefined)) return undefined;
  return references.length === 1 ? references[0] : references;
}

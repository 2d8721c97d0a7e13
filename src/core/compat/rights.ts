// Grants taken apart into single rights, which compare as text.
import type { Grant } from '../model/product.js';

export interface Right {
  readonly principal: string;
  readonly verb: string;
  readonly resource: string | undefined;
  readonly conditions: string | undefined;
}

export function rightsOf({ principal, permissions: verbs, resources, conditions }: Grant): Right[] {
  const scopes = resources.length > 0 ? resources.map(({ value }) => value) : [undefined];
  return verbs.flatMap((verb) => scopes.map((resource) => ({ principal, verb, resource, conditions })));
}

export function spellRight({ principal, verb, resource, conditions }: Right): string {
  return [principal, 'may', verb, resource, conditions && `if ${conditions}`].filter(Boolean).join(' ');
}

/** The rights that take this one in: an administrator's, that on everything, and that without conditions. */
export function wider({ principal, ...right }: Right): Right[] {
  return [right.verb, 'admin'].flatMap((verb) =>
    [right.resource, undefined].flatMap((resource) =>
      [right.conditions, undefined].map((conditions) => ({ principal, verb, resource, conditions })),
    ),
  );
}

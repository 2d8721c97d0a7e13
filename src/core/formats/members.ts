import type { Pointer } from '../diagnostics/position.js';
import type { Column } from '../model/contract.js';
import type { Shape } from './type-names.js';

/** What a nested column inherits. */
export interface Parent {
  readonly label: string;
  readonly sensitive: boolean;
}

/** Items go by their array's name, so that the grams of each box are `boxes.grams`. */
export function labelOf(parent: Parent | undefined, role: Column['role'], name: string): string {
  if (parent === undefined) return name;
  return role === 'item' ? parent.label : `${parent.label}.${name}`;
}

/** The nested columns that a type name such as `ARRAY<INT>` implies. */
export function impliedMembers(shape: Shape | undefined, parent: Parent, at: Pointer): Column[] {
  return (shape?.members ?? []).map(({ role, name, shape: inner }) => {
    const self = { label: labelOf(parent, role, name), sensitive: parent.sensitive };
    return { ...self, name, physicalName: name, role, type: inner.type, children: impliedMembers(inner, self, at), at };
  });
}

// The names by which a LakeLogic contract points at tables and at their columns, for the lint rules.
import type { Contract } from '../../model/contract.js';
import type { Stated } from '../../model/document.js';
import { Entry } from '../entry.js';
import { type Inheriting, inheriting } from './document.js';
import { referenceOf } from './places.js';
import { placeholdersIn } from './settings.js';

/** The placeholders in names of tables that no environment gives a value. Those of a catalog or a schema do not matter. */
export function unfilledNames({ format, id, source, product }: Contract): Stated[] {
  if (format.name !== 'lakelogic') return [];
  const root = new Entry(source.document, []);
  const own = {
    value: id,
    at: [root.dig('info', 'table_name'), root.get('dataset')].find(({ exists }) => exists)?.at ?? [],
  };
  const isUnfilled = (placeholder: string): boolean =>
    product.environments.every((env) => inheriting(root, source, env).settings.fill(placeholder) === placeholder);
  return [own, ...product.inputs.map((input) => input.product)].flatMap(({ value, at }) =>
    placeholdersIn(value).flatMap((name) => (isUnfilled(`{${name}}`) ? [{ value: `{${name}}`, at }] : [])),
  );
}

/** The columns that lookups, joins and rules take from each link, by the link's name. */
export function linkedColumns(contract: Inheriting): Map<string | undefined, Stated[]> {
  const root = contract.root.asWritten();
  const steps = root.get('transformations').items();
  const rules = root.dig('quality', 'row_rules').items();
  const uses = [
    ...steps.map((step) => [step.get('lookup'), 'key value'] as const),
    ...steps.map((step) => [step.get('join'), 'key fields'] as const),
    ...rules.map((rule) => [rule.get('referential_integrity'), 'key'] as const),
    ...rules.map((rule) => [rule.get('lifecycle_window'), 'reference_key dim_key start_field end_field'] as const),
  ];
  const columns = new Map<string | undefined, Stated[]>();
  for (const [user, keys] of uses.filter(([{ exists }]) => exists)) {
    const name = referenceOf(contract, user);
    columns.set(name, [...(columns.get(name) ?? []), ...keys.split(' ').flatMap((key) => user.get(key).allStated())]);
  }
  return columns;
}

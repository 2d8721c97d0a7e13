// Refuses a delivery whose columns could only land by losing one, or by showing what must be hidden.
import { FluidError } from '../../core/diagnostics/errors.js';
import { groupBy } from '../../core/model/group-by.js';
import { listed } from '../../core/model/wording.js';
import type { Part } from './delivery.js';
import { tokenizedColumns } from './hooks.js';
import { acquiringOf, refuseLoad } from './job.js';
import type { Landing } from './landing.js';

const fold = (name: string): string => name.toLowerCase();

/** Such rows would land as nulls. And without a header, a row's values would pass for the names of columns. */
export function requireSomeDeclared({ attempt, dataset }: Landing, feed: string, names: readonly string[]): void {
  const declared = dataset.columns.map(({ physicalName }) => physicalName);
  if (declared.length === 0 || names.length === 0 || names.some((name) => declared.includes(name))) return;
  const advice = acquiringOf(attempt.recipe) ? 'Does its file lack a header?' : 'Name its results with AS.';
  refuseLoad(`${feed} has none of the columns of ${dataset.name}: ${listed(declared)}. ${advice}`);
}

/** The delivery, with each column that has landed in another case named as it landed. */
export function withFitNames(landing: Landing, part: Part): Part {
  const { attempt, dataset, holding, replaces } = landing;
  const names = part.fields.map(({ name }) => name);
  const declared = dataset.columns.map(({ physicalName }) => physicalName);
  const undeclared = names.filter((name) => !declared.includes(name));
  requireSomeDeclared(landing, part.stage ?? part.stream, names);
  const twins = [...groupBy(names, fold).values()].find(({ length }) => length > 1);
  if (twins)
    throw new FluidError(
      'ambiguous-input',
      `${part.stream} has the columns ${listed(twins)}, which differ only in case. Rename one.`,
    );
  const reserved = [...declared, ...names].find((name) => /^_fluid_/i.test(name));
  if (reserved)
    throw new FluidError(
      'ambiguous-input',
      `The column ${reserved} cannot land, since names that start with _fluid_ are ours. Rename it.`,
    );
  const lost = tokenizedColumns(attempt, attempt.recipe, dataset).find((name) => !names.includes(name));
  const known = (replaces ? [] : (holding.commit?.columns ?? [])).map(({ name }) => name);
  const fresh = undeclared.filter(
    (name) => !holding.commit?.columns.some((column) => fold(column.name) === fold(name)),
  );
  if (lost && fresh.length > 0)
    refuseLoad(
      `The personal column ${lost} is missing, and ${listed(fresh)} is new and would land in clear. If it was renamed, rename it in the contract; if not, declare the new one.`,
    );

  const asLanded = <Named extends { readonly name: string }>(each: Named): Named => ({
    ...each,
    name: (undeclared.includes(each.name) && known.find((name) => fold(name) === fold(each.name))) || each.name,
  });
  return {
    ...part,
    fields: part.fields.map(asLanded),
    source: { ...part.source, columns: part.source.columns.map(asLanded) },
  };
}

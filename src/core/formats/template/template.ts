// A template file, and the part of it that is for each format.
import { closest } from '../../diagnostics/closest.js';
import { FluidError, InvalidContractError } from '../../diagnostics/errors.js';
import type { Finding } from '../../diagnostics/finding.js';
import { formatPosition } from '../../diagnostics/position.js';
import type { Contract } from '../../model/contract.js';
import { type ContractSource, isMapping, type Mapping, placeRemark } from '../../model/document.js';
import { FORMATS, topKeysOf } from '../schema/format-shapes.js';
import { parseSource } from '../yaml/parse.js';
import { unmarked, withStyles } from '../yaml/styled.js';
import { reachOf } from './merge.js';

export type FormatName = Contract['format']['name'];

export interface Template {
  readonly source: ContractSource;
  /** The keys that are for every contract. Its members, and those of `parts`, are marked with their style. */
  readonly common: Mapping;
  /** What stands under the name of a format. */
  readonly parts: ReadonlyMap<string, Mapping>;
}

/** The lists of rules and steps, which are merged unless others are named. */
export const USUAL_LISTS: Readonly<Record<string, readonly string[]>> = {
  fluid: ['exposes[].contract.dq.rules', 'exposes[].contract.quality'],
  odcs: ['schema[].quality', 'schema[].properties[].quality'],
  lakelogic: ['transformations', 'quality.row_rules', 'quality.dataset_rules'],
};

function refuse(lines: readonly string[]): never {
  throw new FluidError('invalid-config', ['The template cannot be read:', ...lines].join('\n  '));
}

function parse(text: string, file: string): ContractSource {
  try {
    return parseSource(text, file);
  } catch (error) {
    if (!(error instanceof InvalidContractError)) throw error;
    return refuse(error.findings.map((finding) => `${formatPosition(finding)} ${finding.message}`));
  }
}

/** An empty file is a template that adds nothing. */
export function readTemplate(text: string, file: string): Template {
  const source = parse(text, file);
  const mappingAt = (value: unknown, ...at: readonly string[]): Mapping => {
    const mapping = unmarked(value) ?? {};
    return isMapping(mapping)
      ? mapping
      : refuse([`${formatPosition(source.locate(at))} ${at[0] ?? 'It'} must be a mapping of a contract's keys.`]);
  };
  const members = Object.entries(mappingAt(withStyles(source.document, text)));
  const isPart = ([key]: readonly [string, unknown]): boolean => Object.hasOwn(USUAL_LISTS, key);
  return {
    source,
    common: Object.fromEntries(members.filter((member) => !isPart(member))),
    parts: new Map(members.filter(isPart).map(([key, value]) => [key, mappingAt(value, key)])),
  };
}

/** What is merged into a contract of this format. The earlier wins. */
export function layersFor({ common, parts }: Template, format: FormatName): Mapping[] {
  return [parts.get(format) ?? {}, common];
}

/** Why the template is none for a format. `contracts` names those that are in it. */
export function misfitsOf({ source, common, parts }: Template, format: FormatName, contracts: string): Finding[] {
  const { title } = FORMATS[format];
  const known = topKeysOf(format);
  const misfit = (at: readonly string[], problem: string, suggestion?: string): Finding =>
    placeRemark(source, {
      code: 'template-misfit',
      severity: 'error',
      message: `The template does not fit ${contracts}: ${problem}`,
      at,
      isAboutKey: true,
      suggestion,
    });
  if (parts.size > 0 && !parts.has(format) && Object.keys(common).length === 0)
    return [misfit([], `it has no part for ${title}. Add "${format}:", which may be empty.`)];
  const strays = (layer: Mapping, at: readonly string[]): Finding[] =>
    Object.entries(layer).flatMap(([written, value]) => {
      const key = reachOf(written, value)?.list ?? written;
      if (known.includes(key)) return [];
      if (key.endsWith(']'))
        return misfit([...at, written], `"${key}" must hold the keys to give an item, and no list.`);
      const near = closest(key, known);
      const advice =
        near || at.length > 0 ? '' : ' Put what is for one format under "fluid:", "odcs:" or "lakelogic:".';
      return misfit([...at, written], `${title} has no key "${key}".${advice}`, near);
    });
  return [...strays(common, []), ...strays(parts.get(format) ?? {}, [format])];
}

/** The paths of the lists in a template, without brackets. */
export function listsIn({ common, parts }: Template): string[] {
  const within = (marked: unknown, path: readonly string[]): string[] => {
    const value = unmarked(marked);
    if (Array.isArray(value)) return [path.join('.')];
    return Object.entries(isMapping(value) ? value : {}).flatMap(([key, member]) =>
      within(member, [...path, reachOf(key, member)?.list ?? key]),
    );
  };
  return [common, ...parts.values()].flatMap((layer) => within(layer, []));
}

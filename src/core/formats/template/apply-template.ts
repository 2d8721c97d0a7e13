// One contract's text with a template applied.
import { InvalidContractError } from '../../diagnostics/errors.js';
import type { Finding } from '../../diagnostics/finding.js';
import { type ContractSource, isMapping, type Mapping, placeRemark } from '../../model/document.js';
import type { ListMode } from '../../model/template.js';
import { identify } from '../identify.js';
import { readDocument } from '../read-contract.js';
import { type ParsedEvents, parseText } from '../yaml/parse.js';
import { revise } from '../yaml/revise.js';
import { isSameValue, withoutStyles } from '../yaml/styled.js';
import { type MergeRules, mergeTemplate, withoutBrackets } from './merge.js';
import { softDeleteAdditions } from './soft-delete.js';
import { type FormatName, layersFor, type Template, USUAL_LISTS } from './template.js';

export interface Applying extends Required<Pick<MergeRules, 'onReach'>> {
  readonly template: Template;
  /** Without them, the format's lists of rules and steps. */
  readonly listMergeKeys: readonly string[] | undefined;
  readonly listMode: ListMode;
  readonly softDelete: boolean;
}

export interface Applied {
  readonly text: string;
  /** That text, parsed. Undefined where it has a fault of syntax. */
  readonly source: ContractSource | undefined;
  /** Undefined for a document that is no contract. */
  readonly format: FormatName | undefined;
  readonly notes: readonly string[];
  /** Why the text could not be given the merged values. */
  readonly refusal?: Finding;
}

const APPENDING: MergeRules = { mergesList: () => true, listMode: 'append' };

function parse(text: string, file: string): ParsedEvents | undefined {
  try {
    const parsed = parseText(text, file);
    return parsed.duplicateKeys.length === 0 ? parsed : undefined;
  } catch (error) {
    if (error instanceof InvalidContractError) return undefined;
    throw error;
  }
}

/** A text that is no contract comes back as it is, for validation to say what is wrong with it. */
export function applyTemplate(
  { text, file, settings }: Pick<ContractSource, 'text' | 'file' | 'settings'>,
  options: Applying,
): Applied {
  const parsed = parse(text, file);
  if (parsed === undefined) return { text, source: undefined, format: undefined, notes: [] };
  const { source } = parsed;
  const { document } = source;
  const format = identify(document);
  if ('code' in format || !isMapping(document)) return { text, source, format: undefined, notes: [] };

  const notes = new Set<string>();
  const lists = (options.listMergeKeys ?? USUAL_LISTS[format.name] ?? []).map(withoutBrackets);
  const rules: MergeRules = {
    listMode: options.listMode,
    onReach: options.onReach,
    mergesList: (path) => lists.includes(withoutBrackets(path)),
    onKept: (path) => notes.add(`It keeps its own ${path}. To merge the template's, name that in --list-merge-keys.`),
  };
  let merged: Mapping = layersFor(options.template, format.name).reduce(
    (own, layer) => mergeTemplate(own, layer, rules),
    document,
  );
  const { contract } = options.softDelete ? readDocument({ ...source, settings, document: withoutStyles(merged) }) : {};
  for (const additions of contract ? softDeleteAdditions(contract) : []) {
    merged = mergeTemplate(merged, additions.template, APPENDING);
    for (const note of additions.notes) notes.add(note);
  }

  const applied = { text, source, format: format.name, notes: [...notes] };
  if (isSameValue(merged, document)) return applied;
  const revised = revise(parsed, merged);
  if (revised) return { ...applied, text: revised.text, source: revised };
  const message =
    'The template cannot be written into this text without changing something else. If it adds to an anchor that a "<<" shares, write that mapping out.';
  return { ...applied, refusal: placeRemark(source, { code: 'uneditable-text', severity: 'error', message, at: [] }) };
}

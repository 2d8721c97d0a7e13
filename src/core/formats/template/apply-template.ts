// One contract's text with a template applied.
import type { Finding } from '../../diagnostics/finding.js';
import { type ContractSource, isMapping, type Mapping, placeRemark } from '../../model/document.js';
import type { ListMode } from '../../model/template.js';
import { identify } from '../identify.js';
import { readDocument } from '../read-contract.js';
import { revise } from '../yaml/revise.js';
import { isSameValue, withoutStyles } from '../yaml/styled.js';
import { type MergeRules, mergeTemplate, withoutBrackets } from './merge.js';
import { softDeleteAdditions } from './soft-delete.js';
import { type FormatName, layersFor, type Template, USUAL_LISTS } from './template.js';

export interface Applying extends Pick<MergeRules, 'onReach'> {
  readonly template: Template;
  /** Without them, the format's lists of rules and steps. */
  readonly listMergeKeys: readonly string[] | undefined;
  readonly listMode: ListMode;
  readonly softDelete: boolean;
}

export interface Applied {
  readonly text: string;
  /** Undefined for a document that is no contract, which is left as it is. */
  readonly format: FormatName | undefined;
  readonly notes: readonly string[];
  /** Why the text could not be given the merged values. */
  readonly refusal?: Finding;
}

const APPENDING: MergeRules = { mergesList: () => true, listMode: 'append' };

export function applyTemplate(source: ContractSource, { template, ...options }: Applying): Applied {
  const { document, text } = source;
  const format = identify(document);
  if ('code' in format || !isMapping(document)) return { text, format: undefined, notes: [] };

  const notes = new Set<string>();
  const lists = (options.listMergeKeys ?? USUAL_LISTS[format.name] ?? []).map(withoutBrackets);
  const rules: MergeRules = {
    ...options,
    mergesList: (path) => lists.includes(withoutBrackets(path)),
    onKept: (path) => notes.add(`It keeps its own ${path}. To merge the template's, name that in --list-merge-keys.`),
  };
  let merged: Mapping = layersFor(template, format.name).reduce(
    (own, layer) => mergeTemplate(own, layer, rules),
    document,
  );
  const { contract } = options.softDelete ? readDocument({ ...source, document: withoutStyles(merged) }) : {};
  for (const additions of contract ? softDeleteAdditions(contract) : []) {
    merged = mergeTemplate(merged, additions.template, APPENDING);
    for (const note of additions.notes) notes.add(note);
  }

  const applied = { text, format: format.name, notes: [...notes] };
  if (isSameValue(merged, document)) return applied;
  const revised = revise(source, merged);
  if (revised) return { ...applied, text: revised.text };
  const message =
    'The template cannot be written into this text without changing something else. If it adds to an anchor that a "<<" shares, write that mapping out.';
  return { ...applied, refusal: placeRemark(source, { code: 'uneditable-text', severity: 'error', message, at: [] }) };
}

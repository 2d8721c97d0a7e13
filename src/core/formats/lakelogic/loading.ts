// How a LakeLogic contract makes its table, as plain facts for a diff and for the losses of an export.
import type { Contract } from '../../model/contract.js';
import { canonicalText, valueAt } from '../../model/document.js';
import { LOADING_KEYS, type Loading } from '../../model/loading.js';
import { Entry } from '../entry.js';
import { inheriting } from './document.js';
import { strategyOf } from './fields.js';

const HANDED_DOWN = ['materialization', 'quarantine', 'server', 'lineage'];
const GUARDS = ['masking', 'masking_format', 'pii_vault', 'security_groups'];
const USUAL_LAYERS = ['bronze', 'silver', 'gold'];

export function loadingOf({ format, source, datasets }: Contract, env?: string): Loading {
  if (format.name !== 'lakelogic') return { transformations: [], settings: new Map(), inherited: new Map() };
  const root = new Entry(source.document, []);
  const contract = inheriting(root, source, env);
  const { files, fill } = contract.settings;
  const settings = new Map<string, string>();
  function note(path: string, entry: Entry, skipped: readonly unknown[] = []): void {
    for (const key of entry.keys()) if (!skipped.includes(key)) note(`${path}.${key}`, entry.get(key));
    if (entry.exists && !entry.isMapping && !settings.has(path))
      settings.set(path, fill(entry.text() ?? canonicalText(entry.value)));
  }
  for (const link of root.get('links').items()) note(`links.${link.get('name').text()}`, link, ['name']);
  for (const key of LOADING_KEYS.filter((each) => each !== 'links')) note(key, root.get(key));
  for (const key of HANDED_DOWN) {
    for (const file of files) {
      note(key, file.root.dig(key, contract.layer ?? ''));
      note(key, file.root.get(key), [...USUAL_LAYERS, contract.layer]);
    }
  }
  // The model has no words for these, so nothing else would compare them.
  note('service_levels.row_count', root.dig('service_levels', 'row_count'));
  for (const field of root.dig('model', 'fields').items())
    for (const key of GUARDS) note(`model.${field.get('name').text()}.${key}`, field.get(key));
  for (const { id, at, demand, isServiceLevel } of datasets.flatMap(({ rules }) => rules))
    if (demand.is === 'unrunnable' && !isServiceLevel)
      note(`quality.${id}`, root.holding(valueAt(source.document, at), at));
  if (settings.has('materialization.strategy') || root.get('source').exists)
    settings.set('materialization.strategy', strategyOf(contract));
  const transformations = root
    .get('transformations')
    .items()
    .map((step) => ({
      kind: step
        .keys()
        .filter((key) => key !== 'phase' && step.get(key).exists)
        .join('+'),
      definition: fill(canonicalText(step.value)),
    }));
  // The list of a system's contracts says nothing of any one of them.
  const rest = files.flatMap(({ name, root: file }) =>
    file
      .keys()
      .filter((key) => key !== 'contracts' && !HANDED_DOWN.includes(key))
      .map((key) => [`${name} ${key}`, canonicalText(file.get(key).value)] as const),
  );
  return { transformations, settings, inherited: new Map(rest.toReversed()) };
}

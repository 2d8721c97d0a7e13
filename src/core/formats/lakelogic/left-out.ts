// What a LakeLogic contract says that no other format has keys for.
import type { Contract } from '../../model/contract.js';
import { groupBy } from '../../model/group-by.js';
import { LOADING_KEYS } from '../../model/loading.js';
import { listed } from '../../model/wording.js';
import type { Loss } from '../conversion.js';
import { Entry } from '../entry.js';
import { OWN_NAMESPACE } from '../own-names.js';
import { words } from '../schema/shape.js';
import { loadingOf } from './loading.js';

const OF_CONTRACT = `natural_key downstream metadata compliance observatory environments contract_file_name tier info.system
  info.target_layer info.classification model.grain model.grain_key`;
const OF_FIELD =
  'masking masking_format pii_vault security_groups milestone generated extraction_task extraction_examples';

const OF_BINDING = /^(materialization\.(target_path|location|format)|server\.(path|format))$/;

const dropped = (subject: string, names: readonly string[]): Loss[] =>
  names.length === 0 ? [] : [{ kind: 'dropped', subject, message: `Left out: ${listed(names, names.length)}.` }];

/** None for a contract of another format. */
export function leftOutOf(contract: Contract, env: string | undefined): Loss[] {
  if (contract.format.name !== 'lakelogic') return [];
  const root = new Entry(contract.source.document, []);
  const { transformations, settings, inherited } = loadingOf(contract, env);
  const blocks = groupBy(
    [...settings.keys()].filter((path) => !OF_BINDING.test(path)),
    (path) => path.split('.')[0],
  );
  const nameOf = (path: string): string =>
    path === 'materialization.strategy' ? `the strategy ${settings.get(path)}` : (path.split('.')[1] ?? path);
  const present = (holder: Entry, keys: string): string[] =>
    words(keys).filter((key) => holder.dig(...key.split('.')).exists);
  const extensions = root.get('extensions');
  const namespaced = (key: string): string[] =>
    key === OWN_NAMESPACE
      ? extensions
          .get(key)
          .keys()
          .map((own) => `${key}.${own}`)
      : [key];
  return [
    ...dropped(
      'transformations',
      transformations.map(({ kind }) => kind),
    ),
    ...LOADING_KEYS.flatMap((key) => dropped(key, [...new Set(blocks.get(key)?.map(nameOf))])),
    ...dropped('extensions', extensions.keys().flatMap(namespaced)),
    ...root
      .dig('model', 'fields')
      .items()
      .flatMap((field) => dropped(`${contract.id}.${field.get('name').text()}`, present(field, OF_FIELD))),
    ...dropped(contract.id, present(root, OF_CONTRACT)),
    ...dropped('settings', [...inherited.keys()].sort()),
  ];
}

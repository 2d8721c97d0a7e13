// What a LakeLogic contract may ask that a run does not do: it is refused where the rows would be wrong, and else reported.
import type { Unenforced } from '../../model/recipe.js';
import type { Entry } from '../entry.js';
import type { Inheriting } from './document.js';
import { strategyOf } from './fields.js';
import { statedPlace } from './places.js';
import { softDeleteOf } from './soft-delete.js';

export const READ_OPTIONS = {
  encoding: ['encoding'],
  delimiter: ['delimiter', 'sep', 'separator'],
  nullValues: ['nullValue', 'null_values'],
  sheet: ['sheet', 'sheet_name'],
} as const;
/** They say what our readers do anyway. */
const IMPLIED_OPTIONS = ['header', 'recursiveFileLookup', 'multiLine', 'inferSchema', 'mergeSchema'];
const SOURCES = ['landing', 'file', 'files', 'raw', 'local', 's3', 'table', 'csv', 'json', 'parquet'];

const isSet = (entry: Entry): boolean =>
  entry.exists &&
  entry.asWritten().text() !== '' &&
  (!entry.isFlag || entry.flag() === true) &&
  !(entry.isList && entry.items().length === 0);
const among = (holder: Entry, keys: string): Entry[] =>
  keys
    .split(' ')
    .map((key) => holder.get(key))
    .filter(isSet);
const unless = (entry: Entry, ...known: readonly string[]): Entry[] =>
  entry.exists && !known.includes(entry.text()?.toLowerCase() ?? '') ? [entry] : [];

/** Why the contract cannot be run. `readsOwnSource` is false where other data is named in its place. */
export function refusalsOf(contract: Inheriting, format: string | undefined, readsOwnSource: boolean): string[] {
  const { root } = contract;
  const source = root.get('source');
  const named = (entries: readonly Entry[], why: string): string[] =>
    entries.map(
      (entry) =>
        `${[entry.label, entry.asWritten().text()].filter((part) => part && part.length < 40).join(': ')} ${why}`,
    );
  const ofSource = [
    ...named(unless(source.get('type'), ...SOURCES), 'is not read. Files and the tables of other contracts are.'),
    ...named(source.get('format').text() === 'delta' ? [source.get('format')] : [], 'is not read.'),
    ...named(
      among(
        source,
        'query dlt flatten_nested lookback from_date to_date partition_filters manifest_path watermark_date_parts',
      ),
      'is not run.',
    ),
    ...named(among(source.get('partition'), 'lookback_days start_date end_date'), 'is not run.'),
    ...named(unless(source.dig('options', 'header'), 'true'), 'cannot be read: columns are found by their names.'),
  ];
  const strategy = strategyOf(contract);
  const softDelete = ['column', 'time_column', 'reason_column'].map((key) =>
    contract.inherited('materialization', `soft_delete_${key}`),
  );
  const isKeyless =
    ['merge', 'scd2'].includes(strategy) && root.first('primary_key', 'natural_key').texts().length === 0;
  const place = statedPlace(contract);
  return [
    ...(['delta', 'iceberg'].includes(format ?? '')
      ? [`materialization.format: ${format} is not written. Ask for parquet, csv or json.`]
      : []),
    ...named(
      place?.asWritten().text()?.startsWith('table:') ? [place] : [],
      'names a table of a catalog, which is not written. Give a path.',
    ),
    ...(['append', 'overwrite', 'merge', 'scd2'].includes(strategy)
      ? []
      : [`materialization.strategy: ${strategy} is none of append, overwrite, merge and scd2.`]),
    ...(isKeyless ? [`materialization.strategy: ${strategy} needs a primary_key.`] : []),
    ...named(strategy === 'scd2' ? softDelete.filter(isSet) : [], 'is not run with the strategy scd2.'),
    ...named(softDeleteOf(contract) ? [] : softDelete.filter(isSet), 'needs a soft_delete_column.'),
    ...named(unless(source.get('load_mode'), 'full', 'incremental', 'cdc'), 'is none of full, incremental and cdc.'),
    ...(readsOwnSource ? ofSource : []),
    ...named(among(root, 'logic external_logic'), 'is not run.'),
    ...named(unless(root.dig('extraction', 'provider'), 'regex'), 'is not run. Only regex is.'),
    ...named(among(root.get('extraction'), 'preprocessing'), 'is not run.'),
    ...named(
      root
        .dig('model', 'fields')
        .items()
        .flatMap((field) => among(field, 'masking pii_vault')),
      'is not applied, and the values would land in clear.',
    ),
  ];
}

export function unenforcedOf(contract: Inheriting): Unenforced[] {
  const { root, inherited, settings } = contract;
  const source = root.get('source');
  const options = source.get('options');
  const known = [...IMPLIED_OPTIONS, ...Object.values(READ_OPTIONS).flat()];
  const above = (block: string, keys: string): Entry[] =>
    keys
      .split(' ')
      .map((key) => inherited(block, key))
      .filter(isSet);
  const scd2 = inherited('materialization', 'scd2');
  const all: readonly (readonly [readonly Entry[], string])[] = [
    [options.keys().flatMap((key) => (known.includes(key) ? [] : options.get(key))), 'The reader has no such option.'],
    [
      above('lineage', 'enabled'),
      "No column of lineage is added. The run's record and its OpenLineage events have those facts.",
    ],
    [above('server', 'cast_to_string'), 'Each field lands in the type that the model gives it.'],
    [
      [source.get('post_ingestion'), inherited('server', 'post_ingestion')].flatMap((each) =>
        unless(each.get('action'), 'retain'),
      ),
      "A source's files are left where they are.",
    ],
    [
      above('materialization', 'cluster_by table_properties compaction reprocess_policy reprocess_date_column'),
      'It is not applied to files.',
    ],
    [
      [...above('materialization', 'unknown_member'), ...among(scd2, 'unknown_member')],
      'No row is added for an unknown member.',
    ],
    [among(scd2, 'change_reason_column'), 'The reason of a change is not recorded.'],
    [above('materialization', 'fact'), 'No rule is derived from it. State them under quality.'],
    [
      [
        ...above('quarantine', 'table'),
        ...unless(inherited('quarantine', 'format'), 'parquet', 'json', 'jsonl'),
        ...unless(inherited('quarantine', 'write_mode'), 'append'),
      ],
      'Rejected rows go to the DLQ, in a file for each run.',
    ],
    [above('quarantine', 'notifications'), 'Nobody is notified.'],
    [among(root, 'schedule'), 'run loads it once, now. A scheduler has to call it.'],
    [among(root, 'observatory compliance'), 'It is not acted on.'],
    [
      root
        .dig('model', 'fields')
        .items()
        .flatMap((field) => among(field, 'security_groups')),
      'No grant is applied to the files.',
    ],
    [
      root
        .get('transformations')
        .items()
        .flatMap((step) => among(step.get('rollup'), 'upstream_run_id_column upstream_run_ids_column')),
      'Rows carry no id of their run.',
    ],
  ];
  const ofFiles = settings.files.flatMap(({ name, root: file }) =>
    among(file, 'slo notifications cost retention compliance').map(({ label }) => ({
      key: `${name} ${label}`,
      reason: 'It is not acted on.',
    })),
  );
  return [...all.flatMap(([entries, reason]) => entries.map(({ label }) => ({ key: label, reason }))), ...ofFiles];
}

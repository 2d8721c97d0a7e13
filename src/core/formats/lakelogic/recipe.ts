// A LakeLogic contract as one build.
import type { Contract } from '../../model/contract.js';
import type { Pipeline } from '../../model/pipeline.js';
import type { Cookbook, Mode } from '../../model/recipe.js';
import type { Server } from '../../model/server.js';
import type { Entry } from '../entry.js';
import { plainCookbook, plainLoad } from '../plain-load.js';
import { type Inheriting, inheriting } from './document.js';
import { strategyOf, versioningOf } from './fields.js';
import { filesAt, tableLink, tableOf } from './places.js';
import { BUILD } from './read-lakelogic.js';
import { FINDS_MISSING, softDeleteOf } from './soft-delete.js';
import { readTable } from './table.js';
import { READ_OPTIONS, refusalsOf, unenforcedOf } from './unheeded.js';

function filesOf(contract: Inheriting): Server {
  const source = contract.root.get('source');
  const option = (key: keyof typeof READ_OPTIONS): Entry => source.get('options').first(...READ_OPTIONS[key]);
  const pattern = source.get('pattern').text() ?? source.dig('partition', 'file_pattern').text();
  const path = source.asWritten().get('path').text() ?? '';
  const place = source.holding(
    pattern === undefined ? path : `${path.replace(/\/$/, '')}/**/${pattern}`,
    source.get('path').at,
  );
  return filesAt(contract, place, {
    format: source.get('format').text()?.toLowerCase(),
    encoding: option('encoding').text(),
    delimiter: option('delimiter').text(),
    nullValues: option('nullValues').exists ? option('nullValues').texts() : undefined,
    sheet: option('sheet').text(),
  });
}

function pipelineOf(contract: Inheriting): Pipeline {
  const { root, inherited, id } = contract;
  const source = root.get('source');
  const table = tableOf(contract, source);
  const policy = (key: string): string | undefined =>
    root.dig('schema_policy', key).text() ?? inherited('server', 'schema_policy', key).text();
  const [watermark, operation] = [source.get('watermark_field').text(), source.get('cdc_op_field').text()];
  const isIncremental = ['incremental', 'cdc'].includes(source.get('load_mode').text()?.toLowerCase() ?? '');
  const deletes = source.get('cdc_delete_values').texts();
  const passedOver = watermark
    ? ({ is: 'rows', column: watermark } as const)
    : table
      ? undefined
      : ({ is: 'files' } as const);
  return {
    ...readTable(contract).phases,
    table: table === undefined ? undefined : tableLink('source', table, source.at),
    skips: isIncremental ? passedOver : undefined,
    whenEmpty: (['skip', 'fail'] as const).find((word) => word === source.get('empty_behavior').text()),
    aliases: [id, ...root.get('dataset').texts()],
    undeclared:
      ({ allow: 'keep', drop: 'drop', quarantine: 'reject' } as const)[policy('unknown_fields') ?? ''] ?? 'warn',
    isStrategyStated: inherited('materialization', 'strategy').exists,
    needsAllColumns: policy('evolution') === 'strict',
    changes:
      operation === undefined
        ? undefined
        : {
            column: operation,
            deletes: deletes.length > 0 ? deletes : ['D', 'd', 'DELETE', 'delete'],
            order: source.get('cdc_timestamp_field').text(),
          },
    versioning: versioningOf(contract),
  };
}

function conflictsOf(contract: Inheriting, mode: Mode, { table, skips, changes, versioning }: Pipeline): string[] {
  const { root } = contract;
  const softDelete = softDeleteOf(contract);
  const loadMode = root.dig('source', 'load_mode').text()?.toLowerCase() ?? 'full';
  return [
    mode === 'incremental_append' &&
      loadMode !== 'full' &&
      table &&
      !skips &&
      `source.load_mode: ${loadMode} needs a watermark_field to append from a table.`,
    changes &&
      ((mode !== 'incremental_merge' && !softDelete) || versioning) &&
      'source.cdc_op_field needs the strategy merge.',
    softDelete?.findsMissing && loadMode !== 'full' && `metadata.${FINDS_MISSING} needs source.load_mode: full.`,
  ].filter((conflict) => typeof conflict === 'string');
}

/** `readsOwnSource` is false where other data is named in its place. */
export function readLakeLogicCookbook(
  root: Entry,
  whole: Contract,
  env: string | undefined,
  readsOwnSource: boolean,
): Cookbook {
  const contract = inheriting(root, whole.source, env);
  const { inherited } = contract;
  const [dataset] = whole.datasets;
  if (dataset === undefined || (readsOwnSource && !root.get('source').exists)) return plainCookbook([]);
  const pipeline = pipelineOf(contract);
  const strategy = strategyOf(contract);
  const mode =
    strategy === 'overwrite' ? 'full_refresh' : strategy === 'append' ? 'incremental_append' : 'incremental_merge';
  const source = filesOf(contract);
  const plain = plainLoad(BUILD, dataset, source, pipeline);
  const refusals = [
    ...refusalsOf(contract, dataset.binding?.settings.format, readsOwnSource),
    ...conflictsOf(contract, mode, pipeline),
  ];
  const quarantine = (key: string): Entry => inherited('quarantine', key);
  const location = contract.filled(quarantine('target').exists ? quarantine('target') : quarantine('location'));
  const isFolder = location !== undefined && !/^table:|\{/.test(location);
  const aborts = quarantine('enabled').flag() === false || quarantine('fail_on_quarantine').flag();
  const softDelete = softDeleteOf(contract);
  const work = {
    ...plain.work,
    mode,
    softDelete: () => softDelete,
    onError: aborts ? 'abort_run' : 'route_to_dlq',
    dlq: {
      ...plain.work.dlq,
      format: quarantine('format').text() === 'parquet' ? 'parquet' : 'ndjson',
      location: isFolder ? location : undefined,
    },
    partitions: inherited('materialization', 'partition_by')
      .texts()
      .map((column) => ({ name: column, column, transform: 'identity' as const })),
  } as const;
  const elsewhere = { key: 'quarantine.target', reason: "It is no path, so rejected rows go to the state's DLQ." };
  const recipe = {
    ...plain,
    work:
      refusals.length > 0
        ? ({ is: 'unsupported', reason: `${whole.id} cannot be run. ${refusals.join(' ')}` } as const)
        : work,
    unenforced: [...unenforcedOf(contract), ...(location === undefined || isFolder ? [] : [elsewhere])],
    unsetVariables: readsOwnSource && !pipeline.table ? source.unsetVariables : [],
    at: root.get('source').at,
  };
  return plainCookbook([recipe]);
}

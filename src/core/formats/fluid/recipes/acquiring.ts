import { FluidError } from '../../../diagnostics/errors.js';
import type { Acquiring, Budget, DlqPolicy, Unenforced, Watch } from '../../../model/recipe.js';
import type { ReadSettings, Server } from '../../../model/server.js';
import { describeUnset } from '../../../model/variable.js';
import type { Entry } from '../../entry.js';
import { readAddress, readSettings, settingReader } from '../../read-settings.js';
import { readGates } from './gates.js';
import { softDeleteOf } from './soft-delete.js';
import { oneOf, readBytes, readDuration, readJson, readNumber, readPartition, unenforced } from './values.js';

/** The reader's options, each under our name and under DuckDB's. */
const OPTIONS: Readonly<Record<Exclude<keyof ReadSettings, 'format'>, readonly string[]>> = {
  encoding: ['encoding'],
  delimiter: ['delimiter', 'delim', 'sep'],
  decimalSeparator: ['decimalSeparator', 'decimal_separator'],
  thousandsSeparator: ['thousandsSeparator', 'thousands'],
  nullValues: ['nullValues', 'nullstr'],
  trim: ['trim'],
  sheet: ['sheet'],
};

/** Options that, with these values, say what our readers do anyway. */
const IMPLIED = new Map([
  ['header', 'true'],
  ['quote', '"'],
  ['escape', '"'],
  ['union_by_name', 'true'],
  ['hive_partitioning', 'true'],
]);

const SIGNALS = [
  'record_count_drop',
  'record_count_surge',
  'bytes_per_record_outlier',
  'latency_outlier',
  'dlq_rate_spike',
  'cursor_stalled',
  'schema_fingerprint_changed',
  'row_count_anomaly',
] as const;

export function readAcquiring(build: Entry, id: string, engine: string): Acquiring {
  const properties = build.get('properties');
  const source = properties.get('source');
  const connection = source.get('connection');
  const delivery = properties.get('delivery');
  const evolution = properties.get('schemaEvolution');
  const quality = properties.get('quality');
  const chargeback = properties.dig('cost', 'chargeback');
  const gates = quality.get('gates').items();
  const isCount = (gate: Entry): boolean => gate.get('rule').text() === 'row_count_anomaly';
  const cursorField = source.get('cursor_field').text();
  const modes = ['incremental_append', 'incremental_dedup', 'incremental_merge', 'cdc', 'streaming'] as const;
  return {
    is: 'acquisition',
    source: readSource(source, id),
    reader: readJson(source.get('reader')),
    engineOptions: readJson(properties.get(engine)),
    connection() {
      const unset: string[] = [];
      const settings = readJson(connection.deferringUnset(unset));
      if (unset.length > 0) throw new FluidError('unset-variable', `In "${id}", ${describeUnset(unset)}`);
      return settings;
    },
    schemas: connection.get(connection.get('schemas').exists ? 'schemas' : 'schema').texts(),
    streams: source.get('streams').texts(),
    mode: oneOf(source.get('mode'), modes) ?? 'full_refresh',
    capabilities: build.get('capabilities').texts(),
    cursorField,
    followsLog: oneOf(source.dig('watermark', 'strategy'), ['log_position', 'lsn']) !== undefined,
    lateness: readDuration(source.dig('watermark', 'allowedLateness')),
    guarantee: oneOf(delivery.get('guarantee'), ['at_most_once', 'exactly_once']) ?? 'at_least_once',
    idempotencyKey: delivery.get('idempotencyKey').text(),
    sinkFormat: properties.dig('sink', 'format').text(),
    partitions: properties.dig('sink', 'partitionBy').oneOrMany().flatMap(readPartition),
    evolution: {
      policy: oneOf(evolution.get('policy'), ['strict', 'discover_and_freeze', 'evolve_safe', 'evolve_all']),
      onAdded: oneOf(evolution.get('onAddedColumn'), ['include', 'warn', 'fail']),
      onRemoved: oneOf(evolution.get('onRemovedColumn'), ['drop', 'warn', 'fail']),
      onTypeChange: oneOf(evolution.get('onTypeChange'), ['cast', 'warn', 'fail']),
      fingerprint: oneOf(evolution.get('sourceFingerprint'), ['optional', 'disabled']) ?? 'required',
    },
    hooks: properties.get('preLand').texts(),
    gates: (dataset, outputs) =>
      readGates(
        gates.filter((gate) => !isCount(gate)),
        { dataset, outputs, cursorField },
      ),
    softDelete: softDeleteOf,
    onError: oneOf(quality.get('onError'), ['abort_run', 'best_effort']) ?? 'route_to_dlq',
    dlq: readDlq(delivery.get('dlq')),
    watches: [...gates.filter(isCount), ...quality.get('anomalies').items()].map(readWatch),
    budget: readBudget(properties.dig('cost', 'budget')),
    chargeback: Object.fromEntries(chargeback.keys().map((key) => [key, String(readJson(chargeback.get(key)))])),
    catalogs: properties.dig('catalog', 'register').texts(),
  };
}

function readSource(source: Entry, name: string): Server {
  const connection = source.get('connection');
  const reader = source.get('reader');
  const options = reader.get('options');
  if (options.get('header').flag() === false)
    options.get('header').report('invalid-value', 'Columns are found by their names, so the files need a header.');
  const option = (key: keyof ReadSettings): Entry =>
    key === 'format'
      ? reader.get(key)
      : (OPTIONS[key].map((each) => options.get(each)).find(({ exists }) => exists) ?? options.get(key));
  return {
    name,
    type: source.get('kind').text() ?? '',
    address: readAddress(connection, ['password', 'token', 'secretRef']),
    setting: settingReader(name, (key) => [connection.get(key)]),
    searchesWorkingFolder: true,
    isShared: false,
    settings: readSettings(option),
    unsetVariables: [],
    at: connection.at,
  };
}

function readDlq(dlq: Entry): DlqPolicy {
  return {
    isEnabled: dlq.get('enabled').flag() ?? true,
    format: oneOf(dlq.dig('sink', 'format'), ['json', 'parquet']) ?? 'ndjson',
    location: dlq.dig('sink', 'location').text(),
    maxRecords: dlq.get('maxRecordsBeforeAbort').count() ?? 10_000,
    alertOn: dlq.get('alertOn').exists ? dlq.get('alertOn').texts() : undefined,
  };
}

function readWatch(entry: Entry): Watch {
  const signal = oneOf(entry.get('signal'), SIGNALS) ?? 'row_count_anomaly';
  return {
    signal,
    algorithm: oneOf(entry.get('algorithm'), ['iqr', 'exact']) ?? 'ewma',
    sensitivity: readNumber(entry.get('sensitivity')),
    min: readNumber(entry.get('min')),
    max: readNumber(entry.get('max')),
    severity: oneOf(entry.get('severity'), ['info', 'warn']) ?? 'error',
  };
}

function readBudget(budget: Entry): Budget | undefined {
  const monthly = budget.get('monthly');
  if (!monthly.exists) return undefined;
  return {
    rows: monthly.get('rows').count(),
    bytes: readBytes(monthly.get('bytes')),
    minutes: monthly.get('computeMinutes').count(),
    onExceed: oneOf(budget.get('onExceed'), ['abort']) ?? 'warn',
  };
}

export function unenforcedOfAcquiring(properties: Entry, engine: string): Unenforced[] {
  const source = properties.get('source');
  const options = source.dig('reader', 'options');
  const known = Object.values(OPTIONS).flat();
  const strategy = source.dig('watermark', 'strategy');
  const catalog = properties.dig('sink', 'catalog');
  const isOwn = engine === 'duckdb';
  const readsAsOurs = isOwn || engine === 'dlt';
  return [
    ...(readsAsOurs ? options.keys() : [])
      .filter((key) => !known.includes(key) && IMPLIED.get(key) !== String(readJson(options.get(key))))
      .flatMap((key) => unenforced(options.get(key), `The reader's options are ${Object.keys(OPTIONS).join(', ')}.`)),
    ...(readsAsOurs && strategy.text() !== 'high_water_mark'
      ? unenforced(strategy, `The ${engine} engine follows the cursor_field, and reads no log.`)
      : []),
    ...(isOwn ? unenforced(properties.dig('duckdb', 'extensions'), 'No source needs an extension.') : []),
    ...(['rest', 'lakekeeper', 'polaris'].includes(catalog.text() ?? 'rest')
      ? []
      : unenforced(catalog, "Iceberg is written through the REST catalog at the binding's uri.")),
    ...unenforced(properties.dig('sink', 'catalogAuth'), "The catalog is entered with the binding's secretRef."),
  ];
}

import {
  anyMapping,
  choice,
  closed,
  dictionary,
  type Edition,
  each,
  either,
  flag,
  integer,
  type Keys,
  list,
  matching,
  number,
  open,
  type Shape,
  set,
  text,
  texts,
  uri,
  when,
  whole,
  words,
} from '../../schema/shape.js';
import { schemaPolicy } from './expose.js';
import { duration } from './values.js';

export const MODES = 'full_refresh incremental_append incremental_dedup incremental_merge cdc streaming';
export const GUARANTEES = 'at_most_once at_least_once exactly_once';

export function acquisition(edition: Edition): Shape {
  return closed({
    'source!': source(),
    sink: sink(edition),
    delivery: delivery(),
    schemaEvolution: closed({
      policy: schemaPolicy,
      onAddedColumn: choice('include warn fail'),
      onRemovedColumn: choice('drop warn fail'),
      onTypeChange: choice('cast warn fail'),
      sourceFingerprint: choice('required optional disabled'),
    }),
    preLand: list(choice('dlp_scan tokenize_pii quality_gate emit_lineage_input')),
    quality: quality(),
    cost: closed({
      budget: closed({
        monthly: closed({ ...each('rows computeMinutes', whole(0)), bytes: text }),
        onExceed: choice('warn abort'),
      }),
      chargeback: open(each('team project costCenter')),
    }),
    catalog: closed({
      register: list(
        choice('datahub openmetadata datamesh_manager', edition.words('0.7.4', 'unity glue snowflake_horizon')),
      ),
      documentation: choice('auto manual none'),
    }),
    concurrency: closed({
      lock: closed({ scope: choice('product build'), timeout: duration, onContended: choice('abort queue replace') }),
    }),
    lineage: closed({ emit: flag }),
    ...engines(edition),
  });
}

function source(): Shape {
  return closed({
    'kind!': text,
    'mode!': choice(MODES),
    connection: open({
      ...each('uri host database schema user instance_url'),
      port: either(integer, text),
      schemas: set(text),
      secretRef: matching('^[a-z][a-z0-9_+.-]*://.', 'a reference such as env://NAME or vault://path'),
    }),
    cursor_field: text,
    watermark: closed({ strategy: choice('high_water_mark log_position lsn'), allowedLateness: duration }),
    streams: texts,
    reader: open({ format: choice('csv json ndjson parquet avro orc'), options: anyMapping }),
  });
}

function sink(edition: Edition): Shape {
  return closed({
    format: choice('parquet csv json iceberg delta duckdb_table snowflake_table bigquery_table redshift_table'),
    catalog: choice('rest glue hive nessie unity snowflake-managed', edition.words('0.7.6', 'lakekeeper polaris')),
    partitionBy: texts,
    ...edition.keys('0.7.6', { catalogAuth: catalogAuth() }),
  });
}

function catalogAuth(): Shape {
  // A long run of letters with a digit in it is likelier to be the secret than its name.
  const looksSecret = '(?:\\w*_)?(?=[A-Za-z]*[0-9])[A-Za-z0-9]{20,}(?:_|$)';
  const variable = matching(`^(?!${looksSecret})[A-Za-z_]\\w*$`, 'the name of an environment variable');
  const literal = '^(?!\\s*env:|[\\s\\S]*(?:\\$\\{|[\\x00-\\x1f\\x7f]))';
  const oauth = 'credentialEnv oauth2ServerUri scope audience resource';
  return closed(
    {
      'type!': choice('oauth2 bearer'),
      ...each('credentialEnv tokenEnv', variable),
      oauth2ServerUri: matching(
        `${literal}https?://[^\\s/?#@]+(?:[/?#]\\S*)?$`,
        'an HTTP address without credentials or variables',
      ),
      ...each('scope audience resource', matching(`${literal}[\\s\\S]`, 'text without variables')),
    },
    {
      cases: [
        when('type', choice('oauth2'), each('credentialEnv! oauth2ServerUri! scope!', { is: 'any' }), {
          forbidden: ['tokenEnv'],
        }),
        when('type', choice('bearer'), { 'tokenEnv!': { is: 'any' } }, { forbidden: words(oauth) }),
      ],
    },
  );
}

function delivery(): Shape {
  return closed({
    guarantee: choice(GUARANTEES),
    idempotencyKey: text,
    dlq: closed({
      enabled: flag,
      sink: closed({ format: choice('parquet json ndjson'), location: text }),
      maxRecordsBeforeAbort: whole(0),
      alertOn: list(choice('schema_violation quality_gate_failed pii_classification_failed destination_write_failed')),
    }),
  });
}

function quality(): Shape {
  const judged = { algorithm: choice('ewma iqr exact'), sensitivity: number, 'severity!': choice('info warn error') };
  const signal = choice(
    'record_count_drop record_count_surge bytes_per_record_outlier latency_outlier',
    'dlq_rate_spike cursor_stalled schema_fingerprint_changed',
  );
  const rule = choice('not_null unique regex range row_count_anomaly freshness');
  return closed({
    gates: list(
      open({ 'rule!': rule, columns: texts, ...each('column pattern'), ...each('min max', number), ...judged }),
    ),
    onError: choice('route_to_dlq abort_run best_effort'),
    anomalies: list(closed({ 'signal!': signal, ...judged })),
  });
}

function engines(edition: Edition): Keys {
  const image_signature = closed({
    verifier: choice('cosign'),
    publicKey: text,
    slsaProvenance: choice('required optional disabled'),
  });
  const deployment = closed({
    'mode!': choice('embedded bring-your-own managed'),
    server_url: text,
    auth: open({ secretRef: text }),
    managed: closed({
      'target!': choice('docker kubernetes terraform opentofu'),
      profile: choice('small medium large'),
      chart: open(each('repo name version')),
      values_overlay: anyMapping,
      secrets: list(closed(each('name ref'))),
      network: closed({ egressAllowList: texts }),
    }),
  });
  return {
    duckdb: open({ extensions: texts }),
    airbyte: open({ ...each('connector_image version'), normalization: flag, image_signature, deployment }),
    meltano: open({ ...each('tap project_dir'), deployment }),
    dlt: open(each('source_module pipeline_name')),
    debezium: open({
      connector_class: text,
      snapshot_mode: choice('initial schema_only never when_needed always'),
      deployment,
    }),
    'kafka-connect': open({
      ...each('connector_class connector_name sink_connector_name'),
      tasks_max: whole(1),
      schema_registry: closed({ url: uri, auth: closed({ secretRef: text }) }),
      sink_connector_config: anyMapping,
      image_signature,
      deployment,
      ...edition.keys('0.7.5', {
        iceberg_sink_enabled: flag,
        sink_topics: texts,
        iceberg_catalog_overrides: dictionary(text),
        streamingSink: closed({
          commitIntervalMs: whole(1),
          ...each('routeField controlTopic'),
          ...each('dynamicEnabled autoCreate evolveSchema upsertMode', flag),
        }),
      }),
    }),
  };
}

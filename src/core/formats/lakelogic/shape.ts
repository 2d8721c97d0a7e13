// The shape of a LakeLogic contract, and of the settings above it. It is made on first use.
import { observability } from '../fluid/schema/expose.js';
import { OWN_NAMESPACE } from '../own-names.js';
import {
  any,
  anyMapping,
  choice,
  closed,
  dictionary,
  each,
  editionOf,
  either,
  flag,
  integer,
  type Keys,
  list,
  type MappingShape,
  matching,
  named,
  number,
  open,
  type Shape,
  text,
  texts,
  when,
  words,
} from '../schema/shape.js';

const NULL: Shape = { is: 'null' };

/** As `each`, for keys that may also be left empty. */
const maybe = (spaced: string, ...shapes: readonly Shape[]): Keys =>
  each(spaced, either(...(shapes.length > 0 ? shapes : [text]), NULL));

const phase = matching('^([Pp][Rr][Ee]|[Pp][Oo][Ss][Tt])$', 'pre or post');

const schemaPolicy = named('schemaPolicy', () =>
  closed({
    evolution: choice('strict append merge overwrite compatible allow'),
    unknown_fields: choice('quarantine drop allow'),
  }),
);

const postIngestion = named('postIngestion', () =>
  closed({ action: choice('delete archive retain'), cleanup_is_blocking: flag, ...maybe('archive_path') }),
);

const sqlRule = (): Keys => ({
  ...each('name sql category severity'),
  ...maybe('description'),
  phase,
  ...maybe('must_be_between', list(number, { min: 2, max: 2 })),
  ...maybe('must_be_less_than must_be_greater_than', number),
});

/** The official schema lets a short rule hold any keys. Here it holds those that are read, so that a slip shows. */
const short = (keys: Keys): Shape => closed({ ...maybe('name category severity description'), ...keys });

/** A rule is SQL with a name, or one short rule, beside which only the keys `shared` may stand. */
function rule(shorts: Keys, shared: readonly string[] = []): MappingShape {
  const forbidden = Object.keys(sqlRule()).filter((key) => key !== 'sql' && !shared.includes(key));
  return closed(
    { ...sqlRule(), ...shorts },
    {
      exactlyOneOf: ['sql', ...Object.keys(shorts)],
      cases: [
        when('sql', any, { 'name!': any }),
        ...Object.keys(shorts).map((key) => when(key, any, {}, { forbidden })),
      ],
    },
  );
}

const field = named('field', () =>
  closed({
    ...each('name! type!'),
    ...maybe('classification description masking masking_format pii_vault extraction_task'),
    ...each('required pii phi sensitive milestone generated', flag),
    ...each('security_groups extraction_examples', texts),
    ...maybe('nullable', flag),
    ...maybe('min max', number),
    ...maybe('max_length', integer),
    ...maybe('accepted_values', list(any)),
    rules: list(closed({ ...sqlRule(), ...each('name! sql!') })),
    ...maybe('foreign_key', closed(each('contract! column! severity'))),
  }),
);

function quality(): Shape {
  const [one, several] = [each('field column'), each('fields columns', texts)];
  const reference = each('reference contract dim_table');
  const rowRule = rule({
    not_null: either(
      text,
      short({ ...one, ...each('fields columns', list(either(text, short(one)))) }),
      list(either(text, short(one))),
    ),
    accepted_values: short({ ...one, values: list(any) }),
    regex_match: short({ ...one, pattern: text }),
    range: short({ ...one, ...maybe('min max', number, text), inclusive: flag }),
    referential_integrity: short({ ...one, ...reference, key: text }),
    lifecycle_window: short({
      ...reference,
      ...each('event_ts timestamp_field event_key field reference_key dim_key start_field end_field end_default'),
    }),
  });
  const datasetRule = rule(
    {
      unique: either(text, texts, short({ ...each('field column', either(text, texts)), ...several })),
      null_ratio: short({ ...one, ...each('max threshold', number) }),
      row_count_between: short(maybe('min max', integer)),
    },
    ['name'],
  );
  return closed({
    ...each('enforce_required fail_pipeline_on_dataset_error', flag),
    row_rules: list(rowRule),
    dataset_rules: list(datasetRule),
  });
}

function transformation(): Shape {
  const kinds: Keys = {
    sql: text,
    rename: closed({ ...maybe('from to'), ...maybe('mappings', dictionary(text)) }),
    derive: closed({ ...each('field! sql!'), ...maybe('sql_duckdb sql_spark') }),
    lookup: closed({ ...each('field! reference! on! key! value!'), default_value: any }),
    join: closed({ ...each('reference! on! key! type'), ...maybe('prefix'), 'fields!': texts, defaults: anyMapping }),
    filter: either(
      { is: 'unofficial', shape: text, warning: 'The official schema wants the predicate under filter.sql.' },
      closed(each('sql!')),
    ),
    deduplicate: closed({ ...each('on by', texts), ...maybe('sort_by', texts), order: choice('asc desc ASC DESC') }),
    deduplicate_by_latest: closed({ key_columns: texts, ...maybe('timestamp_column') }),
    ...each('select drop', closed({ 'columns!': texts })),
    ...each('lower upper', closed({ 'fields!': texts })),
    cast: closed({ 'columns!': dictionary(text) }),
    trim: closed({ 'fields!': texts, side: text }),
    coalesce: closed({ 'field!': text, ...maybe('output'), sources: texts, default: any }),
    split: closed({ ...each('field! delimiter'), ...maybe('output') }),
    explode: closed({ 'field!': text, ...maybe('output') }),
    map_values: closed({ 'field!': text, ...maybe('output'), 'mapping!': anyMapping, default: any }),
    json_extract: closed({ ...each('field! source! path!'), ...maybe('cast') }),
    date_range_explode: closed({ ...each('output! start_col! interval'), ...maybe('end_col') }),
    date_diff: closed(each('field! from_col! to_col! unit')),
    bucket: closed({
      ...each('field! source!'),
      bins: list(closed({ 'label!': text, ...maybe('lt lte gt gte', number), eq: any })),
      default: any,
    }),
    rollup: closed({
      ...maybe('key_expr rollup_keys_column rollup_keys_count_column upstream_run_id_column upstream_run_ids_column'),
      ...maybe('keys', text, texts),
      ...{ group_by: texts, aggregations: dictionary(text), distinct: flag },
    }),
    pivot: closed({
      ...each('agg separator'),
      ...maybe('pivot_col value_col name_template'),
      ...maybe('pivot_cols value_cols', texts),
      ...maybe('pivot_values', list(any)),
      ...each('aggs value_aliases', dictionary(text)),
      ...{ id_vars: texts, values: list(any), fill_value: any },
    }),
    unpivot: closed({
      ...each('id_vars value_vars', texts),
      ...maybe('value_cols', texts),
      ...each('key_field value_field'),
      ...{ include_nulls: flag, value_aliases: dictionary(text) },
    }),
  };
  return closed(Object.assign({ phase }, ...Object.entries(kinds).map(([key, shape]) => maybe(key, shape))));
}

function source(): Shape {
  const endpoint = closed({ ...each('name! path!'), params: anyMapping, ...maybe('paginator') });
  const dlt = closed({
    ...maybe('source resource base_url'),
    ...maybe('endpoints', list(endpoint)),
    ...{ credentials: dictionary(text), write_disposition: text, max_table_nesting: integer },
  });
  const partition = closed({
    'format!': text,
    ...maybe('lookback_days', integer),
    ...maybe('start_date end_date file_pattern'),
  });
  return closed({
    ...each('type! load_mode'),
    ...maybe(`query path format pattern watermark_field cdc_op_field cdc_timestamp_field watermark_strategy
      target_path lookback from_date to_date pipeline_log_table pipeline_name manifest_path`),
    ...maybe('options', anyMapping),
    ...maybe('dlt', dlt),
    ...maybe('partition', partition),
    ...maybe('post_ingestion', postIngestion),
    ...maybe('empty_behavior', choice('skip fail')),
    ...maybe('watermark_date_parts', texts, dictionary(text)),
    ...{ partition_filters: anyMapping, cdc_delete_values: texts, flatten_nested: either(flag, texts) },
  });
}

const scd2 = named('scd2', () =>
  closed({
    ...maybe(`surrogate_key timestamp_field effective_from_field effective_to_field current_flag_field version_column
      effective_from_default effective_to_default change_reason_column`),
    ...maybe('surrogate_key_strategy', choice('hash uuid')),
    ...maybe('track_columns', texts),
    ...maybe('unknown_member', anyMapping),
  }),
);

const materialization = (): Shape =>
  closed({
    ...each('strategy reprocess_policy'),
    ...maybe(`reprocess_date_column target_path format location soft_delete_column soft_delete_time_column
      soft_delete_reason_column`),
    ...each('partition_by cluster_by', texts),
    ...maybe('scd2', scd2),
    ...maybe('fact', closed({ 'type!': text, milestone_dates: texts })),
    ...maybe('table_properties', dictionary(text)),
    ...maybe('compaction unknown_member', anyMapping),
    ...maybe('merge_dedup_guard', flag),
    soft_delete_value: any,
  });

function extraction(): Shape {
  const preprocessing = closed({
    ...each('content_type! text_output_column'),
    ...maybe('ocr transcription frame_extraction chunking', anyMapping),
    ...maybe('file_column'),
  });
  return closed({
    ...each('provider! model response_format'),
    ...maybe('prompt_template system_prompt text_column fallback_model fallback_provider'),
    ...each('max_tokens batch_size concurrency', integer),
    ...each('context_columns pii_fields', texts),
    ...maybe('preprocessing', preprocessing),
    ...maybe('patterns', dictionary(text)),
    ...maybe('retry', closed({ max_attempts: integer, backoff: text, initial_delay: number })),
    ...maybe('confidence', closed({ enabled: flag, ...each('method column'), consistency_runs: integer })),
    ...maybe('max_cost_per_run', number),
    ...maybe('max_rows_per_run', integer),
    ...{ temperature: number, output_schema: list(field), redact_pii_before_llm: flag },
  });
}

function serviceLevels(): Shape {
  const objective = closed({ ...maybe('description field'), ...maybe('threshold', text, number) });
  const rows = closed({
    ...maybe('min_rows max_rows', integer),
    ...maybe('description'),
    ...{ check_field: text, skip_reprocess_days: integer },
  });
  return closed({
    ...maybe('freshness', text, objective),
    ...maybe('availability', number, objective),
    ...maybe('row_count', rows),
  });
}

function quarantine(): Shape {
  const notification = closed({
    ...maybe(`target to channel url subject_template subject_template_file message_template message_template_file
      body_template body_template_file`),
    ...maybe('targets', texts),
    ...{ type: text, on_events: texts, template_context: anyMapping },
  });
  return closed({
    ...maybe('target table location format'),
    ...each('enabled include_error_reason strict_notifications fail_on_quarantine notifications_enabled', flag),
    ...{ write_mode: text, notifications: list(notification) },
  });
}

function lineage(): Shape {
  const keys = (spaced: string, spell: (word: string) => string): string => words(spaced).map(spell).join(' ');
  const captured = 'timestamp run_id contract_name domain system created_at created_by';
  return closed({
    ...each(`enabled ${keys(`source_path ${captured}`, (word) => `capture_${word}`)}`, flag),
    ...each(`upstream_prefix run_id_source ${keys(`source ${captured}`, (word) => `${word}_column_name`)}`),
    ...maybe('created_by_override'),
    preserve_upstream: texts,
  });
}

const consumer: Shape = named('consumer', () =>
  closed({
    ...each('type! name!'),
    ...maybe('platform url owner description refresh sla'),
    ...maybe('managed', flag),
    ...{ columns_used: texts, consumers: list(consumer) },
  }),
);

/** The gateway's keys are held to their shapes where they are read, as those of ODCS are. */
function extensions(): Shape {
  const own = closed({
    ...each('mcp policy agentPermissions', any),
    ...each('replacement noticePeriod'),
    observability: observability(editionOf('0.7.6')),
  });
  const names = matching(
    '^[A-Za-z0-9]+([._-][A-Za-z0-9]+)+$',
    `a name with a dot or a dash in it, such as ${OWN_NAMESPACE}`,
  );
  return open({ [OWN_NAMESPACE]: own }, { names });
}

function semver(): Shape {
  const [whole, word] = ['(0|[1-9]\\d*)', '[\\dA-Za-z-]'];
  const early = `(0|[1-9]\\d*|\\d*[A-Za-z-]${word}*)`;
  return matching(
    `^${whole}(\\.${whole}){2}(-${early}(\\.${early})*)?(\\+${word}+(\\.${word}+)*)?$`,
    'a version such as 1.0.0',
  );
}

function contract(): Shape {
  const server = closed({
    ...each('path! format'),
    ...maybe('type'),
    ...maybe('schema_policy', schemaPolicy),
    ...maybe('post_ingestion', postIngestion),
    ...{ mode: choice('validate ingest'), cast_to_string: flag },
  });
  const externalLogic = closed({
    ...each('type! path! engine! entrypoint'),
    ...maybe('output_path output_format kernel_name'),
    ...maybe('handles_output', flag),
    args: anyMapping,
  });
  return closed({
    'version!': semver(),
    'info!': closed({
      ...each('title! version'),
      ...maybe('table_name description owner target_layer status classification domain system'),
      ...maybe('contact', text, dictionary(text)),
    }),
    'model!': closed({ fields: list(field), ...maybe('grain'), grain_key: texts }),
    ...maybe('dataset logic schedule tier contract_file_name'),
    ...each('primary_key natural_key upstream', texts),
    ...each('metadata compliance', anyMapping),
    ...maybe('observatory', anyMapping),
    ...maybe('server', server),
    ...maybe('source', source()),
    ...maybe('materialization', materialization()),
    ...maybe('quality', quality()),
    ...maybe('schema_policy', schemaPolicy),
    ...maybe('extraction', extraction()),
    ...maybe('external_logic', externalLogic),
    ...maybe('lineage', lineage()),
    ...maybe('service_levels', serviceLevels()),
    ...maybe('quarantine', quarantine()),
    extensions: extensions(),
    transformations: list(transformation()),
    environments: dictionary(closed({ 'path!': text, ...maybe('format') })),
    links: list(
      closed({
        ...each('name! type'),
        ...maybe('path table filter query'),
        broadcast: flag,
        columns: texts,
        contract: {
          is: 'unofficial',
          shape: text,
          warning: 'The official schema lacks this key. A table of that name is read by its contract too.',
        },
      }),
    ),
    upstream_contracts: list(closed({ 'contract!': text, ...maybe('layer domain system note') })),
    downstream: list(consumer),
  });
}

export const lakeLogicShape = named('contract', contract);

/** No schema describes these files, so only what contracts inherit is judged. A block may hold one for each layer. */
export const settingsShape = named('settings', () => {
  const layered = (keys: Keys): Shape => open({ ...keys, ...maybe('bronze silver gold', open(keys)) });
  return open({
    ...maybe('storage', anyMapping),
    ...maybe('environments', dictionary(either(anyMapping, NULL))),
    ...maybe('materialization', layered({ strategy: text, ...maybe('scd2', scd2) })),
    ...maybe('server', layered(maybe('schema_policy', schemaPolicy))),
    ...maybe('quarantine', layered(each('enabled fail_on_quarantine', flag))),
  });
});

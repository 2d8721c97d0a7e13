// The shape of a LakeLogic contract. What is only passed on to others, or that we refuse to run, may hold any keys.
import {
  any,
  anyMapping,
  choice,
  closed,
  dictionary,
  each,
  either,
  flag,
  integer,
  list,
  matching,
  number,
  open,
  type Shape,
  text,
  texts,
} from '../schema/shape.js';

const oneOrMany = either(text, texts);
const phase = choice('pre post');
const semver = matching('^\\d+\\.\\d+\\.\\d+([-+].*)?$', 'a version such as 1.0.0');
const schemaPolicy = closed({
  evolution: choice('strict append merge overwrite compatible allow'),
  unknown_fields: choice('quarantine drop allow'),
});

const SQL_RULE = {
  ...each('name sql category description severity'),
  phase,
  must_be_between: list(number, { min: 2, max: 2 }),
  ...each('must_be_less_than must_be_greater_than', number),
};

const field = closed({
  ...each('name! type! classification description masking masking_format pii_vault extraction_task'),
  ...each('required pii phi sensitive nullable milestone generated', flag),
  ...each('security_groups extraction_examples', texts),
  ...each('min max', number),
  max_length: integer,
  accepted_values: list(any),
  rules: list(closed(SQL_RULE)),
  foreign_key: closed(each('contract! column! severity')),
});

const SHORT_ROW_RULES = 'accepted_values regex_match range referential_integrity lifecycle_window';
const quality = closed({
  ...each('enforce_required fail_pipeline_on_dataset_error', flag),
  row_rules: list(
    closed({
      ...SQL_RULE,
      ...each(SHORT_ROW_RULES, anyMapping),
      not_null: either(text, anyMapping, list(either(text, anyMapping))),
    }),
  ),
  dataset_rules: list(
    closed({
      ...SQL_RULE,
      ...each('null_ratio row_count_between', anyMapping),
      unique: either(text, texts, anyMapping),
    }),
  ),
});

const transformation = closed({
  phase,
  sql: text,
  rename: closed({ ...each('from to'), mappings: dictionary(text) }),
  derive: closed(each('field! sql! sql_duckdb sql_spark')),
  lookup: closed({ ...each('field! reference! on! key! value!'), default_value: any }),
  join: closed({ ...each('reference! on! key! type prefix'), 'fields!': texts, defaults: anyMapping }),
  filter: either(text, closed(each('sql!'))),
  deduplicate: closed({ ...each('on by sort_by', texts), order: choice('asc desc ASC DESC') }),
  deduplicate_by_latest: closed({ key_columns: texts, timestamp_column: text }),
  ...each('select drop', closed({ 'columns!': texts })),
  ...each('lower upper', closed({ 'fields!': texts })),
  cast: closed({ 'columns!': dictionary(text) }),
  trim: closed({ 'fields!': texts, side: text }),
  coalesce: closed({ ...each('field! output'), sources: texts, default: any }),
  split: closed(each('field! delimiter output')),
  explode: closed(each('field! output')),
  map_values: closed({ ...each('field! output'), 'mapping!': anyMapping, default: any }),
  json_extract: closed(each('field! source! path! cast')),
  date_range_explode: closed(each('output! start_col! end_col interval')),
  date_diff: closed(each('field! from_col! to_col! unit')),
  bucket: closed({
    ...each('field! source!'),
    bins: list(closed({ 'label!': text, ...each('lt lte gt gte', number), eq: any })),
    default: any,
  }),
  rollup: closed({
    ...each('key_expr rollup_keys_column rollup_keys_count_column upstream_run_id_column upstream_run_ids_column'),
    ...{ group_by: texts, aggregations: dictionary(text), keys: oneOrMany, distinct: flag },
  }),
  pivot: closed({
    ...each('pivot_col value_col agg separator name_template'),
    ...each('id_vars pivot_cols value_cols', texts),
    ...each('values pivot_values', list(any)),
    ...each('aggs value_aliases', dictionary(text)),
    fill_value: any,
  }),
  unpivot: closed({
    ...each('id_vars value_vars value_cols', texts),
    ...each('key_field value_field'),
    ...{ include_nulls: flag, value_aliases: dictionary(text) },
  }),
});

const source = closed({
  ...each(`type! query path format load_mode pattern watermark_field cdc_op_field cdc_timestamp_field watermark_strategy
    target_path lookback from_date to_date pipeline_log_table pipeline_name manifest_path`),
  ...each('options dlt partition partition_filters post_ingestion', anyMapping),
  cdc_delete_values: texts,
  empty_behavior: choice('skip fail'),
  watermark_date_parts: either(texts, dictionary(text)),
  flatten_nested: either(flag, texts),
});

const materialization = closed({
  ...each(`strategy reprocess_policy reprocess_date_column target_path format location soft_delete_column
    soft_delete_time_column soft_delete_reason_column`),
  ...each('partition_by cluster_by', texts),
  ...each('scd2 fact table_properties compaction unknown_member', anyMapping),
  ...{ soft_delete_value: any, merge_dedup_guard: flag },
});

const objective = closed({ ...each('description field'), threshold: either(text, number) });

export const lakeLogicShape = (): Shape =>
  closed({
    'version!': semver,
    'info!': closed({
      ...each('title! table_name version description owner target_layer status classification domain system'),
      contact: either(text, dictionary(text)),
    }),
    'model!': closed({ fields: list(field), grain: text, grain_key: texts }),
    ...each('dataset logic schedule tier contract_file_name'),
    ...each('primary_key natural_key upstream', texts),
    ...each('extensions metadata observatory compliance lineage external_logic', anyMapping),
    ...{ source, materialization, quality, schema_policy: schemaPolicy, transformations: list(transformation) },
    server: closed({
      ...each('type path! format'),
      ...{
        mode: choice('validate ingest'),
        cast_to_string: flag,
        schema_policy: schemaPolicy,
        post_ingestion: anyMapping,
      },
    }),
    environments: dictionary(closed(each('path! format'))),
    links: list(closed({ ...each('name! contract path type table filter query'), broadcast: flag, columns: texts })),
    extraction: open({ ...each('provider! text_column'), patterns: dictionary(text) }),
    upstream_contracts: list(closed(each('contract! layer domain system note'))),
    downstream: list(open(each('type! name!'))),
    service_levels: closed({
      freshness: either(text, objective),
      availability: either(number, objective),
      row_count: closed({
        ...each('min_rows max_rows skip_reprocess_days', integer),
        ...each('check_field description'),
      }),
    }),
    quarantine: closed({
      ...each('target table location format write_mode'),
      ...each('enabled include_error_reason strict_notifications fail_on_quarantine notifications_enabled', flag),
      notifications: list(anyMapping),
    }),
  });
